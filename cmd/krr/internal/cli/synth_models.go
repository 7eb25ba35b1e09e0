package cli

import (
	"context"

	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/papers"
)

type synthLinearCmd struct {
	drawFlags
	Dim            oneOrMore       `placeholder:"120" help:"Coordinates of the inputs, unless a covariance or a list of variances gives them."`
	KernelDim      oneOrMore       `placeholder:"N" help:"The kernel sees only this many first coordinates (default: all)."`
	TrainDim       oneOrMore       `placeholder:"N" help:"Training varies only this many first coordinates (default: all)."`
	TestDim        oneOrMore       `placeholder:"N" help:"Testing varies only this many first coordinates (default: all)."`
	Variance       repeatedNumbers `placeholder:"1" help:"The inputs' variance, or one for each coordinate: 2x40,1x80 is forty of 2 and eighty of 1."`
	TestVariance   repeatedNumbers `placeholder:"LIST" help:"The same for testing (default: as in training)."`
	Covariance     string          `placeholder:"FILE" help:"A covariance matrix, in place of --variance."`
	TestCovariance string          `placeholder:"FILE" help:"A covariance matrix, in place of --test-variance."`
	TargetDim      oneOrMore       `placeholder:"N" help:"β has unit length and is equal on this many first coordinates (default: all)."`
	Beta           repeatedNumbers `placeholder:"LIST" help:"The first entries of β, in place of --target-dim. The rest are 0."`
	Inputs         papers.Inputs   `placeholder:"gaussian" help:"gaussian or rectangular. The spectrum is the same."`
}

func (*synthLinearCmd) Help() string {
	return `The target is β·x. Writes a dataset for "krr gram --kernel linear", or with --exact the spectrum of that kernel. A covariance matrix of D rows costs D³.

    krr synth linear --target-dim 60 --train-dim 40 --exact | krr curve --ridge 1e-3
    krr synth linear --dim 40 | krr gram --kernel linear | krr simulate --draw holdout --noise 0.1`
}

func (c *synthLinearCmd) Run(s *shell) (err error) {
	model := papers.Linear{Dim: int(c.Dim), KernelDim: int(c.KernelDim), TrainDim: int(c.TrainDim), TestDim: int(c.TestDim),
		Variance: c.Variance, TestVariance: c.TestVariance, TargetDim: int(c.TargetDim), Beta: c.Beta, Inputs: c.Inputs}
	if model.Covariance, err = readCovariance(s, "covariance", c.Covariance); err != nil {
		return err
	}
	if model.TestCovariance, err = readCovariance(s, "test-covariance", c.TestCovariance); err != nil {
		return err
	}
	return c.run(s, model, model.Spectrum)
}

func readCovariance(s *shell, flag, path string) (schemas.Matrix, error) {
	if path == "" {
		return schemas.Matrix{}, nil
	}
	s.measures[flag] = path
	return withInput(path, func(in *file.Input) (schemas.Matrix, error) {
		matrix, _, err := source.ReadMatrix(s.ctx, in)
		return matrix, err
	})
}

type synthSphereCmd struct {
	drawFlags
	Dim        oneOrMore       `placeholder:"30" help:"Dimension of the space around the sphere."`
	Radius     aboveZero       `placeholder:"1" help:"The sphere's radius."`
	TestRadius aboveZero       `placeholder:"R" help:"The radius in testing (default: as in training)."`
	Power      repeatedNumbers `placeholder:"0,1" help:"The target's mean square on the unit sphere, in degrees 0, 1, 2 and so on."`
	kernelFlags
}

func (*synthSphereCmd) Help() string {
	return `The target is a sum of spherical harmonics, and grows in proportion to the radius. Writes a dataset for "krr gram", or with --exact and the kernel's flags a spectrum with a row for each degree. Both are quick.

    krr synth sphere --test-radius 0.5 --exact --kernel ntk | krr curve --samples 10:10000:20
    krr synth sphere --test-radius 0.5 | krr gram --kernel ntk | krr simulate --draw holdout`
}

func (c *synthSphereCmd) Run(s *shell) error {
	if c.given() && !c.Exact {
		return usagef(`drawn points depend on no kernel; give its flags to "krr gram", or add --exact`)
	}
	kernel, err := c.options()
	if err != nil {
		return err
	}
	model := papers.Sphere{Dim: int(c.Dim), Radius: float64(c.Radius), TestRadius: float64(c.TestRadius), Power: c.Power}
	return c.run(s, model, func(ctx context.Context) (schemas.Spectrum, error) { return model.Spectrum(ctx, kernel) })
}

type synthFourierCmd struct {
	drawFlags
	Grid       bool          `help:"Write a dataset of --rows points (1000) with quadrature weights, for any kernel."`
	Inputs     papers.Inputs `placeholder:"gaussian" help:"gaussian or rectangular."`
	Width      aboveZero     `placeholder:"1" help:"The Gaussian's standard deviation, or half the rectangle's width."`
	TestInputs papers.Inputs `placeholder:"KIND" help:"The same for testing (default: as in training)."`
	TestWidth  aboveZero     `placeholder:"W" help:"The same for testing (default: as in training)."`
	Theta      *float64      `placeholder:"0.785" help:"The target's phase θ."`
	Modes      oneOrMore     `placeholder:"10" help:"With --exact: the number of frequencies in the kernel."`
}

func (*synthFourierCmd) Help() string {
	return `The target is exp cos(πx − θ) + exp cos(πx + θ), less its mean. Writes a dataset for "krr gram --kernel fourier", or with --exact the spectrum of that kernel. Both are quick.

    krr synth fourier --inputs rectangular --width 0.5 --test-width 1 --exact | krr curve --ridge 1e-6`
}

func (c *synthFourierCmd) Run(s *shell) error {
	model := papers.Fourier{Inputs: c.Inputs, Width: float64(c.Width), TestInputs: c.TestInputs, TestWidth: float64(c.TestWidth), Theta: c.Theta}
	switch {
	case c.Modes != 0 && !c.Exact:
		return usagef(`points depend on no kernel; give --modes to "krr gram", or add --exact`)
	case !c.Grid:
		return c.run(s, model, func(ctx context.Context) (schemas.Spectrum, error) { return model.Spectrum(ctx, int(c.Modes)) })
	}
	return c.grid(s, model)
}
