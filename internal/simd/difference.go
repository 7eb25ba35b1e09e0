package simd

import "math"

//go:generate go run -C gen ./difference -out ../difference_amd64.s -stubs ../difference_amd64.go -pkg simd

// AbsoluteTile is Tile with |a − b| in place of ab, for alpha = 1 and beta = 0 or 1.
func AbsoluteTile(cols int) TileFunc { return elementary.absolute[(cols-1)/Lanes] }

// SquaredTile is AbsoluteTile with (a − b)².
func SquaredTile(cols int) TileFunc { return elementary.squared[(cols-1)/Lanes] }

// differenceTilesGo returns tiles of the active shapes, four rows of one column at a time.
func differenceTilesGo(squared bool) (tiles [3]TileFunc) {
	for vectors := range tiles {
		tiles[vectors] = func(k int, a *float64, aRow, aStep, _ int, b *float64, bStep int, c *float64, cRow int, _, beta float64) {
			for i := 0; i < TileRows; i += 4 {
				for j := range (vectors + 1) * Lanes {
					for down, sum := range differencesGo(squared, k, at(a, i*aRow), aRow, aStep, at(b, j), bStep) {
						out := at(c, (i+down)*cRow+j)
						if beta != 0 {
							sum += *out
						}
						*out = sum
					}
				}
			}
		}
	}
	return tiles
}

func differencesGo(squared bool, k int, a *float64, aRow, aStep int, b *float64, bStep int) [4]float64 {
	var s0, s1, s2, s3 float64
	for p := range k {
		column, other := at(a, p*aStep), *at(b, p*bStep)
		d0, d1, d2, d3 := *column-other, *at(column, aRow)-other, *at(column, 2*aRow)-other, *at(column, 3*aRow)-other
		if squared {
			s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
		} else {
			s0, s1, s2, s3 = s0+math.Abs(d0), s1+math.Abs(d1), s2+math.Abs(d2), s3+math.Abs(d3)
		}
	}
	return [4]float64{s0, s1, s2, s3}
}
