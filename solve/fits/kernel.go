package fits

import (
	"context"
	"slices"
	"sync"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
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
	p.Alpha = dense.New(len(sizes)*len(ridges)*p.outputs, len(rows))
	for _, s := range systems {
		p.used = append(p.used, len(s.rows))
	}
	matrix, release := borrow(len(rows), len(rows))
	defer release()
	return p, (&solver{Kernel: k, systems: systems, ridges: ridges, out: p, matrix: matrix}).solve(ctx)
}

// Of returns the rows that belong to one size and ridge, by index, in Alpha or in the result of Predict.
func (p Predictors) Of(m dense.Matrix, size, ridge int) dense.Matrix {
	return m.View((size*p.ridges+ridge)*p.outputs, 0, p.outputs, m.Cols)
}

// Predict returns the predictions at every column of k, whose rows are the
// pool's points. The result has the rows of Alpha.
func (p Predictors) Predict(k dense.Matrix) dense.Matrix {
	const width, depth = 960, 128
	f := dense.New(p.Alpha.Rows, k.Cols)
	parallel.For((k.Cols+width-1)/width, func(panel int) {
		col := panel * width
		cols := min(width, k.Cols-col)
		block, release := borrow(depth, cols)
		defer release()
		for from := 0; from < len(p.Rows); from += depth {
			rows := p.Rows[from:min(from+depth, len(p.Rows))]
			tooSmall, _ := slices.BinarySearch(p.used, from+1)
			first := tooSmall * p.ridges * p.outputs
			alpha := p.Alpha.View(first, from, f.Rows-first, len(rows))
			addRows(f.View(first, col, alpha.Rows, cols), alpha, k.View(0, col, k.Rows, cols), rows, block)
		}
	})
	return f
}

// addRows adds to f the product of alpha and the given rows of k. A product with few rows does not repay gathering them.
func addRows(f, alpha, k dense.Matrix, rows []int, scratch dense.Matrix) {
	if f.Rows < 4 {
		for j, row := range rows {
			for i := range f.Rows {
				simd.Axpy(alpha.At(i, j), k.Row(row), f.Row(i))
			}
		}
		return
	}
	for j, row := range rows {
		copy(scratch.Row(j), k.Row(row))
	}
	dense.Mul(f, 1, alpha, scratch.View(0, 0, len(rows), k.Cols), 1)
}

// spare keeps scratch matrices between trials, the small apart from the large.
var spare [2]sync.Pool

// borrow returns a matrix of arbitrary content, and the function that gives it back.
func borrow(rows, cols int) (dense.Matrix, func()) {
	pool := &spare[min(1, rows*cols>>18)]
	data, _ := pool.Get().(*[]float64)
	if data == nil || len(*data) < rows*cols {
		data = new(make([]float64, rows*cols))
	}
	return dense.Wrap(rows, cols, *data), func() { pool.Put(data) }
}
