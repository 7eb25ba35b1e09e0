package factor

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/cuda"
	"github.com/krr-toolkit/krr/internal/dense"
)

// whole reports the start and the end of a step that can tell nothing in between.
func (r reporter) whole(step func() error) error {
	if err := r(0); err != nil {
		return err
	}
	if err := step(); err != nil {
		return err
	}
	return r(1)
}

func choleskyOn(ctx context.Context, gpu *cuda.GPU, a dense.Matrix) error {
	return phase(ctx, "Cholesky factorisation", a.Rows).whole(func() error {
		positive, err := gpu.Cholesky(ctx, a)
		if err == nil && positive < a.Rows {
			return &PivotError{positive}
		}
		return err
	})
}

func invertLowerOn(ctx context.Context, gpu *cuda.GPU, l dense.Matrix) error {
	return phase(ctx, "inverse", l.Rows).whole(func() error { return gpu.InvertLower(ctx, l) })
}

// choleskyInverseOn forms WᵀW, with W = L⁻¹.
func choleskyInverseOn(ctx context.Context, gpu *cuda.GPU, l dense.Matrix) error {
	return phase(ctx, "inverse", l.Rows).whole(func() error {
		if err := gpu.InvertLower(ctx, l); err != nil {
			return err
		}
		defer dense.MirrorLower(l)
		return gpu.Mul(ctx, l, l.T(), l)
	})
}

// eigenOn writes the eigenvectors to vectors, which may be a, or empty.
func eigenOn(ctx context.Context, gpu *cuda.GPU, a, vectors dense.Matrix) (values []float64, _ dense.Matrix, err error) {
	scale, err := normaliseLower(ctx, a)
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	err = phase(ctx, "eigendecomposition", a.Rows).whole(func() error {
		values, err = gpu.Eigen(ctx, a, vectors)
		return err
	})
	floats.Scale(scale, values)
	return values, vectors, err
}

// projectOn does form the eigenvectors, in a's place: on a GPU they add a sixth to the time.
func projectOn(ctx context.Context, gpu *cuda.GPU, a, y dense.Matrix) (values []float64, coefficients dense.Matrix, err error) {
	coefficients = dense.New(a.Rows, y.Cols)
	if y.Cols == 0 {
		values, _, err = eigenOn(ctx, gpu, a, dense.Matrix{})
	} else if values, _, err = eigenOn(ctx, gpu, a, a); err == nil {
		dense.Mul(coefficients, 1, a, y, 0)
	}
	return values, coefficients, err
}
