package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/papers"
)

type synthCmd struct {
	Linear   synthLinearCmd   `cmd:"" help:"A linear target, with any training and test covariance."`
	Sphere   synthSphereCmd   `cmd:"" help:"Points on a sphere, for any kernel of their dot product."`
	Fourier  synthFourierCmd  `cmd:"" help:"A periodic target on a line: interpolation against extrapolation."`
	Boundary synthBoundaryCmd `cmd:"" help:"Two classes that thin out towards their boundary, where the theory fails at small ridge."`
}

func (*synthCmd) Help() string {
	return `Reads nothing. Writes a dataset drawn from a model, for real fits, or with --exact the model's own spectrum, for "krr curve".

    krr synth linear --dim 40 --exact | krr curve --ridge 0.01 --noise 0.1`
}

// drawFlags choose between a drawn dataset and an exact spectrum.
type drawFlags struct {
	Exact    bool      `help:"Write the exact spectrum, and draw nothing."`
	Rows     oneOrMore `placeholder:"2000" help:"Training rows to draw."`
	TestRows *int      `placeholder:"N" help:"Rows to draw from the test measure (default: as many if it differs from training, otherwise none)."`
}

// drawable is a model to draw from.
type drawable interface {
	Validate() error
	Draw(context.Context, papers.Sample) (schemas.Dataset, error)
}

// run writes a draw from the model or, with --exact, its spectrum.
func (f drawFlags) run(s *shell, model drawable, exact func(context.Context) (schemas.Spectrum, error)) error {
	switch err := model.Validate(); {
	case err != nil:
		return usageError{err}
	case f.Exact && (f.Rows != 0 || f.TestRows != nil):
		return usagef("--exact draws nothing, so --rows and --test-rows do not apply; leave them out")
	case f.TestRows != nil && *f.TestRows < 0:
		return usagef("--test-rows is %d; it must be zero or more", *f.TestRows)
	case f.Exact:
		spectrum, err := exact(s.ctx)
		if err != nil {
			return err
		}
		return s.finish(spectrum.Table())
	}
	data, err := model.Draw(s.ctx, papers.Sample{Rows: int(f.Rows), TestRows: f.TestRows, Seed: s.Seed})
	if err != nil {
		return err
	}
	return s.finish(data.Table())
}

// gridded is a model with a quadrature rule.
type gridded interface {
	Validate() error
	Grid(ctx context.Context, rows int) (schemas.Dataset, error)
}

// grid writes the model's weighted grid.
func (f drawFlags) grid(s *shell, model gridded) error {
	if f.Exact || f.TestRows != nil {
		return usagef("--grid goes with neither --exact nor --test-rows; leave one out")
	}
	if err := model.Validate(); err != nil {
		return usageError{err}
	}
	grid, err := model.Grid(s.ctx, int(f.Rows))
	if err != nil {
		return err
	}
	return s.finish(grid.Table())
}

// repeatedNumbers is numbers in which 0.5x40 also stands for forty times 0.5.
type repeatedNumbers []float64

func (r *repeatedNumbers) UnmarshalText(text []byte) error {
	for item := range strings.SplitSeq(string(text), ",") {
		item, times, repeated := strings.Cut(item, "x")
		values, err := parseItem(item)
		count := oneOrMore(1)
		if err == nil && repeated {
			err = count.UnmarshalText([]byte(times))
		}
		if err != nil {
			return err
		}
		if int(count) > (maxListLength-len(*r))/len(values) {
			return fmt.Errorf("a list holds at most %d numbers", maxListLength)
		}
		*r = append(*r, slices.Repeat(values, int(count))...)
	}
	return nil
}
