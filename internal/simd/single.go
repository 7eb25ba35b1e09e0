package simd

import "unsafe"

//go:generate go run -C gen ./single -out ../single_amd64.s -stubs ../single_amd64.go -pkg simd

// singles holds a path's routines for large fits. They are nil on a path that has none.
type singles struct {
	tile        func(k int, a, b *float32, c *float64, cRow int, add bool)
	widen       func(dst []float64, src []float32)
	narrow      func(dst []float32, src []float64)
	singleStrip stripFunc[float32]
	doubleStrip stripFunc[float64]
}

// Float is a number of either precision.
type Float interface{ float32 | float64 }

// stripFunc is BothWays for one vector on each side, and Lanes rows of so many bytes. It prefetches one such row from ahead on.
type stripFunc[T Float] = func(bytes int, t, u, tu, v, tv, ahead *T)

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

// Convert copies src to dst, which is at least as long.
func Convert[To, From Float](dst []To, src []From) {
	if same, ok := any(src).([]To); ok {
		copy(dst, same)
		return
	}
	vectors, ok := any(single.widen).(func([]To, []From))
	if !ok {
		vectors, _ = any(single.narrow).(func([]To, []From))
	}
	done := 0
	if vectors != nil {
		done = len(src) &^ (2*Lanes - 1)
		vectors(dst[:done], src[:done])
	}
	for i := done; i < len(src); i++ {
		dst[i] = To(src[i])
	}
}

// BothWays adds Tu to tu and Tᵀv to tv in one pass over T, an n × n matrix that t holds row after row.
// Each of the others holds several vectors, one after another. n is a multiple of 16.
func BothWays[T Float](n int, t, u, tu, v, tv []T) {
	t, tu, v, tv = t[:n*n], tu[:len(u)], v[:len(u)], tv[:len(u)]
	strip, ok := any(single.singleStrip).(stripFunc[T])
	if !ok {
		strip, _ = any(single.doubleStrip).(stripFunc[T])
	}
	for i := 0; i < n; i += Lanes {
		for c, next := 0, (i+Lanes)*n; c+n <= len(u); c += n { // each vector fetches a row of the next strip
			if strip != nil {
				strip(n*int(unsafe.Sizeof(t[0])), &t[i*n], &u[c], &tu[c+i], &v[c+i], &tv[c], &t[min(next+c, len(t)-n)])
			} else {
				stripGo(t[i*n:], u[c:][:n], tu[c+i:], v[c+i:], tv[c:])
			}
		}
	}
}

// stripGo takes two rows, the Lanes of every path that has no routine of its own.
func stripGo[T Float](t, u, tu, v, tv []T) {
	upper, lower, tv := t[:len(u)], t[len(u):][:len(u)], tv[:len(u)]
	var first, second float64
	for j, along := range u {
		first, second = first+float64(upper[j]*along), second+float64(lower[j]*along)
		tv[j] += upper[j]*v[0] + lower[j]*v[1]
	}
	tu[0], tu[1] = tu[0]+T(first), tu[1]+T(second)
}
