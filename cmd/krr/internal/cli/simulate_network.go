package cli

import (
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// networkFlags make simulate train networks in place of kernel regression.
type networkFlags struct {
	NetworkWidth oneOrMore `group:"Networks" placeholder:"N" help:"Train ReLU networks with this many units in each hidden layer. The input is then a dataset, and --hidden-layers, --weight-std and --bias-std apply."`
	Alpha        aboveZero `group:"Networks" placeholder:"100" help:"Scale of the output, over that of the targets. A large one keeps the network close to its NTK; near 1 it learns features."`
	MaxSteps     oneOrMore `group:"Networks" placeholder:"5000" help:"The most steps of gradient descent for each network."`
}

func (c *simulateCmd) simulateNetworks(s *shell, common solve.SimulateOptions) error {
	if c.NetworkWidth == 0 {
		return usagef("the flags of networks need --network-width")
	}
	if c.kernelFlags != (kernelFlags{HiddenLayers: c.HiddenLayers, WeightStd: c.WeightStd, BiasStd: c.BiasStd}) {
		return usagef("of the kernel's flags, networks take only --hidden-layers, --weight-std and --bias-std; leave the others out")
	}
	options := solve.NetworkOptions{SimulateOptions: common, NetworkWidth: int(c.NetworkWidth), HiddenLayers: c.HiddenLayers,
		WeightStd: c.WeightStd, BiasStd: c.BiasStd, Alpha: float64(c.Alpha), MaxSteps: int(c.MaxSteps)}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	data, err := readAs(s, c.File, schemas.DatasetFrom)
	if err != nil {
		return err
	}
	if err := c.apply(s, &data.Points); err != nil {
		return err
	}
	trials, err := solve.SimulateNetwork(s.ctx, data, options)
	if err != nil {
		return err
	}
	return s.finish(trials.Table())
}
