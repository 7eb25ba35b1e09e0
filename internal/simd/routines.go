package simd

// routines describes a path. Its slice routines take a multiple of lanes entries.
type routines struct {
	lanes, rows int
	tiles       [3]TileFunc
	dot         func(x, y []float64) float64
	axpy        func(alpha float64, x, y []float64)
	scale       func(alpha float64, x []float64)

	addSquaredGaps func(sums, x, y []float64)
	overtake       func(best, leaders, x []float64, label float64)

	poleSums   func(poles, weights []float64, origin, offset float64) (sum, slope float64)
	poleTerms  func(dst, poles, weights []float64, origin, offset, scale float64)
	rootRatios func(origins, offsets, poles []float64, x float64) float64
	shares     func(values, weights []float64, scale, shift float64) (d, h, dd, dh, hh float64)

	// The rest are nil on a path that builds them from those above.
	copyBlock, transpose func(dst *float64, dstRow int, src *float64, srcRow, rows, cols int) // multiples of four

	pairedTiles [3]TileFunc
	prefetch    func(x []float64)
	substitute  func(l *float64, lRow, lStep int, x *float64)
	combineRows func(dst, x, a *float64, aRow, rows int)
	dotRows     func(dst, x, a *float64, aRow, rows int)
	rankTwo     func(a *float64, aRow, rows int, x, u, y, v *float64)
	reflect     func(x, u, v *float64)
}

var active = routinesFor(Active)

func plain() routines {
	return routines{
		lanes: 2, rows: 4,
		tiles: [3]TileFunc{tileGo(2), tileGo(4), tileGo(6)},
		dot:   dotGo, axpy: axpyGo, scale: scaleGo, addSquaredGaps: addSquaredGapsGo, overtake: overtakeGo,
		poleSums: poleSumsGo, poleTerms: poleTermsGo, rootRatios: rootRatiosGo, shares: sharesGo,
	}
}

// whole rounds n down to a number of full vectors.
func whole(n int) int { return n &^ (active.lanes - 1) }
