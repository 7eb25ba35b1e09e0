package cli

import (
	"github.com/krr-toolkit/krr/solve"
)

type curveCmd struct {
	spectrumInput
	curveFlags
}

// curveFlags are shared with run.
type curveFlags struct {
	Samples sizes     `placeholder:"LIST" help:"Training-set sizes: 10,25,50, or 10:1000:20 for 20 evenly spaced in the logarithm (default: 20 up to the training rows). Larger ones are extrapolated."`
	Ridge   ridges    `placeholder:"LIST" help:"The λ of K + λI, or best for the one of lowest error at each size (default: a thousandth of the kernel's mean diagonal)."`
	Noise   float64   `placeholder:"VARIANCE" help:"Variance of noise added to each output of the training labels."`
	By      string    `placeholder:"WHAT" help:"Break the error down by point, mode, overlap, or a column such as label."`
	Top     oneOrMore `placeholder:"20" help:"The number of modes in --by overlap."`
	fitFlags
}

func (f curveFlags) options(s *shell) solve.BreakdownOptions {
	curve := solve.CurveOptions{Samples: f.Samples, Ridges: f.Ridge.values, BestRidge: f.Ridge.best, Noise: f.Noise, Seed: s.Seed}
	return solve.BreakdownOptions{CurveOptions: curve, By: f.By, Top: int(f.Top), Metric: f.Metric, Trials: f.Trials}
}

func (*curveCmd) Help() string {
	return `Reads a spectrum. Writes a curve: a row for each ridge and size, with two errors.

eg_fresh is the squared error to expect on new data; eg is the error on these same rows, the training ones included, so it runs low as the size nears their number. eg_fresh comes with a 90% interval, and is extrapolated past the training rows. It needs the eigenvectors and equal training weights, and under groups it comes from real fits.

For M training rows the time grows as M², and a fine grid of sizes and ridges costs little more than a coarse one.

    krr curve spectrum.parquet --samples 100:8000:20 --ridge best`
}

func (c *curveCmd) Run(s *shell) error {
	options := c.options(s)
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	if c.By == "" && c.fitFlags != (fitFlags{}) {
		return usagef(`--metric and --trials are for real fits, which curve makes only under --by; use "krr run" on the data, or "krr plan"`)
	}
	spectrum, err := c.read(s)
	if err != nil {
		return err
	}
	if c.By != "" {
		table, err := solve.Breakdown(s.ctx, spectrum, options)
		if err != nil {
			return err
		}
		return s.finish(table)
	}
	curve, err := solve.Curve(s.ctx, spectrum, options.CurveOptions)
	if err != nil {
		return err
	}
	return s.finish(curve.Table())
}
