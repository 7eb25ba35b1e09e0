package iterative

import (
	"context"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/kernels"
)

// side is that of a tile of K. A strip of one stays in the first-level cache.
const side = 8 * simd.PanelWidth

// precision is how the entries of a tile are kept.
type precision int

const (
	fixed precision = iota // 16 bits across the range of each tile, and multiplied as singles
	single
	double
)

// rounding returns about the error that the precision gives an entry of K in a product, as a share of the diagonal.
func (p precision) rounding() float64 { return [...]float64{0x1p-18, 0x1p-23, 0}[p] }

// triangle is the lower triangle T of K = T + Tᵀ, in tiles. The first bands of tiles are kept, and the
// others evaluated whenever they are wanted. Both are rounded alike, so it makes no difference to a product.
type triangle struct {
	kernel    kernels.Kernel
	x         dense.Matrix
	precision precision
	tiles     func(out dense.Matrix, row, col int) error
	kept      []dense.Matrix // a row for each tile of a band: its memory, in any precision
}

func bands(points int) int { return (points + side - 1) / side }

// rangeAt is where a fixed tile holds its least entry and its step, in a cache line that follows every tile.
const rangeAt = side * side / 4

// words returns the doubles whose memory holds a tile.
func (t *triangle) words() int { return side*side/4<<t.precision + 8 }

// bytes returns the memory of the first bands.
func (t *triangle) bytes(bands int) float64 { return job.Doubles(bands*(bands+1)/2, t.words()) }

// setPrecision lets go of the tiles if they are of another precision.
func (t *triangle) setPrecision(p precision) (err error) {
	if t.tiles == nil || p != t.precision {
		t.kept, t.tiles, t.precision = nil, nil, p
		t.tiles, err = t.kernel.Tiles(t.x, p != double)
	}
	return err
}

// fitting returns how many bands of the first points fit in the room.
func (t *triangle) fitting(points int, room float64) (count int) {
	for count < bands(points) && t.bytes(count+1) <= room {
		count++
	}
	return count
}

// trim lets go of all but the first bands.
func (t *triangle) trim(count int) {
	count = min(count, len(t.kept))
	clear(t.kept[count:])
	t.kept = t.kept[:count]
}

// keep evaluates the first bands, where it has not yet.
func (t *triangle) keep(ctx context.Context, count int, progress func(fraction float64) error) error {
	first := len(t.kept)
	for i := first; i < count; i++ {
		band := dense.New(i+1, t.words())
		if err := parallel.Try(ctx, i+1, func(j int) error { return t.evaluate(band.Row(j), i, j) }); err != nil {
			return err
		}
		t.kept = append(t.kept, band)
		if err := progress((t.bytes(i+1) - t.bytes(first)) / (t.bytes(count) - t.bytes(first))); err != nil {
			return err
		}
	}
	return nil
}

var spareTiles, spareEntries, spareParts dense.Spare

// evaluate puts tile (i, j) in memory. Entries past the last point are 0.
func (t *triangle) evaluate(memory []float64, i, j int) error {
	whole, release := spareTiles.Borrow(side, side)
	defer release()
	tile := whole.View(0, 0, min(side, t.x.Rows-i*side), min(side, t.x.Rows-j*side))
	if tile.Rows < side {
		whole.Clear()
	}
	if err := t.tiles(tile, i*side, j*side); err != nil {
		return err
	}
	if i == j {
		simd.Scale(0.5, whole.Data)
	}
	switch t.precision {
	case fixed:
		memory[rangeAt], memory[rangeAt+1] = simd.Quantise(dense.As[uint16](memory), whole.Data)
	case single:
		simd.Convert(dense.As[float32](memory), whole.Data)
	case double:
		copy(memory, whole.Data)
	}
	return nil
}

// multiply sets each of the products to K times its vector. Their length is a multiple of side.
//
// Tile (i, j) adds to parts i and j of a product. The tiles with one value of i + j, modulo the number
// of bands, share no part, so they are taken side by side, and every sum has one order on any number of threads.
func (t *triangle) multiply(ctx context.Context, products, vectors [][]float64) error {
	if t.precision == double {
		return multiply[float64](ctx, t, products, vectors)
	}
	return multiply[float32](ctx, t, products, vectors)
}

var spareBands dense.Spare

// multiply takes the sums within a tile in the type T.
func multiply[T simd.Float](ctx context.Context, t *triangle, products, vectors [][]float64) error {
	// A row of these holds one band's part of every vector, so that a tile reads and writes whole runs.
	n, size := len(vectors[0])/side, len(vectors)*side
	both, release := spareBands.Zeros(2*n, size)
	defer release()
	in, sums := func(band int) []T { return dense.As[T](both.Row(n + band))[:size] }, both.Row
	parallel.Rows(n, size, func(band int) {
		for c, vector := range vectors {
			simd.Convert(in(band)[c*side:], vector[band*side:][:side])
		}
	})
	round := make([]int, 0, n)
	for sum := range n {
		round = round[:0]
		for i := n - 1; i >= 0; i-- { // the slow ones, which are not kept, go first
			if (sum-i+n)%n <= i {
				round = append(round, i)
			}
		}
		if err := parallel.Try(ctx, len(round), func(k int) error {
			i, j := round[k], (sum-round[k]+n)%n
			return t.withTile(i, j, func(memory []float64) { addBothWays(memory, t.precision, in(j), in(i), sums(i), sums(j)) })
		}); err != nil {
			return err
		}
	}
	parallel.Rows(n, size, func(band int) {
		for c, product := range products {
			copy(product[band*side:][:side], sums(band)[c*side:])
		}
	})
	return nil
}

// withTile hands over the memory of tile (i, j), kept or evaluated.
func (t *triangle) withTile(i, j int, use func(memory []float64)) error {
	if i < len(t.kept) {
		use(t.kept[i].Row(j))
		return nil
	}
	space, release := spareEntries.Borrow(1, t.words())
	defer release()
	err := t.evaluate(space.Data, i, j)
	if err == nil {
		use(space.Data)
	}
	return err
}

// addBothWays adds Tu and Tᵀv, for a tile T, to their sums.
func addBothWays[T simd.Float](memory []float64, p precision, u, v []T, sumsOfU, sumsOfV []float64) {
	space, release := spareParts.Borrow(3, max(len(u), simd.Lanes*side))
	defer release()
	tu, tv, scratch := dense.As[T](space.Row(0))[:len(u)], dense.As[T](space.Row(1))[:len(u)], space.Row(2)
	clear(tu)
	clear(tv)
	least, step := memory[rangeAt], memory[rangeAt+1]
	words := simd.Lanes * side / 4 << p // of a strip
	for i := 0; i < side; i, memory = i+simd.Lanes, memory[words:] {
		strip := memory
		if p == fixed {
			strip = scratch
			simd.Restore(dense.As[float32](strip), dense.As[uint16](memory[:words]), least, step)
		}
		simd.BothWays(side, dense.As[T](strip), u, tu[i:], v[i:], tv, dense.As[T](memory[words:]))
	}
	simd.Convert(scratch, tu)
	simd.Axpy(1, scratch[:len(u)], sumsOfU)
	simd.Convert(scratch, tv)
	simd.Axpy(1, scratch[:len(u)], sumsOfV)
}
