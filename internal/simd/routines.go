package simd

// routines describes a path. Its slice routines take a multiple of lanes entries.
type routines struct {
	lanes, rows int
	tiles       [3]TileFunc
	dot         func(x, y []float64) float64
	axpy        func(alpha float64, x, y []float64)
	scale       func(alpha float64, x []float64)
	// These two take multiples of four, and are nil where Go does as well.
	copyBlock, transpose func(dst *float64, dstRow int, src *float64, srcRow, rows, cols int)
}

var active = routinesFor(Active)

func plain() routines {
	return routines{
		lanes: 2, rows: 4,
		tiles: [3]TileFunc{tileGo(2), tileGo(4), tileGo(6)},
		dot:   dotGo, axpy: axpyGo, scale: scaleGo,
	}
}

// whole rounds n down to a number of full vectors.
func whole(n int) int { return n &^ (active.lanes - 1) }
