// Package iterative fits kernel ridge regression to more points than a factorisation
// can take, by preconditioned conjugate gradients. Small problems are factorised.
package iterative

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/kernels"
)

// Problem is a kernel and its training points.
type Problem struct {
	Kernel kernels.Kernel
	X, Y   dense.Matrix // a row for each point
	// Weights, which are positive, divide each point's ridge. Nil stands for ones.
	Weights []float64
}

// Setting asks for the fit to the first Size points.
type Setting struct {
	Size  int
	Ridge float64
}

// Fit is the solution of (K + λW⁻¹)α = y at one setting.
type Fit struct {
	// Alpha has a row for each output and a column for each point.
	Alpha dense.Matrix
	// Predictions, which Predict sets, has a row for each output and a column for each test point.
	Predictions dense.Matrix
	// Steps counts the products with K. It is 0 for a factorisation.
	Steps int
	// rounded says that K was kept in less than double precision, which proved enough.
	rounded bool
	// Err is nil, or a *NotConvergedError. The matrices are then empty.
	Err error
}

// NotConvergedError reports a system too near to singular for the solver.
type NotConvergedError struct {
	Setting
	Steps int
	// Cramped says that more memory would have allowed a stronger method.
	Cramped bool
}

func (e *NotConvergedError) Error() string {
	remedy := "raise `Ridge`, or use fewer rows with `Subsample`"
	if e.Cramped {
		remedy = "allow more memory, " + remedy
	}
	return fmt.Sprintf("the fit to %s rows at ridge %g did not converge in %d steps; %s", humanize.Comma(int64(e.Size)), e.Ridge, e.Steps, remedy)
}

// Solve returns the fit at each setting. They share the tiles of K, and each starts from the one before, so sizes should ascend.
// It keeps as much of K as the memory allows and evaluates the rest again, which changes no digit.
func Solve(ctx context.Context, p Problem, settings []Setting) ([]Fit, error) {
	largest := 0
	for _, at := range settings {
		if at.Size < 1 || at.Size > min(p.X.Rows, p.Y.Rows) || !(at.Ridge >= 0) {
			return nil, fmt.Errorf("there is no fit to %d of %d rows at ridge %g", at.Size, p.X.Rows, at.Ridge)
		}
		largest = max(largest, at.Size)
	}
	if err := admit(ctx, largest, p.X.Cols, p.Y.Cols); err != nil {
		return nil, err
	}
	points := findDistinct(p, largest)
	diagonal, err := p.Kernel.On(points.x).Diagonal(ctx)
	if err != nil {
		return nil, err
	}
	s := solver{k: &triangle{kernel: p.Kernel, x: points.x}}
	fits := make([]Fit, len(settings))
	for i, at := range settings {
		sys := points.system(at, diagonal)
		alpha, err := s.solve(ctx, sys)
		fits[i].Steps, fits[i].rounded = s.steps, s.rounded
		if failure, ok := errors.AsType[*NotConvergedError](err); ok {
			failure.Setting, failure.Steps, fits[i].Err = at, s.steps, failure
			continue
		}
		if err != nil {
			return nil, err
		}
		fits[i].Alpha, s.last = points.share(alpha, sys, at.Size), alpha
	}
	return fits, nil
}

// Predict is Solve, and then each fit's predictions at the rows of test, from one pass over the kernel's values there.
// Those are in single precision if the fits' were.
func Predict(ctx context.Context, p Problem, settings []Setting, test dense.Matrix) ([]Fit, error) {
	fits, err := Solve(ctx, p, settings)
	if err != nil {
		return nil, err
	}
	outputs, largest, product := p.Y.Cols, 0, p.Kernel.RoughProduct
	for _, fit := range fits {
		if largest = max(largest, fit.Alpha.Cols); !fit.rounded {
			product = p.Kernel.Product
		}
	}
	weights := dense.New(len(fits)*outputs, largest)
	for i, fit := range fits {
		dense.Copy(weights.View(i*outputs, 0, fit.Alpha.Rows, fit.Alpha.Cols), fit.Alpha)
	}
	all, err := product(ctx, weights, p.X.View(0, 0, largest, p.X.Cols), test)
	if err != nil {
		return nil, err
	}
	for i := range fits {
		if fits[i].Err == nil {
			fits[i].Predictions = all.View(i*outputs, 0, outputs, test.Rows)
		}
	}
	return fits, nil
}
