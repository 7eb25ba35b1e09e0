package simd

//go:generate go run -C gen ./reflect -out ../reflect_amd64.s -stubs ../reflect_amd64.go -pkg simd

const (
	// Span is the length of the short reflections, and so the eigensolver's bandwidth.
	Span = 48
	// GroupSpan has room for TileRows reflections that each start one entry later.
	GroupSpan = Span + 8
)

// Short is a vector of Span entries.
type Short = [Span]float64

// In the next three routines, row i of a is the Span entries from a[i·aRow].

// CombineRows sets dst = Σ xᵢ·(row i of a).
func CombineRows(dst, x *Short, a []float64, aRow int) {
	if active.combineRows != nil {
		active.combineRows(&dst[0], &x[0], firstOf(a, aRow, Span), aRow, Span)
		return
	}
	clear(dst[:])
	for i, factor := range x {
		active.axpy(factor, a[i*aRow:][:Span], dst[:])
	}
}

// DotRows sets each dstᵢ = x·(row i of a). dst is not empty.
func DotRows(dst []float64, x *Short, a []float64, aRow int) {
	if active.dotRows != nil {
		active.dotRows(&dst[0], &x[0], firstOf(a, aRow, len(dst)), aRow, len(dst))
		return
	}
	for i := range dst {
		dst[i] = active.dot(x[:], a[i*aRow:][:Span])
	}
}

// RankTwo subtracts xᵢu + yᵢv from row i of a, for each entry of x, which is not empty.
func RankTwo(a []float64, aRow int, x []float64, u *Short, y []float64, v *Short) {
	if active.rankTwo != nil {
		active.rankTwo(firstOf(a, aRow, len(x)), aRow, len(x), &x[0], &u[0], &y[:len(x)][0], &v[0])
		return
	}
	for i := range x {
		row := a[i*aRow:][:Span]
		active.axpy(-x[i], u[:], row)
		active.axpy(-y[i], v[:], row)
	}
}

func firstOf(a []float64, aRow, rows int) *float64 {
	_ = a[(rows-1)*aRow+Span-1]
	return &a[0]
}

// Group is the orthogonal matrix I − UᵀV, a product of TileRows short
// reflections. U and V have that many rows of GroupSpan entries. Row k of each
// is zero from entry Span+k on, and that of V is zero before entry k too.
type Group struct{ U, V [8 * GroupSpan]float64 }

// Reflect applies g to the first rows of x, which is packed in rows of TileCols
// entries. It may end early where g is the identity. scratch holds one tile.
func (g *Group) Reflect(x, scratch []float64) {
	if active.reflect != nil && len(x)/TileCols >= Span+TileRows-1 {
		active.reflect(&x[0], &g.U[0], &g.V[0])
		return
	}
	reflectByTiles(x, scratch, &g.U, &g.V)
}

// Undo is Reflect with the inverse of g, I − VᵀU.
func (g *Group) Undo(x, scratch []float64) { reflectByTiles(x, scratch, &g.V, &g.U) }

func reflectByTiles(x, scratch []float64, u, v *[8 * GroupSpan]float64) {
	rows := min(len(x)/TileCols, Span+TileRows) // whole tiles, where there is room
	tile, w := Tile(TileCols), scratch[:TileRows*TileCols]
	tile(rows, &v[0], GroupSpan, 1, 0, &x[0], TileCols, &w[0], TileCols, 1, 0)
	i := 0
	for ; i+TileRows <= rows; i += TileRows {
		tile(TileRows, &u[i], 1, GroupSpan, 0, &w[0], TileCols, &x[i*TileCols], TileCols, -1, 1)
	}
	for ; i < rows; i++ {
		for j := range TileRows {
			active.axpy(-u[j*GroupSpan+i], w[j*TileCols:][:TileCols], x[i*TileCols:])
		}
	}
}
