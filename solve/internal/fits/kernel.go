package fits

import (
	"context"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
)

// Kernel is the Gram matrix of a pool of points.
type Kernel struct {
	K dense.Matrix
	// Single says that K was made in single precision.
	Single bool
}

// Predictors holds the fits of one sample at several sizes and ridges.
type Predictors struct {
	// Rows lists the distinct training points.
	Rows []int
	// Alpha holds (K + λI)⁻¹y: a column for each of Rows, and a row for each size, ridge and output, in that order.
	Alpha dense.Matrix
	// Release lets later fits reuse Alpha. Calling it is optional.
	Release func()

	ridges, outputs int
	used            []int // how many of Rows each size has
}

// Fit fits the first P points of a sample for each P in sizes, which ascend,
// and each ridge. Where K + λI is singular the fit is that of least norm. A
// matrix found to have a negative eigenvalue gives a mercer.IndefiniteError.
func (k Kernel) Fit(ctx context.Context, sample Sample, sizes []int, ridges []float64) (Predictors, error) {
	systems := k.fold(sample, sizes)
	rows := systems[len(systems)-1].rows
	p := Predictors{Rows: rows, ridges: len(ridges), outputs: sample.Y.Cols}
	p.Alpha, p.Release = alphas.Zeros(len(sizes)*len(ridges)*p.outputs, len(rows))
	for _, s := range systems {
		p.used = append(p.used, len(s.rows))
	}
	matrix, release := squares.Borrow(len(rows), len(rows))
	defer release()
	return p, (&solver{Kernel: k, systems: systems, ridges: ridges, out: p, matrix: matrix}).solve(ctx)
}

// Of returns the rows that belong to one size and ridge, by index, in Alpha or in the result of Predict.
func (p Predictors) Of(m dense.Matrix, size, ridge int) dense.Matrix {
	return m.View((size*p.ridges+ridge)*p.outputs, 0, p.outputs, m.Cols)
}

// Predict returns the predictions at every column of k, whose rows are the
// pool's points. The result has the rows of Alpha, and lasts until it is released.
func (p Predictors) Predict(k dense.Matrix) (f dense.Matrix, release func()) {
	const leastDepth = 48 // training points that repay a pass over f
	f, release = predictions.Borrow(p.Alpha.Rows, k.Cols)
	from, first, beta := 0, 0, 0.0
	for s, to := range p.used {
		if to-from < leastDepth && s+1 < len(p.used) {
			continue
		}
		// The sizes before the first do not use these points. Some of their rows of zeros may fill out a tile.
		if rows := f.Rows - first; rows >= fewRows {
			first = max(0, first-(simd.TileRows-rows%simd.TileRows)%simd.TileRows)
		}
		alpha := p.Alpha.View(first, from, f.Rows-first, to-from)
		addRows(f.View(first, 0, alpha.Rows, f.Cols), alpha, k, p.Rows[from:to], beta)
		from, first, beta = to, (s+1)*p.ridges*p.outputs, 1
	}
	return f, release
}

const fewRows = 4

// addRows sets f to beta·f, which is 0 or f, plus the product of alpha and the given rows of k.
func addRows(f, alpha, k dense.Matrix, rows []int, beta float64) {
	if f.Rows >= fewRows || beta == 0 {
		dense.MulTaken(f, alpha, k, rows, beta)
		return
	}
	for j, row := range rows { // so few rows do not repay packing
		for i := range f.Rows {
			simd.Axpy(alpha.At(i, j), k.Row(row), f.Row(i))
		}
	}
}

var squares, rightSides, alphas, predictions dense.Spare
