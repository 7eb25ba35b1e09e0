package factor

import (
	"context"
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

var spareFactors, spareSides dense.Spare

// Solve writes (A + μI)⁻¹y as rows: with C columns in y, those for shifts[s] are rows sC to (s+1)C
// of x. Where A + μI is not positive definite, definite[s] is false and the solution is zero.
func (r *Reduction) Solve(ctx context.Context, x dense.Matrix, shifts []float64, y dense.Matrix) (definite []bool, err error) {
	targets, cancelled := y.Transposed(), func(float64) error { return ctx.Err() }
	if err := applyBandReflections(targets, r.reflections, true, cancelled); err != nil {
		return nil, err
	}
	if definite, err = r.solveBand(ctx, x, shifts, targets); err != nil {
		return nil, err
	}
	return definite, applyBandReflections(x, r.reflections, false, cancelled)
}

// solveBand is Solve in the band's basis, with the targets in rows.
func (r *Reduction) solveBand(ctx context.Context, x dense.Matrix, shifts []float64, targets dense.Matrix) (definite []bool, err error) {
	n, count, padded := r.band.n, targets.Rows, r.paddedRows()
	return r.eachFactor(ctx, shifts, func(s int, l bandFactor, definite bool) {
		if !definite {
			x.View(s*count, 0, count, n).Clear()
			return
		}
		packed, release := spareSides.Borrow(1, padded*simd.TileCols)
		defer release()
		for c := 0; c < count; c += simd.TileCols {
			sides := x.View(s*count+c, 0, min(simd.TileCols, count-c), n)
			l.solve(sides, targets.View(c, 0, sides.Rows, n), dense.Wrap(padded, simd.TileCols, packed.Data))
		}
	})
}

// eachFactor shows visit, from many goroutines, the factor of the band plus each shift, and whether it has one.
func (r *Reduction) eachFactor(ctx context.Context, shifts []float64, visit func(s int, l bandFactor, definite bool)) (definite []bool, err error) {
	rows, definite := width+r.paddedRows(), make([]bool, len(shifts))
	return definite, parallel.Try(ctx, len(shifts), func(s int) error {
		room, release := spareFactors.Borrow(1, rows*factorStride)
		defer release()
		l := bandFactor(dense.Wrap(rows, factorStride, room.Data))
		definite[s] = r.factorBand(shifts[s], l)
		visit(s, l, definite[s])
		return nil
	})
}

// paddedRows returns the rows of the band in whole tiles.
func (r *Reduction) paddedRows() int {
	return (r.band.n + simd.TileRows - 1) / simd.TileRows * simd.TileRows
}

// bandFactor is a Cholesky factor, a column to a row, from the diagonal down. Zeros follow each column, and width
// columns of zeros come first, which gives every update the same shape. The identity pads it to whole tiles.
type bandFactor dense.Matrix

const factorStride = 2*width + 1

// from returns the entries of column j from row i down. Those of the next column lie factorStride−1 further on.
func (l bandFactor) from(i, j int) []float64 { return l.Data[(width+j)*factorStride+i-j:] }

// factorBand factors the band plus shift·I into l, a tile's height of columns at a time, or reports that it is not positive definite.
func (r *Reduction) factorBand(shift float64, l bandFactor) bool {
	const across = factorStride - 1
	clear(l.Data[:width*factorStride])
	for first := 0; first < l.Rows-width; first += simd.TileRows {
		end := first + simd.TileRows
		clear(l.from(first, first)[:simd.TileRows*factorStride])
		for j := first; j < end; j++ {
			if column := l.from(j, j); j < r.band.n {
				copy(column[:width+1], r.band.from(j, j))
				simd.Scale(r.scale, column[:width+1])
				column[0] += shift
			} else {
				column[0] = 1
			}
		}
		// Above the diagonal the tiles spill into the far end of the zeros, which nothing reads.
		for i := first; i < first+width; i += simd.TileCols {
			reach := i - width // the first column that reaches row i
			simd.Tile(simd.TileCols)(first-reach, &l.from(first, reach)[0], 1, across, 0, &l.from(i, reach)[0], across, &l.from(i, first)[0], across, -1, 1)
		}
		for j := first; j < end; j++ {
			column := l.from(j, j)
			if !(column[0] > 0) {
				return false
			}
			column[0] = math.Sqrt(column[0])
			simd.Scale(1/column[0], column[1:width+1])
			for later := j + 1; later < end; later++ {
				simd.Axpy(-column[later-j], column[later-j:][:width], l.from(later, later))
			}
		}
	}
	return true
}

// solve sets each row of sides to (LLᵀ)⁻¹ times that of targets. It takes them side by side in the
// scratch x, which is a tile wide. Lᵀ is a lower triangle read from its end backwards.
func (l bandFactor) solve(sides, targets, x dense.Matrix) {
	clear(x.Data)
	used := x.View(0, 0, sides.Cols, sides.Rows)
	dense.Transpose(used, targets)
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
