package cli

import "github.com/krr-toolkit/krr/solve"

type curveCmd struct {
	spectrumInput
	curveFlags
}

// curveFlags are shared with run.
type curveFlags struct {
	Samples sizes   `placeholder:"LIST" help:"Training-set sizes: 10,25,50, or 10:1000:20 for 20 evenly spaced in the logarithm."`
	Ridge   ridges  `placeholder:"LIST" help:"The λ of K + λI (default: a thousandth of the kernel's mean diagonal)."`
	Noise   float64 `placeholder:"VARIANCE" help:"Variance of noise added to each output of the training labels."`
}

func (f curveFlags) options() solve.CurveOptions {
	return solve.CurveOptions{Samples: f.Samples, Ridges: f.Ridge.values, Noise: f.Noise}
}

func (c *curveCmd) Run(s *shell) error {
	spectrum, err := c.read(s)
	if err != nil {
		return err
	}
	curve, err := solve.Curve(s.ctx, spectrum, c.options())
	if err != nil {
		return err
	}
	return s.finish(curve.Table())
}
