package simd

import (
	"math"
	"slices"
	"unsafe"
)

//go:generate go run -C gen ./single -out ../single_amd64.s -stubs ../single_amd64.go -pkg simd

// singles holds a path's routines for large fits. They are nil on a path that has none.
type singles struct {
	tile        func(k int, a, b *float32, c *float64, cRow int, add bool)
	widen       func(dst []float64, src []float32)
	narrow      func(dst []float32, src []float64)
	extremes    func(x []float64) (least, most float64)
	quantise    func(dst []uint16, src []float64, least, scale float64)
	restore     func(dst []float32, src []uint16, least, step float32)
	singleStrip stripFunc[float32]
	doubleStrip stripFunc[float64]
}

// Float is a number of either precision.
type Float interface{ float32 | float64 }

// stripFunc is BothWays for one vector on each side, and rows of so many bytes.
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

// Quantise rounds src to the nearest of 65,536 evenly spaced values that span it: srcᵢ ≈ least + step·dstᵢ.
// Its length is a positive multiple of 16.
func Quantise(dst []uint16, src []float64) (least, step float64) {
	span := func(least, most float64) (float64, float64) { return least, max((most-least)/math.MaxUint16, 1e-300) }
	if dst = dst[:len(src)]; single.quantise != nil {
		least, step = span(single.extremes(src))
		single.quantise(dst, src, least, 1/step)
		return least, step
	}
	least, step = span(slices.Min(src), slices.Max(src))
	for i, v := range src {
		dst[i] = uint16((v-least)/step + 0.5)
	}
	return least, step
}

// Restore undoes Quantise, in single precision.
func Restore(dst []float32, src []uint16, least, step float64) {
	if dst = dst[:len(src)]; single.restore != nil {
		single.restore(dst, src, float32(least), float32(step))
		return
	}
	for i, v := range src {
		dst[i] = float32(least) + float32(step)*float32(v)
	}
}

// BothWays adds Su to su and Sᵀv to sv in one pass over S, a strip of Lanes rows of n entries, which is a multiple of 16.
// Each of the four holds several vectors, n entries apart. Meanwhile it may prefetch a row's worth of ahead for each.
func BothWays[T Float](n int, s, u, su, v, sv, ahead []T) {
	s, su, v, sv = s[:Lanes*n], su[:len(u)-n+Lanes], v[:len(u)-n+Lanes], sv[:len(u)]
	strip, ok := any(single.singleStrip).(stripFunc[T])
	if !ok {
		strip, _ = any(single.doubleStrip).(stripFunc[T])
	}
	for c := 0; c+n <= len(u); c += n {
		if strip != nil {
			strip(n*int(unsafe.Sizeof(s[0])), &s[0], &u[c], &su[c], &v[c], &sv[c], &ahead[min(c, len(ahead)-1)])
		} else {
			stripGo(s, u[c:][:n], su[c:], v[c:], sv[c:])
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
