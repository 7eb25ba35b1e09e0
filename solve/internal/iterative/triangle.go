package iterative

import (
	"context"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/kernels"
)

// side is that of a tile of K. A strip of one stays in the first-level cache.
const side = 8 * simd.PanelWidth

// triangle is the lower triangle T of K = T + Tᵀ, in tiles. The first bands of tiles are kept, and the
// others evaluated whenever they are wanted. Both are rounded alike, so it makes no difference to a product.
type triangle struct {
	kernel kernels.Kernel
	x      dense.Matrix
	single bool
	tiles  func(out dense.Matrix, row, col int) error
	kept   []band
}

// band holds some tiles, one after another, in one of the two precisions.
type band struct {
	singles []float32
	doubles []float64
}

func bands(points int) int { return (points + side - 1) / side }

// bytes returns the memory of the first bands.
func (t *triangle) bytes(bands int) float64 {
	entries := float64(side*side) * float64(bands) * float64(bands+1) / 2
	if t.single {
		return 4 * entries
	}
	return 8 * entries
}

// setPrecision lets go of the tiles if they are of the other precision.
func (t *triangle) setPrecision(single bool) (err error) {
	if t.tiles == nil || single != t.single {
		t.kept, t.single = nil, single
		t.tiles, err = t.kernel.Tiles(t.x, single)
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
	for first := len(t.kept); len(t.kept) < count; {
		i := len(t.kept)
		var b band
		if t.single {
			b.singles = dense.Singles((i + 1) * side * side)
		} else {
			b.doubles = dense.New(i+1, side*side).Data
		}
		if err := parallel.Try(ctx, i+1, func(j int) error { return t.evaluate(b.tile(j), i, j) }); err != nil {
			return err
		}
		t.kept = append(t.kept, b)
		if err := progress((t.bytes(i+1) - t.bytes(first)) / (t.bytes(count) - t.bytes(first))); err != nil {
			return err
		}
	}
	return nil
}

func (b band) tile(j int) band {
	if b.singles != nil {
		return band{singles: b.singles[j*side*side:][:side*side]}
	}
	return band{doubles: b.doubles[j*side*side:][:side*side]}
}

var spareTiles, spareStrips dense.Spare

// evaluate sets dst to tile (i, j). Entries past the last point are 0.
func (t *triangle) evaluate(dst band, i, j int) error {
	values := dst.doubles
	if values == nil {
		space, release := spareTiles.Borrow(side, side)
		defer release()
		values = space.Data
	}
	tile := dense.Wrap(side, side, values).View(0, 0, min(side, t.x.Rows-i*side), min(side, t.x.Rows-j*side))
	if tile.Rows < side {
		clear(values)
	}
	if err := t.tiles(tile, i*side, j*side); err != nil {
		return err
	}
	if i == j {
		simd.Scale(0.5, values)
	}
	if dst.singles != nil {
		simd.Narrow(dst.singles, values)
	}
	return nil
}

// multiply sets each of the products to K times its vector. Their length is a multiple of side.
//
// Tile (i, j) adds to parts i and j of a product. The tiles with one value of i + j, modulo the number
// of bands, share no part, so they are taken side by side, and every sum has one order on any number of threads.
func (t *triangle) multiply(ctx context.Context, products, vectors [][]float64) error {
	n := len(vectors[0]) / side
	for _, p := range products {
		clear(p)
	}
	round := make([]int, 0, n)
	for sum := range n {
		round = round[:0]
		for i := n - 1; i >= 0; i-- { // the slow ones, which are not kept, go first
			if (sum-i+n)%n <= i {
				round = append(round, i)
			}
		}
		if err := parallel.Try(ctx, len(round), func(k int) error {
			return t.multiplyTile(products, vectors, round[k], (sum-round[k]+n)%n)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (t *triangle) multiplyTile(products, vectors [][]float64, i, j int) error {
	var tile band
	if i < len(t.kept) {
		tile = t.kept[i].tile(j)
	} else {
		space, release := spareTiles.Borrow(side, side)
		defer release()
		if tile.doubles = space.Data; t.single {
			tile = band{singles: dense.AsSingles(space.Data)[:side*side]}
		}
		if err := t.evaluate(tile, i, j); err != nil {
			return err
		}
	}
	size, memory := simd.Lanes*side, simd.Bytes(tile.doubles)
	if t.single {
		memory = simd.Bytes(tile.singles)
	}
	widened, release := spareStrips.Borrow(1, size)
	defer release()
	for row := 0; row < side; row += simd.Lanes {
		strip := widened.Data
		if t.single {
			simd.Widen(strip, tile.singles[row*side:][:size])
		} else {
			strip = tile.doubles[row*side:]
		}
		next := (row + simd.Lanes) * (len(memory) / side) // each output fetches a part of the next strip
		for c, v := range vectors {
			p, ahead := products[c], &memory[min(next+c*8*side, len(memory)-1)]
			simd.BothWays(strip, v[j*side:][:side], p[i*side+row:], v[i*side+row:], p[j*side:], ahead)
		}
	}
	return nil
}
