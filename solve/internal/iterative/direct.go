package iterative

import (
	"context"
	"errors"
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/solve/internal/fits"
)

// clearOfRounding reports whether the ridge alone keeps the system from being singular in double precision.
func (s system) clearOfRounding() bool {
	return s.ridge > 16*0x1p-52*float64(max(s.x.Rows, 32))*simd.Dot(s.weights, s.diagonal)
}

// factorise returns α = √W (√W K √W + λI)⁻¹ √W y. Where that is singular, it is the solution of least norm.
func (s system) factorise(ctx context.Context) (dense.Matrix, error) {
	k, err := s.kernel.Matrix(ctx, s.x)
	if err != nil {
		return dense.Matrix{}, err
	}
	roots := append([]float64(nil), s.weights...)
	simd.Sqrt(roots)
	parallel.Rows(k.Rows, k.Cols, func(i int) { simd.Multiply(roots[i], roots, k.Row(i)) })
	y, alpha := dense.New(k.Rows, s.y.Rows), dense.New(s.y.Rows, k.Rows)
	dense.Transpose(y, s.y)
	for i, root := range roots {
		simd.Scale(root, y.Row(i))
	}
	if s.clearOfRounding() {
		for i := range k.Rows {
			k.Row(i)[i] += s.ridge
		}
		if err := factor.Cholesky(ctx, k); err != nil {
			return dense.Matrix{}, singular(err)
		}
		factor.CholeskySolve(k, y)
		dense.Transpose(alpha, y)
	} else if err := leastNorm(ctx, alpha, k, y, s.ridge); err != nil {
		return dense.Matrix{}, err
	}
	for c := range alpha.Rows {
		simd.Multiply(1, roots, alpha.Row(c))
	}
	if sum := simd.Dot(alpha.Data, alpha.Data); math.IsNaN(sum) {
		return dense.Matrix{}, &NotConvergedError{}
	}
	return alpha, nil
}

func leastNorm(ctx context.Context, alpha, k, y dense.Matrix, ridge float64) error {
	fitted, err := fits.Kernel{K: k}.Fit(ctx, fits.Sample{Rows: dense.Sequence(k.Rows), Y: y}, []int{k.Rows}, []float64{ridge})
	if err != nil {
		return err
	}
	for j, row := range fitted.Rows {
		for c := range alpha.Rows {
			alpha.Set(c, row, fitted.Alpha.At(c, j))
		}
	}
	return nil
}

// singular takes a factorisation's failure for the solver's.
func singular(err error) error {
	if _, ok := errors.AsType[*factor.PivotError](err); ok {
		return &NotConvergedError{}
	}
	return err
}
