package cli

import (
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

type simulateCmd struct {
	File string `arg:"" optional:"" help:"A gram table or a dataset (default: stdin)."`
	measureFlags
	Samples sizes      `placeholder:"LIST" help:"Training-set sizes (default: 20 up to half the training rows, or 2000)."`
	Ridge   numbers    `placeholder:"LIST" help:"The λ of K + λI (default: a thousandth of the kernel's mean diagonal)."`
	Noise   float64    `placeholder:"VARIANCE" help:"Variance of noise added to each output of the training labels."`
	Trials  *int       `placeholder:"N" help:"Training sets of each size (default: 20 to 1000, more when they are cheap)."`
	Draw    solve.Draw `placeholder:"pool" help:"pool: independent draws, tested on every point, to check eg. holdout: the real fits of run, to check eg_fresh."`
	Metric  string     `placeholder:"NAME" help:"With --draw holdout: accuracy, balanced-accuracy, auc, rmse, mae or r2."`
	Pilot   pilot      `placeholder:"8000" help:"With --draw holdout on a dataset: sizes reach eight times this many rows, or all."`
	kernelFlags
	networkFlags
}

func (*simulateCmd) Help() string {
	return `Reads a gram table, or a dataset with the flags of "krr gram". Fits kernel ridge regression on random training sets, and writes the mean test error with its standard error at each size and ridge. With --network-width it reads a dataset, and trains real ReLU networks on the same draws (default: 10 trials of 5 sizes up to 100).

A trial costs about one Cholesky factorisation at the largest size P, P³/3 flops, and any number of ridges costs a few of those.

    krr ingest digits.csv --label digit | krr gram | krr simulate --draw holdout --samples 10:1000:8`
}

func (c *simulateCmd) Run(s *shell) error {
	options := solve.SimulateOptions{Samples: c.Samples, Ridges: c.Ridge, Noise: c.Noise, Trials: c.Trials, Metric: c.Metric, Pilot: int(c.Pilot), Draw: c.Draw, Seed: s.Seed}
	if c.networkFlags != (networkFlags{}) {
		return c.simulateNetworks(s, options)
	}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	var read int
	problem, err := readAs(s, c.File, func(t schemas.Table) (solve.Problem, error) {
		read = len(t.History)
		return problemOf(s, t, c.kernelFlags, c.measureFlags)
	})
	if err != nil {
		return err
	}
	trials, err := problem.Simulate(s.ctx, options)
	if err != nil {
		return err
	}
	s.report(trials.History[read:]...)
	return s.write(trials.Table())
}
