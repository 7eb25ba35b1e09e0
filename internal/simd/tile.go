package simd

import "unsafe"

//go:generate go run -C gen ./tile -out ../tile_amd64.s -stubs ../tile_amd64.go -pkg simd

// The shape of the widest tile: TileRows rows of three vectors of Lanes doubles.
var (
	Lanes    = active.lanes
	TileRows = active.rows
	TileCols = 3 * active.lanes
)

// TileFunc sets one tile of a product, for k ≥ 1:
//
//	c[i·cRow + j] = alpha Σₚ a[i·aRow + p·aStep] b[p·bStep + j] + beta c[i·cRow + j]
//
// It sums in order of p, does not read c when beta is 0, and checks no bounds.
// Meanwhile it may prefetch the same part of a, aNext entries further on.
type TileFunc = func(k int, a *float64, aRow, aStep, aNext int, b *float64, bStep int, c *float64, cRow int, alpha, beta float64)

// Tile returns the narrowest tile that covers 1 to TileCols columns. It is a
// whole number of vectors wide.
func Tile(cols int) TileFunc { return active.tiles[(cols-1)/active.lanes] }

// PairedTile is Tile in single precision, or nil on a path where that is no quicker. Each entry
// of b and of c holds the singles of two neighbouring columns, and each of a holds one single, first.
func PairedTile(cols int) TileFunc { return active.pairedTiles[(cols-1)/active.lanes] }

// Substitute sets x = L⁻¹x for one packed tile x, where L is lower triangular
// with entries l[i·lRow + j·lStep]. It checks no bounds on l.
func Substitute(l *float64, lRow, lStep int, x []float64) {
	if active.substitute != nil {
		active.substitute(l, lRow, lStep, &x[:TileRows*TileCols][0])
		return
	}
	for i := range TileRows {
		row := x[i*TileCols:][:TileCols]
		for j := range i {
			axpyGo(-*at(l, i*lRow+j*lStep), x[j*TileCols:][:TileCols], row)
		}
		for j := range row {
			row[j] /= *at(l, i*(lRow+lStep))
		}
	}
}

func tileGo(cols int) TileFunc {
	return func(k int, a *float64, aRow, aStep, _ int, b *float64, bStep int, c *float64, cRow int, alpha, beta float64) {
		for j := 0; j < cols; j += 2 {
			for i, sum := range sumsGo(k, a, aRow, aStep, at(b, j), bStep) {
				out := at(c, i/2*cRow+j+i%2)
				if beta == 0 {
					*out = alpha * sum
				} else {
					*out = alpha*sum + beta**out
				}
			}
		}
	}
}

// sumsGo multiplies four rows by two columns, which is what the registers hold.
func sumsGo(k int, a *float64, aRow, aStep int, b *float64, bStep int) [8]float64 {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for i, j := 0, 0; k > 0; i, j, k = i+aStep, j+bStep, k-1 {
		column, left, right := at(a, i), *at(b, j), *at(b, j+1)
		x := *column
		s0, s1 = s0+x*left, s1+x*right
		x = *at(column, aRow)
		s2, s3 = s2+x*left, s3+x*right
		x = *at(column, 2*aRow)
		s4, s5 = s4+x*left, s5+x*right
		x = *at(column, 3*aRow)
		s6, s7 = s6+x*left, s7+x*right
	}
	return [8]float64{s0, s1, s2, s3, s4, s5, s6, s7}
}

func at(p *float64, i int) *float64 { return (*float64)(unsafe.Add(unsafe.Pointer(p), 8*i)) }
