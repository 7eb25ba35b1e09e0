package dense

import (
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

var sparePacked Spare

// MulSymmetric sets c = Sb, where S is the symmetric matrix that has a's lower
// triangle. It is meant for a narrow b.
func MulSymmetric(c, a, b Matrix) {
	n, height := a.Rows, 96
	if n < 32*height { // enough pieces for many threads
		height = 48
	}
	room, release := sparePacked.Borrow(1, n*roundUp(b.Cols, simd.TileCols))
	defer release()
	parallel.For(ceilDiv(b.Cols, simd.TileCols), func(tile int) {
		col := tile * simd.TileCols
		pack(room.Data[col*n:], b.View(0, col, n, min(simd.TileCols, b.Cols-col)).factor(), simd.TileCols)
	})
	packed := panels{room.Data, simd.TileCols, n}
	parallel.For(ceilDiv(n, height), func(block int) {
		start := block * height
		rows := min(height, n-start)
		end := start + rows
		add := func(part factor, from int, beta float64) {
			p := product{c: c.View(start, 0, rows, c.Cols), a: part, b: b.View(from, 0, part.cols, b.Cols).factor(), alpha: 1, beta: beta, tile: simd.Tile}
			if part.cols > 0 {
				p.packed = packed.from(from, 0)
				p.compute(region{0, 0, rows, c.Cols})
			}
		}
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		diagonal := Wrap(rows, rows, w.b[:])
		Copy(diagonal, a.View(start, start, rows, rows))
		MirrorLower(diagonal)
		add(diagonal.factor(), start, 0)
		add(a.View(start, 0, rows, start).factor(), 0, 1)
		add(a.View(end, start, n-end, rows).factor().transposed(), end, 1)
	})
}
