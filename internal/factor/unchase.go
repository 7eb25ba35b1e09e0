package factor

import (
	"context"
	"sync"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// applyChaseReflections sets x = xQᵀ for the Q of a chase's record, which takes
// rows from the tridiagonal basis back to the band's; or, if forward, x = xQ. x has no padding.
//
// The reflections that neighbouring sweeps made at the same step overlap in all
// but a few entries, so they are applied as one Group (Auckenthaler et al. 2011).
func applyChaseReflections(x, record dense.Matrix, forward bool, report reporter) error {
	const batchSweeps = 64 // sweeps applied in one pass over x
	n, sweeps := record.Rows, record.Rows-2
	if sweeps <= 0 {
		return nil
	}
	strips := toStrips(x)
	scratches := dense.New(len(strips), simd.TileRows*simd.TileCols)
	across := (min(sweeps, batchSweeps) + simd.TileRows - 1) / simd.TileRows
	groups := make([]simd.Group, across*(n/width+1))
	batches, apply := (sweeps+batchSweeps-1)/batchSweeps, (*simd.Group).Reflect
	inTurn := func(i, _ int) int { return i }
	if forward {
		apply, inTurn = (*simd.Group).Undo, func(i, count int) int { return count - 1 - i }
	}
	for b := range batches {
		first := (batches - 1 - inTurn(b, batches)) * batchSweeps
		batch := groups[:across*((n-first-2)/width+1)]
		// Groups are listed in the order of use. On the way back that is steps ascending, then sweeps descending.
		place := func(i int) (sweep, step int) {
			i = inTurn(i, len(batch))
			return first + (across-1-i%across)*simd.TileRows, i / across
		}
		parallel.Rows(len(batch), 1024, func(i int) {
			sweep, step := place(i)
			buildGroup(&batch[i], record, sweep, step)
		})
		err := parallel.Try(context.Background(), len(strips), func(s int) error {
			scratch := scratches.Row(s)
			for i := range batch {
				sweep, step := place(i)
				if at := sweep + 1 + step*width; at < n {
					apply(&batch[i], strips[s][at*simd.TileCols:], scratch)
				}
			}
			return report(square(b+1, batches))
		})
		if err != nil {
			return err
		}
	}
	fromStrips(x, strips)
	return nil
}

// buildGroup gathers one step's reflections from the given sweep on. As in
// accumulate, uₖ = vₖ − Σ (vₖ·vᵢ)uᵢ over i < k.
func buildGroup(g *simd.Group, record dense.Matrix, sweep, step int) {
	const span = simd.GroupSpan
	clear(g.V[:])
	for k := range simd.TileRows {
		u, v := g.U[k*span:][:span], g.V[k*span:][:span]
		if sweep+k < record.Rows-2 {
			if all := sweepReflections(record, sweep+k); step*width < len(all) {
				copy(v[k:k+width], all[step*width:])
			}
		}
		copy(u, v)
		for i := range k {
			simd.Axpy(-simd.Dot(v, g.V[i*span:]), g.U[i*span:][:span], u)
		}
	}
}

// toStrips transposes each TileCols rows of x, in their own memory except for a short last strip.
func toStrips(x dense.Matrix) [][]float64 {
	strips := make([][]float64, (x.Rows+simd.TileCols-1)/simd.TileCols)
	eachStrip(x, func(s int, rows, scratch dense.Matrix) {
		if strips[s] = rows.Data; rows.Rows < simd.TileCols {
			strips[s] = make([]float64, x.Cols*simd.TileCols)
		}
		dense.Copy(scratch, rows)
		dense.Transpose(dense.Wrap(x.Cols, simd.TileCols, strips[s]).View(0, 0, x.Cols, rows.Rows), scratch)
	})
	return strips
}

func fromStrips(x dense.Matrix, strips [][]float64) {
	eachStrip(x, func(s int, rows, scratch dense.Matrix) {
		dense.Transpose(scratch, dense.Wrap(x.Cols, simd.TileCols, strips[s]).View(0, 0, x.Cols, rows.Rows))
		dense.Copy(rows, scratch)
	})
}

// eachStrip calls do with each strip's rows of x and scratch of the same shape.
func eachStrip(x dense.Matrix, do func(s int, rows, scratch dense.Matrix)) {
	height := simd.TileCols
	scratches := sync.Pool{New: func() any { return new(dense.New(height, x.Cols)) }}
	parallel.For((x.Rows+height-1)/height, func(s int) {
		scratch := scratches.Get().(*dense.Matrix)
		defer scratches.Put(scratch)
		rows := min(height, x.Rows-s*height)
		do(s, x.View(s*height, 0, rows, x.Cols), scratch.View(0, 0, rows, x.Cols))
	})
}
