package cli

import (
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// networkFlags make simulate train networks in place of kernel regression.
type networkFlags struct {
	NetworkWidth oneOrMore `group:"Networks" placeholder:"N" help:"Train ReLU networks with this many units in each hidden layer. The input is then a dataset."`
	HiddenLayers oneOrMore `group:"Networks" placeholder:"2" help:"Hidden layers."`
	WeightStd    aboveZero `group:"Networks" placeholder:"1" help:"The weights' standard deviation."`
	BiasStd      float64   `group:"Networks" placeholder:"0" help:"The biases' standard deviation."`
	Alpha        aboveZero `group:"Networks" placeholder:"100" help:"Scale of the output, over that of the targets. A large one keeps the network close to its NTK; near 1 it learns features."`
	MaxSteps     oneOrMore `group:"Networks" placeholder:"5000" help:"The most steps of gradient descent for each network."`
}

func (f networkFlags) simulate(s *shell, in gramInput, common solve.SimulateOptions) error {
	if f.NetworkWidth == 0 {
		return usagef(`the flags of networks need --network-width; a kernel's go to "krr gram"`)
	}
	options := solve.NetworkOptions{SimulateOptions: common, NetworkWidth: int(f.NetworkWidth), HiddenLayers: int(f.HiddenLayers),
		WeightStd: float64(f.WeightStd), BiasStd: f.BiasStd, Alpha: float64(f.Alpha), MaxSteps: int(f.MaxSteps)}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	data, err := readAs(s, in.File, schemas.DatasetFrom)
	if err != nil {
		return err
	}
	if err := in.apply(s, &data.Points); err != nil {
		return err
	}
	trials, err := solve.SimulateNetwork(s.ctx, data, options)
	if err != nil {
		return err
	}
	return s.finish(trials.Table())
}
