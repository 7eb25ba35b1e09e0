package cli

import (
	"context"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/papers"
)

type synthBoundaryCmd struct {
	drawFlags
	Grid bool `help:"Write a dataset of --rows points (1000) with quadrature weights, for any kernel."`
	boundaryFlags
	Bandwidth aboveZero `placeholder:"100" help:"With --exact: the Laplace kernel's bandwidth."`
}

// boundaryFlags are shared with crossover.
type boundaryFlags struct {
	Dim oneOrMore `group:"Boundary model" placeholder:"1" help:"The data's dimension d: a line, or above 1 a cylinder."`
	Chi *float64  `group:"Boundary model" placeholder:"1" help:"The density falls as |x|^chi towards the boundary."`
	Xi  float64   `group:"Boundary model" placeholder:"0" help:"On the line the target is sign(x)/|x|^xi, with xi below (chi + 1)/2."`
}

func (f boundaryFlags) model() papers.Boundary {
	model := papers.Boundary{Dim: int(f.Dim), Chi: 1, Xi: f.Xi}
	if f.Chi != nil {
		model.Chi = *f.Chi
	}
	return model
}

func (*synthBoundaryCmd) Help() string {
	return `The first coordinate has a density in proportion to |x|^chi exp(−x²), and its sign is the class. Writes a dataset for "krr gram", or with --exact the spectrum of the Laplace kernel on the line. Both are quick.

    krr synth boundary --chi 2 --exact | krr curve --ridge 0 --samples 100:1000000:5
    krr synth boundary --dim 2 | krr gram --bandwidth 100 | krr simulate --draw holdout --ridge 0`
}

func (c *synthBoundaryCmd) Run(s *shell) error {
	model := c.model()
	if c.Bandwidth != 0 && !c.Exact {
		return usagef(`points depend on no kernel; give --bandwidth to "krr gram", or add --exact`)
	}
	if c.Grid {
		return c.grid(s, model)
	}
	return c.run(s, model, func(context.Context) (schemas.Spectrum, error) { return model.Spectrum(float64(c.Bandwidth)) })
}
