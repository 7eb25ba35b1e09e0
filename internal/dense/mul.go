package dense

import (
	"context"
	"runtime"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// Operand is a factor of a product: a Matrix m, or m.T().
type Operand interface{ factor() factor }

// factor is a matrix whose entry (i, j) is data[i*down+j*across]. One of the two steps is 1.
type factor struct {
	data                     []float64
	rows, cols, down, across int
}

func (f factor) factor() factor { return f }
func (m Matrix) factor() factor { return factor{m.Data, m.Rows, m.Cols, m.Stride, 1} }

// T returns the transpose of m for use in a product. It copies nothing.
func (m Matrix) T() Operand { return m.factor().transposed() }

func (f factor) transposed() factor { return factor{f.data, f.cols, f.rows, f.across, f.down} }

func (f factor) view(i, j, rows, cols int) factor {
	return factor{f.data[i*f.down+j*f.across:], rows, cols, f.down, f.across}
}

// Mul sets c = alpha·ab + beta·c. It does not read c when beta is 0, and c
// shares no entry with a or b. An entry's rounding depends on its row of a and
// its column of b alone: not on its position, the shape or the thread count.
func Mul(c Matrix, alpha float64, a, b Operand, beta float64) {
	product{c: c, a: a.factor(), b: b.factor(), alpha: alpha, beta: beta, tile: simd.Tile}.run()
}

// MulLower is Mul for the entries of c on and below the diagonal. It leaves the others alone.
func MulLower(c Matrix, alpha float64, a, b Operand, beta float64) {
	product{c: c, a: a.factor(), b: b.factor(), alpha: alpha, beta: beta, tile: simd.Tile, lower: true}.run()
}

// MulPaired is Mul in single precision, on the entries of simd.PairedTile.
func MulPaired(c Matrix, alpha float64, a, b Operand, beta float64) {
	product{c: c, a: a.factor(), b: b.factor(), alpha: alpha, beta: beta, tile: simd.PairedTile}.run()
}

// MulWithSquares sets c = ab and d = alpha·e(b∘b), with each entry of b squared, in one pass over b.
// c has some rows, and d may have none.
func MulWithSquares(c, a, d Matrix, alpha float64, e, b Matrix) {
	p := product{c: c, a: a.factor(), b: b.factor(), alpha: 1, tile: simd.Tile}
	if d.Rows > 0 {
		p.squares = &product{c: d, a: e.factor(), b: p.b, alpha: alpha, tile: simd.Tile}
		p.squares.work() // checks the shapes
	}
	p.run()
}

// MulTaken sets c = a·b.Take(rows, nil) + beta·c. It forms no such matrix.
func MulTaken(c, a, b Matrix, rows []int, beta float64) {
	b.Rows = len(rows)
	product{c: c, a: a.factor(), b: b.factor(), alpha: 1, beta: beta, tile: simd.Tile, taken: rows}.run()
}

// BlockFunc receives a finished block of a product: the view of c whose first
// entry is (row, col). It is called from many goroutines at once.
type BlockFunc func(block Matrix, row, col int)

// MulThen sets c = ab and hands each entry to then, once, in a block that is
// still in cache, unless then is nil. It stops when ctx is cancelled.
func MulThen(ctx context.Context, c Matrix, a, b Operand, then BlockFunc) error {
	return PairThen(ctx, c, a, b, false, simd.Tile, then)
}

// PairThen is MulThen with tiles that may sum another function of each pair of
// entries. They have the shapes of simd.Tile. If lower, it computes only the entries on and
// below the diagonal; a block that meets it also holds some above it, as they were before.
func PairThen(ctx context.Context, c Matrix, a, b Operand, lower bool, tile func(cols int) simd.TileFunc, then BlockFunc) error {
	return product{c: c, a: a.factor(), b: b.factor(), alpha: 1, lower: lower, tile: tile, then: then}.try(ctx)
}

type product struct {
	c           Matrix
	a, b        factor
	alpha, beta float64
	lower       bool
	squares     *product // with b's entries squared, unless nil
	taken       []int    // b's rows, unless nil
	packed      panels   // all of b, unless empty
	then        BlockFunc
	tile        func(cols int) simd.TileFunc
}

// region is the part of c that one thread computes from start to finish.
type region struct{ row, col, rows, cols int }

// threadWork is the number of multiplications that repays waking a thread.
const threadWork = 1 << 19

func (p product) run() {
	if p.work() < 2*threadWork {
		p.compute(region{0, 0, p.c.Rows, p.c.Cols})
		return
	}
	regions, shared := p.regions(), p
	parallel.For(len(regions), func(i int) { shared.compute(regions[i]) })
}

func (p product) try(ctx context.Context) error {
	regions := p.regions()
	return parallel.Try(ctx, len(regions), func(i int) error {
		p.compute(regions[i])
		return nil
	})
}

// work checks the shapes and estimates the cost, in multiplications.
func (p *product) work() int {
	if p.a.rows != p.c.Rows || p.b.cols != p.c.Cols || p.a.cols != p.b.rows {
		panic("dense: shapes do not match")
	}
	return roundUp(p.c.Rows, 16) * roundUp(p.c.Cols, 16) * (p.a.cols + 16)
}

// regions cuts c into enough pieces to keep every thread busy. Tall pieces are
// best, as each packs its own copy of b.
func (p *product) regions() []region {
	threads := runtime.GOMAXPROCS(0)
	wanted := max(1, min(p.work()/threadWork, 4*threads))
	if p.c.Empty() {
		return nil
	}
	if p.beta == 0 && p.a.cols <= shallow && p.c.Rows >= 2*threads*bandRows && p.c.Cols > 4*blockCols {
		return p.bands()
	}
	across := ceilDiv(p.c.Cols, blockCols)
	down := max(ceilDiv(p.c.Rows, blockRows), min(ceilDiv(wanted, across), p.c.Rows/256))
	if across*down < wanted {
		down = max(down, min(ceilDiv(min(wanted, threads), across), p.c.Rows/16))
		across = min(roundUp(across*down, min(wanted, threads))/down, ceilDiv(p.c.Cols, simd.TileCols))
	}
	rows := roundUp(ceilDiv(p.c.Rows, down), simd.TileRows)
	cols := roundUp(ceilDiv(p.c.Cols, across), simd.TileCols)
	regions := make([]region, 0, across*down)
	for col := 0; col < p.c.Cols; col += cols {
		first := 0
		if p.lower {
			first = col
		}
		for row := first; row < p.c.Rows; row += rows {
			regions = append(regions, region{row, col, min(rows, p.c.Rows-row), min(cols, p.c.Cols-col)})
		}
	}
	return regions
}

// A product as shallow as this takes longer to store than to compute.
const shallow, bandRows = 64, 192

// bands cuts c into whole rows, longest first. A thread then fills each new page while it is still in cache from being cleared.
func (p *product) bands() (regions []region) {
	for row := (p.c.Rows - 1) / bandRows * bandRows; row >= 0; row -= bandRows {
		band := region{row, 0, min(bandRows, p.c.Rows-row), p.c.Cols}
		if p.lower {
			band.cols = min(band.cols, row+band.rows)
		}
		regions = append(regions, band)
	}
	return regions
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }

func roundUp(n, to int) int { return ceilDiv(n, to) * to }
