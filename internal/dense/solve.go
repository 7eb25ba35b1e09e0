package dense

import "github.com/krr-toolkit/krr/internal/simd"

// SolveLower sets b = L⁻¹b, where L is the lower triangle of l.
func SolveLower(l, b Matrix) {
	n := l.Rows
	if n <= 8 {
		for i := range n {
			for j := range i {
				simd.Axpy(-l.At(i, j), b.Row(j), b.Row(i))
			}
			simd.Scale(1/l.At(i, i), b.Row(i))
		}
		return
	}
	h := roundUp(n/2, 8)
	top, bottom := b.View(0, 0, h, b.Cols), b.View(h, 0, n-h, b.Cols)
	SolveLower(l.View(0, 0, h, h), top)
	Mul(bottom, -1, l.View(h, 0, n-h, h), top, 1)
	SolveLower(l.View(h, h, n-h, n-h), bottom)
}

// SolveLowerT sets b = L⁻ᵀb, where L is the lower triangle of l.
func SolveLowerT(l, b Matrix) {
	n := l.Rows
	if n <= 8 {
		for i := n - 1; i >= 0; i-- {
			for j := i + 1; j < n; j++ {
				simd.Axpy(-l.At(j, i), b.Row(j), b.Row(i))
			}
			simd.Scale(1/l.At(i, i), b.Row(i))
		}
		return
	}
	h := roundUp(n/2, 8)
	top, bottom := b.View(0, 0, h, b.Cols), b.View(h, 0, n-h, b.Cols)
	SolveLowerT(l.View(h, h, n-h, n-h), bottom)
	Mul(top, -1, l.View(h, 0, n-h, h).T(), bottom, 1)
	SolveLowerT(l.View(0, 0, h, h), top)
}

// SolveRows sets each row x of b to L⁻¹x, that is b = bL⁻ᵀ, where L is the lower triangle of l.
func SolveRows(l, b Matrix) {
	t := b.Transposed()
	SolveLower(l, t)
	Transpose(b, t)
}
