// Package factor holds the Cholesky factorisation and the symmetric eigensolver.
package factor

import (
	"context"
	"fmt"
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/device"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// PivotError reports a matrix that is not positive definite.
type PivotError struct {
	Index int // the first row, from 0, whose pivot is not positive
}

func (e *PivotError) Error() string {
	return fmt.Sprintf("the matrix is not positive definite: its factorisation fails at pivot %d", e.Index)
}

// Cholesky overwrites the lower triangle of a with the L of a = LLᵀ. It neither
// reads nor writes above the diagonal. Its error is a *PivotError, the device's or the context's.
func Cholesky(ctx context.Context, a dense.Matrix) error {
	if gpu := device.For(ctx, a.Rows); gpu != nil {
		return choleskyOn(ctx, gpu, a)
	}
	return cholesky(a, 0, func(done int) error {
		return progress(ctx, "Cholesky factorisation", a.Rows, 1-cube(a.Rows-done, a.Rows))
	})
}

// cholesky factors a block of columns at a time. Its first row is row offset of the whole.
func cholesky(a dense.Matrix, offset int, report func(done int) error) error {
	n := a.Rows
	if n <= 16 {
		if err := choleskyByRows(a, offset); err != nil {
			return err
		}
		return report(n)
	}
	for from, width := 0, blockWidth(n); from < n; from += width {
		size := min(width, n-from)
		end := from + size
		corner, below := a.View(from, from, size, size), a.View(end, from, n-end, size)
		if err := cholesky(corner, offset+from, unreported); err != nil {
			return err
		}
		dense.SolveRows(corner, below)
		dense.MulLower(a.View(end, end, n-end, n-end), -1, below, below.T(), 1)
		if err := report(end); err != nil {
			return err
		}
	}
	return nil
}

func choleskyByRows(a dense.Matrix, offset int) error {
	for i := range a.Rows {
		row := a.Row(i)
		for j := range i {
			row[j] = (row[j] - simd.Dot(row[:j], a.Row(j))) / a.At(j, j)
		}
		pivot := row[i] - simd.Dot(row[:i], row)
		if !(pivot > 0) {
			return &PivotError{offset + i}
		}
		row[i] = math.Sqrt(pivot)
	}
	return nil
}

// blockWidth is about a quarter of n in whole tiles, up to what a product packs at once.
func blockWidth(n int) int {
	if n < 96 {
		return 8
	}
	return min(240, n/96*24)
}

// CholeskySolve sets b = (LLᵀ)⁻¹b.
func CholeskySolve(l, b dense.Matrix) {
	dense.SolveLower(l, b)
	dense.SolveLowerT(l, b)
}

// CholeskyInverse overwrites l with the whole symmetric matrix (LLᵀ)⁻¹.
func CholeskyInverse(ctx context.Context, l dense.Matrix) error {
	if gpu := device.For(ctx, l.Rows); gpu != nil {
		return choleskyInverseOn(ctx, gpu, l)
	}
	return invert(l, func(done int) error { return progress(ctx, "inverse", l.Rows, cube(done, l.Rows)) })
}

// invert grows the inverse X from the last block to the first. With W = L₂₁L₁₁⁻¹,
//
//	X₂₁ = −X₂₂W,  X₁₁ = (L₁₁L₁₁ᵀ)⁻¹ − WᵀX₂₁.
func invert(l dense.Matrix, report func(done int) error) error {
	n := l.Rows
	if n <= 48 {
		x := dense.New(n, n)
		for i := range n {
			x.Set(i, i, 1)
		}
		CholeskySolve(l, x)
		dense.Copy(l, x)
		dense.MirrorLower(l)
		return report(n)
	}
	width := max(48, blockWidth(n))
	for from := (n - 1) / width * width; from >= 0; from -= width {
		size := min(width, n-from)
		end := from + size
		corner, below, right := l.View(from, from, size, size), l.View(end, from, n-end, size), l.View(from, end, size, n-end)
		dense.Transpose(right, below)
		dense.SolveLowerT(corner, right)
		dense.Mul(below, -1, l.View(end, end, n-end, n-end), right.T(), 0)
		if err := invert(corner, unreported); err != nil {
			return err
		}
		dense.MulLower(corner, -1, right, below, 1)
		dense.MirrorLower(corner)
		dense.Transpose(right, below)
		if err := report(n - from); err != nil {
			return err
		}
	}
	return nil
}

// InvertLower overwrites l with the inverse W of its lower triangle, and zeros above the diagonal.
// It solves LW = I a block of rows at a time, and takes each block from all the rows below at once.
func InvertLower(ctx context.Context, l dense.Matrix) error {
	if gpu := device.For(ctx, l.Rows); gpu != nil {
		return invertLowerOn(ctx, gpu, l)
	}
	n := l.Rows
	step := max(48, blockWidth(n))
	diagonal := dense.New(min(step, n), min(step, n))
	for from := 0; from < n; from += step {
		size := min(step, n-from)
		end := from + size
		rows, below := l.View(from, 0, size, end), l.View(end, from, n-end, size)
		corner := diagonal.View(0, 0, size, size)
		parallel.Rows(size, n-from, func(i int) {
			row := l.Row(from + i)[from:]
			copy(corner.Row(i), row[:i+1])
			clear(row)
			row[i] = 1
		})
		dense.SolveLower(corner, rows)
		dense.Mul(l.View(end, 0, n-end, from), -1, below, rows.View(0, 0, size, from), 1)
		simd.Scale(-1, diagonal.Data)
		dense.SolveRowsT(corner, below)
		if err := progress(ctx, "inverse", n, 3*square(end, n)-2*cube(end, n)); err != nil {
			return err
		}
	}
	return nil
}
