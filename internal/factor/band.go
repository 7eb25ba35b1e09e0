package factor

import (
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// width is the number of diagonals on each side of the band's main one.
const width = simd.Span

// band is a symmetric band matrix. Each row has room for width entries left of
// the diagonal and twice that on the right, and rows of zeros follow the last.
type band struct {
	n    int
	data []float64
}

// bandStride is the distance from entry (i, j) to entry (i+1, j).
const bandStride = 3 * width

func newBand(n int) band { return band{n, dense.New(n+width+2, bandStride+1).Data} }

func (b band) clone() band {
	return band{b.n, dense.Wrap(b.n+width+2, bandStride+1, b.data).Clone().Data}
}

// from returns the entries from (i, j) on.
func (b band) from(i, j int) []float64 { return b.data[width+i*bandStride+j:] }

func (b band) set(i, j int, v float64) { b.from(i, j)[0], b.from(j, i)[0] = v, v }

// reduceToBand returns B = QᵀAQ for the A in a's lower triangle, and sets
// carried = carried·Q. It leaves Q above the diagonal, as one reflection a row
// that starts width entries right of it (Bischof, Lang and Sun 2000).
func reduceToBand(a, carried dense.Matrix, report reporter) (band, error) {
	n := a.Rows
	r := reducer{a: a, carried: carried, band: newBand(n)}
	if n > width {
		room, release := spareReductions.Borrow(6*n+width+carried.Rows, width)
		defer release()
		cut := func(rows, cols int) (m dense.Matrix) {
			m, room.Data = dense.Wrap(rows, cols, room.Data), room.Data[rows*cols:]
			return m
		}
		r.u, r.tall, r.x, r.vwv = cut(width, n), cut(n, width), cut(n, width), cut(n, 3*width)
		r.small, r.carriedSmall = cut(width, width), cut(carried.Rows, width)
	}
	r.factorPanel(0)
	for from := width; from < n; from += width {
		r.update(from)
		if err := report(1 - cube(max(0, n-from-width), n)); err != nil {
			return band{}, err
		}
	}
	return r.band, nil
}

var spareReductions dense.Spare

type reducer struct {
	a, carried dense.Matrix
	band       band

	u, tall, x, vwv, small, carriedSmall dense.Matrix // scratch
}

// factorPanel finishes the band's rows from the given one, by a QR
// factorisation of the columns below their diagonal block. It leaves the U of
// their reflections in tall, and its transpose in u.
func (r *reducer) factorPanel(from int) {
	n := r.a.Rows
	end := min(from+width, n)
	for i := from; i < end; i++ {
		for j := from; j <= i; j++ {
			r.band.set(i, j, r.a.At(i, j))
		}
	}
	if end == n {
		return
	}
	panel := r.a.View(from, end, width, n-end)
	dense.Transpose(panel, r.a.View(end, from, n-end, width))
	diagonal := triangulate(panel)
	for i := range width {
		row := panel.Row(i)
		for j := range min(i, len(row)) {
			r.band.set(from+i, end+j, row[j])
			row[j] = 0
		}
		if i < len(row) {
			r.band.set(from+i, end+i, diagonal[i])
		}
	}
	u := r.u.View(0, 0, width, n-end)
	accumulate(u, panel, r.small)
	dense.Transpose(r.tall.View(0, 0, n-end, width), u)
}

// triangulate reflects the panel's rows to a lower triangle, whose diagonal it
// returns, and leaves each reflection in its row from the diagonal on. A row takes
// the reflections above it as soon as they are made, so groups of rows follow
// each other on any threads that the trailing update leaves free.
func triangulate(panel dense.Matrix) (diagonal simd.Short) {
	const group, colsForAThread = 4, 256
	_ = parallel.Pipeline(width/group, panel.Cols/colsForAThread, func(piece int, stage parallel.Stage) error {
		first, end := piece*group, (piece+1)*group
		for j := range min(end, panel.Cols) {
			v := panel.Row(j)[j:]
			if j < first {
				stage.Await(j + 1)
			} else {
				diagonal[j] = householder(v)
			}
			stage.Reach(j + 1)
			for i := max(first, j+1); i < end; i++ {
				row := panel.Row(i)[j:]
				simd.Axpy(-simd.Dot(v, row), v, row)
			}
		}
		return nil
	})
	return diagonal
}

// update applies the last panel's reflections, I − UVᵀ, to both sides of the
// trailing matrix A, and factors the next panel while the rest of that goes on:
//
//	A ← A − VWᵀ − WVᵀ,  W = X − ½VUᵀX,  X = AU.
func (r *reducer) update(from int) {
	m := r.a.Rows - from
	a, v := r.a.View(from, from, m, m), r.a.View(from-width, from, width, m)
	u, tall, x := r.u.View(0, 0, width, m), r.tall.View(0, 0, m, width), r.x.View(0, 0, m, width)
	dense.MulSymmetric(x, a, tall)
	dense.Mul(r.small, 1, u, x, 0)

	const batch = 4 * width
	next := min(width, m)
	left, right := r.vwv.View(0, 0, m, 2*width), r.vwv.View(0, width, m, 2*width)
	parallel.For((m+batch-1)/batch, func(b int) {
		i, rows := b*batch, min(batch, m-b*batch)
		part := func(k int) dense.Matrix { return r.vwv.View(i, k*width, rows, width) }
		dense.Transpose(part(0), v.View(0, i, width, rows))
		dense.Copy(part(1), x.View(i, 0, rows, width))
		dense.Mul(part(1), -0.5, part(0), r.small, 1)
		dense.Copy(part(2), part(0))
	})
	dense.MulLower(a.View(0, 0, m, next), -1, left, right.View(0, 0, next, 2*width).T(), 1)
	parallel.Do(
		func() {
			reflectRows(r.carried.View(0, from, r.carried.Rows, m), u, v, r.carriedSmall)
			r.factorPanel(from)
		},
		func() {
			rest := m - next
			dense.MulLower(a.View(next, next, rest, rest), -1, left.View(next, 0, rest, 2*width), right.View(next, 0, rest, 2*width).T(), 1)
		},
	)
}
