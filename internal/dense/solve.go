package dense

import (
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// SolveLower sets b = L⁻¹b, where L is the lower triangle of l.
func SolveLower(l, b Matrix) { system{l: l, b: b}.solve() }

// SolveLowerT sets b = L⁻ᵀb, where L is the lower triangle of l.
func SolveLowerT(l, b Matrix) { system{l: l, b: b, upper: true}.solve() }

// SolveRows sets each row x of b to L⁻¹x, that is b = bL⁻ᵀ, where L is the lower triangle of l.
func SolveRows(l, b Matrix) { system{l: l, b: b, inRows: true}.solve() }

// SolveRowsT sets each row x of b to L⁻ᵀx, that is b = bL⁻¹, where L is the lower triangle of l.
func SolveRowsT(l, b Matrix) { system{l: l, b: b, upper: true, inRows: true}.solve() }

// system is Lx = b, or Lᵀx = b if upper, for each column of b, or each row if inRows.
type system struct {
	l, b          Matrix
	upper, inRows bool
}

// solve halves the system until the tiles can take it.
func (s system) solve() {
	n := s.l.Rows
	if s.b.Empty() {
		return
	}
	if n < simd.TileRows || n <= blockDepth && n%simd.TileRows == 0 {
		s.solveSmall()
		return
	}
	h := n - n%simd.TileRows
	if n > blockDepth {
		h = roundUp(n/2, 8)
	}
	first, second, link := s.part(0, h), s.part(h, n-h), s.l.View(h, 0, n-h, h).factor()
	if s.upper {
		first, second, link = second, first, link.transposed()
	}
	first.solve()
	if s.inRows {
		Mul(second.b, -1, first.b, link.transposed(), 1)
	} else {
		Mul(second.b, -1, link, first.b, 1)
	}
	second.solve()
}

// part returns the system of n unknowns from the given one.
func (s system) part(from, n int) system {
	s.l = s.l.View(from, from, n, n)
	if s.inRows {
		s.b = s.b.View(0, from, s.b.Rows, n)
	} else {
		s.b = s.b.View(from, 0, n, s.b.Cols)
	}
	return s
}

// solveSmall copies the right-hand sides out, a tile's width at a time, and solves them in cache.
func (s system) solveSmall() {
	n, width, sides := s.l.Rows, simd.TileCols, s.b.Cols
	if s.inRows {
		sides = s.b.Rows
	}
	batch := width * ceilDiv(threadWork, width*n*(n+64))
	parallel.For(ceilDiv(sides, batch), func(i int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		x := w.a[:n*width]
		for from := i * batch; from < min(sides, (i+1)*batch); from += width {
			count := min(width, sides-from)
			if count < width {
				clear(x)
			}
			if s.inRows {
				rows := s.b.Data[from*s.b.Stride:]
				simd.Transpose(x, width, rows, s.b.Stride, count, n)
				s.substitute(x, count)
				simd.Transpose(rows, s.b.Stride, x, width, n, count)
			} else {
				simd.CopyBlock(x, width, s.b.Data[from:], s.b.Stride, n, count)
				s.substitute(x, count)
				simd.CopyBlock(s.b.Data[from:], s.b.Stride, x, width, n, count)
			}
		}
	})
}

// substitute solves for the first count columns of the packed x. An upper
// system is a lower one read from its last row and column backwards.
func (s system) substitute(x []float64, count int) {
	n, width, height := s.l.Rows, simd.TileCols, simd.TileRows
	l, corner, down, across := s.l.Data, 0, s.l.Stride, 1
	if s.upper {
		corner, down, across = (n-1)*(s.l.Stride+1), -1, -s.l.Stride
		ReverseRows(Wrap(n, width, x))
		defer ReverseRows(Wrap(n, width, x))
	}
	if n < height {
		for i := range n {
			row := x[i*width:][:count]
			for j := range i {
				simd.Axpy(-l[corner+i*down+j*across], x[j*width:][:count], row)
			}
			for j := range row {
				row[j] /= l[corner+i*(down+across)]
			}
		}
		return
	}
	tile := simd.Tile(count)
	for i := 0; i < n; i += height {
		if i > 0 {
			tile(i, &l[corner+i*down], down, across, height*down, &x[0], width, &x[i*width], width, -1, 1)
		}
		simd.Substitute(&l[corner+i*(down+across)], down, across, x[i*width:])
	}
}

// ReverseRows turns upside down a matrix that is at most a tile wide.
func ReverseRows(m Matrix) {
	var held [24]float64
	for i := range m.Rows / 2 {
		top, bottom := m.Row(i), m.Row(m.Rows-1-i)
		copy(held[:], top)
		copy(top, bottom)
		copy(bottom, held[:])
	}
}
