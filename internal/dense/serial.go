package dense

import "github.com/krr-toolkit/krr/internal/simd"

// PairSerial is PairThen on this thread alone, for a caller that keeps the others busy. It adds beta·c, for a beta of 0 or 1.
func PairSerial(c Matrix, a, b Operand, beta float64, tile func(cols int) simd.TileFunc, then BlockFunc) {
	p := product{c: c, a: a.factor(), b: b.factor(), alpha: 1, beta: beta, tile: tile, then: then}
	p.work() // checks the shapes
	p.compute(region{0, 0, c.Rows, c.Cols})
}
