//go:build !purego

package simd

func supported() []Path { return []Path{Go, NEON} }

func routinesFor(p Path) routines {
	r := plain()
	if p == NEON {
		r.lanes, r.rows = 2, 8
		r.tiles = [3]TileFunc{tile1NEON, tile2NEON, tile3NEON}
		r.dot, r.axpy = dotNEON, axpyNEON
	}
	return r
}

//go:noescape
func tile1NEON(k int, a *float64, aRow, aStep, aNext int, b *float64, bStep int, c *float64, cRow int, alpha, beta float64)

//go:noescape
func tile2NEON(k int, a *float64, aRow, aStep, aNext int, b *float64, bStep int, c *float64, cRow int, alpha, beta float64)

//go:noescape
func tile3NEON(k int, a *float64, aRow, aStep, aNext int, b *float64, bStep int, c *float64, cRow int, alpha, beta float64)

//go:noescape
func dotNEON(x, y []float64) float64

//go:noescape
func axpyNEON(alpha float64, x, y []float64)
