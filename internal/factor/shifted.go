package factor

import (
	"context"
	"math"
	"sync"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// ShiftedSolver solves (a + λI)x = y for many λ at the cost of one reduction of
// a to a band, which is that of about four Cholesky factorisations.
type ShiftedSolver struct {
	reflections dense.Matrix
	band        band
	scale       float64
}

// NewShiftedSolver reduces the symmetric matrix a, which it overwrites and keeps.
func NewShiftedSolver(ctx context.Context, a dense.Matrix) (*ShiftedSolver, error) {
	scale, err := normaliseLower(ctx, a)
	if err != nil {
		return nil, err
	}
	band, err := reduceToBand(a, dense.New(0, a.Rows), func(fraction float64) error {
		return progress(ctx, "reduction to a band", a.Rows, fraction)
	})
	if err != nil {
		return nil, err
	}
	return &ShiftedSolver{a, band, scale}, nil
}

// Solve returns the solutions side by side: with C columns in y, that for
// shifts[s] is in columns sC to (s+1)C of x. Where a + λI is not positive
// definite, definite[s] is false and the solution is zero.
func (s *ShiftedSolver) Solve(ctx context.Context, shifts []float64, y dense.Matrix) (x dense.Matrix, definite []bool, err error) {
	n, targets := y.Rows, y.Transposed()
	cancelled := func(float64) error { return ctx.Err() }
	if err := applyBandReflections(targets, s.reflections, true, cancelled); err != nil {
		return dense.Matrix{}, nil, err
	}
	solutions, definite := dense.New(len(shifts)*y.Cols, n), make([]bool, len(shifts))
	scratches := sync.Pool{New: func() any { return new(dense.New(width+n, 2*width+1)) }}
	err = parallel.Try(ctx, len(shifts), func(k int) error {
		scratch := scratches.Get().(*dense.Matrix)
		defer scratches.Put(scratch)
		l, ok := s.factorBand(shifts[k], *scratch)
		for c := 0; ok && c < y.Cols; c++ {
			solution := solutions.Row(k*y.Cols + c)
			copy(solution, targets.Row(c))
			l.solve(solution)
		}
		definite[k] = ok
		return nil
	})
	if err == nil {
		err = applyBandReflections(solutions, s.reflections, false, cancelled)
	}
	if err != nil {
		return dense.Matrix{}, nil, err
	}
	return solutions.Transposed(), definite, nil
}

// bandFactor is a Cholesky factor. Row i holds column i from the diagonal down.
type bandFactor dense.Matrix

// factorBand factors the band plus shift·I, or reports that it is not positive definite.
// The factor lies in padded, with width zeros above it and to its right, which
// give every update the same shape.
func (s *ShiftedSolver) factorBand(shift float64, padded dense.Matrix) (bandFactor, bool) {
	n, stride := s.band.n, padded.Stride
	l := padded.View(width, 0, n, width+1)
	var factors, update simd.Short
	for i := range n {
		earlier := padded.Data[i*stride+width:] // column i on, of the rows above
		for j := range factors {
			factors[j] = earlier[j*(stride-1)]
		}
		simd.CombineRows(&update, &factors, earlier, stride-1)
		row := l.Row(i)
		copy(row, s.band.from(i, i))
		simd.Scale(s.scale, row)
		row[0] += shift
		simd.Axpy(-1, update[:], row)
		if !(row[0] > 0) {
			return bandFactor{}, false
		}
		simd.Scale(1/math.Sqrt(row[0]), row)
	}
	return bandFactor(l), true
}

// solve sets x = (LLᵀ)⁻¹x.
func (l bandFactor) solve(x []float64) {
	column := func(i int) (pivot float64, below []float64) {
		row := dense.Matrix(l).Row(i)
		return row[0], row[1:min(width+1, len(x)-i)]
	}
	for i := range x {
		pivot, below := column(i)
		x[i] /= pivot
		simd.Axpy(-x[i], below, x[i+1:])
	}
	for i := len(x) - 1; i >= 0; i-- {
		pivot, below := column(i)
		x[i] = (x[i] - simd.Dot(below, x[i+1:])) / pivot
	}
}
