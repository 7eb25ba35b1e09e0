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

// Solve returns the solutions as rows: with C columns in y, those for
// shifts[s] are rows sC to (s+1)C of x. Where a + λI is not positive
// definite, definite[s] is false and the solution is zero.
func (s *ShiftedSolver) Solve(ctx context.Context, shifts []float64, y dense.Matrix) (x dense.Matrix, definite []bool, err error) {
	n, targets := y.Rows, y.Transposed()
	cancelled := func(float64) error { return ctx.Err() }
	if err := applyBandReflections(targets, s.reflections, true, cancelled); err != nil {
		return dense.Matrix{}, nil, err
	}
	solutions, definite := dense.New(len(shifts)*y.Cols, n), make([]bool, len(shifts))
	padded := (n + simd.TileRows - 1) / simd.TileRows * simd.TileRows
	scratches := sync.Pool{New: func() any {
		return &[2]dense.Matrix{dense.New(width+padded, 2*width+1), dense.New(padded, simd.TileCols)}
	}}
	err = parallel.Try(ctx, len(shifts), func(k int) error {
		scratch := scratches.Get().(*[2]dense.Matrix)
		defer scratches.Put(scratch)
		l := bandFactor(scratch[0])
		ok := s.factorBand(shifts[k], l)
		for c := 0; ok && c < y.Cols; c += simd.TileCols {
			sides := solutions.View(k*y.Cols+c, 0, min(simd.TileCols, y.Cols-c), n)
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
	return solutions, definite, nil
}

// bandFactor is a Cholesky factor, with width zeros above it and to its right,
// which give every update the same shape. The identity pads it to whole tiles.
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
	for i := s.band.n; i < l.Rows-width; i++ {
		l.column(i)[0] = 1
	}
	return true
}

// solve sets each row x of sides to (LLᵀ)⁻¹x. It takes them side by side in the
// scratch x, which is a tile wide. Lᵀ is a lower triangle read from its end backwards.
func (l bandFactor) solve(sides, x dense.Matrix) {
	clear(x.Data)
	used := x.View(0, 0, sides.Cols, sides.Rows)
	dense.Transpose(used, sides)
	l.substitute(x, sides.Rows, width*l.Stride, 1, l.Stride-1)
	dense.ReverseRows(x)
	l.substitute(x, sides.Rows, (l.Rows-1)*l.Stride, 1-l.Stride, -1)
	dense.ReverseRows(x)
	dense.Transpose(sides, used)
}

// substitute solves for the first count columns of x, in the lower triangle with entries l.Data[corner + i·down + j·across].
func (l bandFactor) substitute(x dense.Matrix, count, corner, down, across int) {
	tile := simd.Tile(count)
	for i := 0; i < x.Rows; i += simd.TileRows {
		if from := max(0, i-width); i > 0 {
			tile(i-from, &l.Data[corner+i*down+from*across], down, across, 0, &x.Row(from)[0], x.Stride, &x.Row(i)[0], x.Stride, -1, 1)
		}
		simd.Substitute(&l.Data[corner+i*(down+across)], down, across, x.Data[i*x.Stride:])
	}
}
