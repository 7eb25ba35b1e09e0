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
	scratches := sync.Pool{New: func() any { return &[2]dense.Matrix{dense.New(width+n, 2*width+1), dense.New(n+2*width, width)} }}
	err = parallel.Try(ctx, len(shifts), func(k int) error {
		scratch := scratches.Get().(*[2]dense.Matrix)
		defer scratches.Put(scratch)
		l := bandFactor(scratch[0])
		ok := s.factorBand(shifts[k], l)
		for c := 0; ok && c < y.Cols; c += width {
			sides := solutions.View(k*y.Cols+c, 0, min(width, y.Cols-c), n)
			dense.Copy(sides, targets.View(c, 0, sides.Rows, n))
			l.solve(sides, scratch[1])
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

// bandFactor is a Cholesky factor, with width zeros above it and to its right,
// which give every update the same shape.
type bandFactor dense.Matrix

// column returns column i from the diagonal down.
func (l bandFactor) column(i int) []float64 { return dense.Matrix(l).Row(width + i)[:width+1] }

// row copies out the entries of row i left of the diagonal. It returns their columns from row i down, l.Stride−1 apart.
func (l bandFactor) row(i int, entries *simd.Short) []float64 {
	earlier := l.Data[i*l.Stride+width:]
	for j := range entries {
		entries[j] = earlier[j*(l.Stride-1)]
	}
	return earlier
}

// factorBand factors the band plus shift·I into l, or reports that it is not positive definite.
func (s *ShiftedSolver) factorBand(shift float64, l bandFactor) bool {
	var entries, update simd.Short
	for i := range s.band.n {
		simd.CombineRows(&update, &entries, l.row(i, &entries), l.Stride-1)
		column := l.column(i)
		copy(column, s.band.from(i, i))
		simd.Scale(s.scale, column)
		column[0] += shift
		simd.Axpy(-1, update[:], column)
		if !(column[0] > 0) {
			return false
		}
		simd.Scale(1/math.Sqrt(column[0]), column)
	}
	return true
}

// solve sets each row x of sides to (LLᵀ)⁻¹x. Unless they are few, it takes them
// side by side in scratch, which has width columns, and width rows of zeros at each end.
func (l bandFactor) solve(sides, scratch dense.Matrix) {
	if sides.Rows < 4 {
		for c := range sides.Rows {
			l.solveOne(sides.Row(c))
		}
		return
	}
	x := scratch.View(width, 0, sides.Cols, sides.Rows)
	var entries, update simd.Short
	substitute := func(i int, entries *simd.Short, known []float64) {
		simd.CombineRows(&update, entries, known, width)
		simd.Axpy(-1, update[:x.Cols], x.Row(i))
		simd.Scale(1/l.column(i)[0], x.Row(i))
	}
	dense.Transpose(x, sides)
	for i := range x.Rows {
		l.row(i, &entries)
		substitute(i, &entries, scratch.Data[i*width:])
	}
	for i := x.Rows - 1; i >= 0; i-- {
		substitute(i, (*simd.Short)(l.column(i)[1:]), scratch.Data[(width+i+1)*width:])
	}
	dense.Transpose(sides, x)
}

func (l bandFactor) solveOne(x []float64) {
	below := func(i int) []float64 { return l.column(i)[1:min(width+1, len(x)-i)] }
	for i := range x {
		x[i] /= l.column(i)[0]
		simd.Axpy(-x[i], below(i), x[i+1:])
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = (x[i] - simd.Dot(below(i), x[i+1:])) / l.column(i)[0]
	}
}
