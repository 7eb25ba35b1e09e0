package kernels

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

var spareTiles dense.Spare

// Product returns weights · K(a, b), a tile of K at a time. With a row of weights
// for each output and the training points in a, that is a fit's predictions at b.
func (k Kernel) Product(ctx context.Context, weights, a, b schemas.Matrix) (schemas.Matrix, error) {
	return k.product(job.OrBackground(ctx), weights, a, b, false)
}

// RoughProduct is [Kernel.Product] with the features multiplied in single precision, where that is quicker.
// The kernel's values then have about six digits, and large weights that cancel leave fewer.
func (k Kernel) RoughProduct(ctx context.Context, weights, a, b schemas.Matrix) (schemas.Matrix, error) {
	return k.product(job.OrBackground(ctx), weights, a, b, true)
}

func (k Kernel) product(ctx context.Context, weights, a, b dense.Matrix, single bool) (dense.Matrix, error) {
	const height, width = 240, 240
	p, err := newPairs(a, b, false)
	if err := cmp.Or(err, checkWeights(weights, a.Rows)); err != nil {
		return dense.Matrix{}, err
	}
	if single && k.takesPanels(a) {
		if p.a = k.withPanels(p.a); !p.a.panels.Empty() {
			p.b.panels, p.b.centred = p.a.panels.Like(b)
		}
	}
	// With a row for each point of b, and outputs in whole vectors, a tile is multiplied where it lies.
	outputs := (weights.Rows + simd.Lanes - 1) / simd.Lanes * simd.Lanes
	alpha, sums := dense.New(a.Rows, outputs), dense.New(b.Rows, outputs)
	dense.Transpose(alpha.View(0, 0, a.Rows, weights.Rows), weights)
	var done atomic.Int64
	err = parallel.Try(ctx, (b.Rows+height-1)/height, func(band int) error {
		rows := p.b.part(band*height, min(height, b.Rows-band*height))
		space, release := spareTiles.Borrow(height, width)
		defer release()
		for from := 0; from < a.Rows; from += width {
			cols := p.a.part(from, min(width, a.Rows-from))
			tile := space.View(0, 0, rows.Rows, cols.Rows)
			if err := cmp.Or(k.fill(ctx, pairs{a: rows, b: cols, out: tile, serial: true}), ctx.Err()); err != nil {
				return err
			}
			dense.PairSerial(sums.View(rows.first, 0, rows.Rows, outputs), tile, alpha.View(from, 0, cols.Rows, outputs), 1, simd.Tile, nil)
		}
		return job.Progress(ctx, "predictions", float64(done.Add(int64(rows.Rows)))/float64(b.Rows))
	})
	return sums.View(0, 0, b.Rows, weights.Rows).Transposed(), err
}

// Tiles returns a function that sets out to the block of the kernel's matrix on x whose first entry is (row, col).
// It works on the calling thread, and many may call it at once. If single, the products of features may be taken in
// single precision, which is twice as quick, in blocks whose place and sides are multiples of 48.
func (k Kernel) Tiles(x schemas.Matrix, single bool) (func(out schemas.Matrix, row, col int) error, error) {
	p, err := newPairs(x, x, true)
	if err != nil {
		return nil, err
	}
	all := p.a
	if single && k.takesPanels(x) {
		all = k.withPanels(all)
	}
	return func(out schemas.Matrix, row, col int) error {
		if schemas.CheckMatrix(out) != nil || out.Empty() || min(row, col) < 0 || max(row+out.Rows, col+out.Cols) > x.Rows {
			return fmt.Errorf("the matrix of %d points has no block of %d rows and %d columns at (%d, %d)", x.Rows, out.Rows, out.Cols, row, col)
		}
		return k.fill(context.Background(), pairs{a: all.part(row, out.Rows), b: all.part(col, out.Cols), out: out, serial: true})
	}, nil
}

// takesPanels reports whether single precision is quicker for the kernel on these rows.
func (k Kernel) takesPanels(x dense.Matrix) bool {
	return simd.HasPanels() && x.Rows > 0 && x.Cols > fewFeatures && k.Name() != "laplace-l1"
}

// withPanels returns the points ready for products in single precision, unless their range or their distances forbid that.
func (k Kernel) withPanels(p points) points {
	_, forDistances := k.form.(radial)
	origin := make([]float64, p.Cols)
	for i := 0; forDistances && i < p.Rows; i++ { // distances lose fewest digits about the mean
		simd.Axpy(1/float64(p.Rows), p.Row(i), origin)
	}
	panels, squares := dense.NewPanels(p.Matrix, origin)
	centred, largest := points{Matrix: p.Matrix, squares: squares}, slices.Max(squares)
	if largest > 1e-20 && largest < 1e30 && (!forDistances || !(pairs{a: centred, b: centred}).distancesOftenCancel()) {
		p.panels, p.centred = panels, squares
	}
	return p
}
