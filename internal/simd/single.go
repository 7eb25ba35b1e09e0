package simd

//go:generate go run -C gen ./single -out ../single_amd64.s -stubs ../single_amd64.go -pkg simd

// singles holds a path's routines for large fits. They are nil on a path that has none.
type singles struct {
	tile     func(k int, a, b *float32, c *float64, cRow int, add bool)
	widen    func(dst []float64, src []float32)
	narrow   func(dst []float32, src []float64)
	bothWays func(n int, t, u, tu, v, tv *float64, ahead *byte)
}

var single = singlesFor(Active)

// PanelWidth is the number of points in a panel, which holds their first features, then their second, and so on.
const PanelWidth = 48

// HasPanels reports whether this path has MulPanels. Elsewhere single precision is no quicker than double.
func HasPanels() bool { return single.tile != nil }

// MulPanels sets c[i·cRow + j] to the product of point i of the panel a with point j of the panel b, or adds that to it.
// Each product is summed in single precision, in the order of the features.
func MulPanels(c []float64, cRow int, a, b []float32, add bool) {
	_, _ = c[(PanelWidth-1)*(cRow+1)], b[len(a)-1]
	for j := 0; j < PanelWidth; j += 2 * TileCols {
		for i := 0; i < PanelWidth; i += TileRows {
			single.tile(len(a)/PanelWidth, &a[i], &b[j], &c[i*cRow+j], cRow, add)
		}
	}
}

// Widen copies src to dst, which is at least as long.
func Widen(dst []float64, src []float32) { convert(dst, src, single.widen) }

// Narrow rounds src into dst, which is at least as long.
func Narrow(dst []float32, src []float64) { convert(dst, src, single.narrow) }

func convert[To, From float32 | float64](dst []To, src []From, vectors func([]To, []From)) {
	done := 0
	if vectors != nil {
		done = len(src) &^ (2*Lanes - 1)
		vectors(dst[:done], src[:done])
	}
	for i := done; i < len(src); i++ {
		dst[i] = To(src[i])
	}
}

// BothWays adds Tu to tu and Tᵀv to tv, for the matrix T of Lanes rows that t holds row after row.
// Its rows are as long as u, a multiple of Lanes. Meanwhile it may prefetch 8·len(u) bytes from ahead on.
func BothWays(t, u, tu, v, tv []float64, ahead *byte) {
	n := len(u)
	t, tu, v, tv = t[:Lanes*n], tu[:Lanes], v[:Lanes], tv[:n]
	if single.bothWays != nil {
		single.bothWays(n, &t[0], &u[0], &tu[0], &v[0], &tv[0], ahead)
		return
	}
	for i := range tu {
		Axpy(v[i], t[i*n:][:n], tv)
		tu[i] += Dot(u, t[i*n:])
	}
}
