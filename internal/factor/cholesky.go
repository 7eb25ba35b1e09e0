// Package factor holds the Cholesky factorisation and the symmetric eigensolver.
package factor

import (
	"context"
	"fmt"
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
)

// PivotError reports a matrix that is not positive definite.
type PivotError struct {
	Index int     // the first row, from 0, whose pivot is not positive
	Value float64 // that pivot
}

func (e *PivotError) Error() string {
	return fmt.Sprintf("the matrix is not positive definite: pivot %d is %g", e.Index, e.Value)
}

// Cholesky overwrites the lower triangle of a with the L of a = LLᵀ. It neither
// reads nor writes above the diagonal. Its error is a *PivotError or the context's.
func Cholesky(ctx context.Context, a dense.Matrix) error { return cholesky(ctx, a, 0) }

func cholesky(ctx context.Context, a dense.Matrix, offset int) error {
	n := a.Rows
	if n <= 16 {
		for i := range n {
			row := a.Row(i)
			for j := range i {
				row[j] = (row[j] - simd.Dot(row[:j], a.Row(j))) / a.At(j, j)
			}
			pivot := row[i] - simd.Dot(row[:i], row)
			if !(pivot > 0) {
				return &PivotError{offset + i, pivot}
			}
			row[i] = math.Sqrt(pivot)
		}
		return ctx.Err()
	}
	h := n / 2
	if err := cholesky(ctx, a.View(0, 0, h, h), offset); err != nil {
		return err
	}
	below, rest := a.View(h, 0, n-h, h), a.View(h, h, n-h, n-h)
	dense.SolveRows(a.View(0, 0, h, h), below)
	dense.MulLower(rest, -1, below, below.T(), 1)
	return cholesky(ctx, rest, offset+h)
}

// CholeskySolve sets b = (LLᵀ)⁻¹b.
func CholeskySolve(l, b dense.Matrix) {
	dense.SolveLower(l, b)
	dense.SolveLowerT(l, b)
}

// CholeskyInverse overwrites l with the whole symmetric matrix (LLᵀ)⁻¹.
func CholeskyInverse(ctx context.Context, l dense.Matrix) error {
	x := dense.New(l.Rows, l.Rows)
	for i := range l.Rows {
		x.Set(i, i, 1)
	}
	CholeskySolve(l, x)
	dense.Copy(l, x)
	dense.MirrorLower(l)
	return ctx.Err()
}
