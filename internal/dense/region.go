package dense

import (
	"sync"

	"github.com/krr-toolkit/krr/internal/simd"
)

// A block of b, blockDepth × blockCols, is packed to stay in the second-level
// cache while blockRows rows of a pass over it, stripRows at a time.
const (
	blockDepth = 256
	mostCols   = 240
	blockRows  = 2048
	stripRows  = 32
	thinCols   = 48 // a product this narrow does not repay packing
)

// Processors with narrower vectors have smaller caches.
var blockCols = max(mostCols/2, 10*simd.TileCols)

// workspace is a thread's scratch. It is large enough to be aligned to a page.
type workspace struct {
	b    [blockDepth * mostCols]float64
	a    [blockDepth * stripRows]float64
	tile [8 * 24]float64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (p *product) compute(r region) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	for col := r.col; col < r.col+r.cols && r.rows > 0; col += blockCols {
		p.block(w, region{r.row, col, r.rows, min(blockCols, r.col+r.cols-col)})
	}
}

func (p *product) block(w *workspace, r region) {
	if p.a.cols == 0 { // an empty sum is one product of zeros
		q := p.ofZeros()
		if p.squares != nil {
			q.squares = p.squares.ofZeros()
		}
		q.block(w, r)
		return
	}
	deepest := blockDepth
	if p.packed.data != nil && simd.TileRows < 8 { // two tiles share each cache line of a transposed a, so it must stay
		deepest /= 2
	}
	step := ceilDiv(p.a.cols, ceilDiv(p.a.cols, deepest))
	squaring := p.squares != nil && r.row == 0
	for from := 0; from < p.a.cols; from += step {
		depth := min(step, p.a.cols-from)
		var b panels
		switch {
		case p.packed.data != nil:
			b = p.packed.from(from, r.col)
		case p.taken != nil:
			b = w.take(p.b.view(0, r.col, depth, r.cols), p.taken[from:][:depth])
		default:
			b = w.panels(p.b.view(from, r.col, depth, r.cols), squaring)
		}
		p.strips(w, r, from, depth, b)
		if squaring {
			packed := w.b[:depth*roundUp(r.cols, simd.TileCols)]
			simd.Multiply(1, packed, packed)
			p.squares.strips(w, region{0, r.col, p.squares.c.Rows, r.cols}, from, depth, b)
		}
	}
}

func (p product) ofZeros() *product {
	zero := make([]float64, 1)
	p.a, p.b, p.taken = factor{zero, p.c.Rows, 1, 0, 1}, factor{zero, 1, p.c.Cols, 1, 0}, nil
	return &p
}

// strips adds to a region the terms that come from a block of b, whose first row is given.
func (p *product) strips(w *workspace, r region, from, depth int, b panels) {
	beta := p.beta
	if from > 0 {
		beta = 1
	}
	for row := r.row; row < r.row+r.rows; row += stripRows {
		strip := region{row, r.col, min(stripRows, r.row+r.rows-row), r.cols}
		if p.lower {
			if strip.cols = min(r.cols, row+strip.rows-r.col); strip.cols <= 0 {
				continue
			}
		}
		p.strip(w, strip, p.a.view(row, from, strip.rows, depth), b, beta)
		if p.then != nil && from+depth == p.a.cols {
			p.then(p.c.View(row, r.col, strip.rows, strip.cols), row, r.col)
		}
	}
}

// panels is a block of b as the tiles read it: the tile at column j starts at
// data[j*across], and its rows are down apart.
type panels struct {
	data         []float64
	down, across int
}

func (b panels) from(row, col int) panels {
	return panels{b.data[row*b.down+col*b.across:], b.down, b.across}
}

// panels packs b, unless it need not be copied and can be read where it lies: it is narrow, and no two tiles share a cache line.
func (w *workspace) panels(b factor, copied bool) panels {
	if !copied && b.across == 1 && b.down <= thinCols && b.cols%simd.Lanes == 0 && (b.cols <= simd.TileCols || simd.TileCols%8 == 0) {
		return panels{b.data, b.down, 1}
	}
	pack(w.b[:], b, simd.TileCols)
	return panels{w.b[:], simd.TileCols, b.rows}
}

// take packs the given rows of b.
func (w *workspace) take(b factor, rows []int) panels {
	width := simd.TileCols
	whole := b.cols / width
	for i, row := range rows {
		simd.Prefetch(b.data[rows[min(i+4, len(rows)-1)]*b.down:][:b.cols])
		from := b.data[row*b.down:][:b.cols]
		simd.CopyBlock(w.b[i*width:], width*len(rows), from, width, whole, width)
		if rest := from[whole*width:]; len(rest) > 0 {
			last := w.b[(whole*len(rows)+i)*width:][:width]
			clear(last[copy(last, rest):])
		}
	}
	return panels{w.b[:], width, len(rows)}
}

// pack copies f into panels of the given width, each row after row, and pads
// the last with zeros.
func pack(dst []float64, f factor, width int) {
	if last := f.cols / width * width; last < f.cols {
		clear(dst[last*f.rows:][:width*f.rows])
	}
	if f.across != 1 {
		for j := 0; j < f.cols; j += width {
			simd.Transpose(dst[j*f.rows:], width, f.data[j*f.across:], f.across, min(width, f.cols-j), f.rows)
		}
		return
	}
	const streams = 16 // rows read side by side
	for i := 0; i < f.rows; i += streams {
		for j := 0; j < f.cols; j += width {
			simd.CopyBlock(dst[j*f.rows+i*width:], width, f.data[i*f.down+j:], f.down, min(streams, f.rows-i), min(width, f.cols-j))
		}
	}
}

// strip multiplies a few rows of a by the packed block of b. The tiles read a
// where it lies, unless too few rows are left or its stride is awkward.
func (p *product) strip(w *workspace, s region, a factor, b panels, beta float64) {
	height, depth := simd.TileRows, a.cols
	// A walk down a column whose stride is a large power of two uses few cache sets.
	packed := a.across != 1 && (s.cols > thinCols && a.across%256 == 0 || s.rows%height != 0)
	if packed {
		pack(w.a[:], a.transposed(), height)
	}
	for i := 0; i < s.rows; i += height {
		rows := min(height, s.rows-i)
		var panel factor
		next := 0
		switch {
		case packed:
			panel = factor{w.a[i*depth:], height, depth, 1, height}
		case rows < height:
			panel = factor{w.a[:], height, depth, depth, 1}
			simd.CopyBlock(w.a[:], depth, a.data[i*a.down:], a.down, rows, depth)
			clear(w.a[rows*depth : height*depth])
		default:
			panel, next = a.view(i, 0, height, depth), height*a.down
		}
		p.tiles(w, region{s.row + i, s.col, rows, s.cols}, &panel, next, b, beta)
	}
}

// tiles computes one row of tiles. A tile that overhangs the edge of c, or the
// diagonal of a lower product, is computed in scratch.
func (p *product) tiles(w *workspace, r region, a *factor, next int, b panels, beta float64) {
	width, full := simd.TileCols, p.tile(simd.TileCols)
	for j := 0; j < r.cols; j += width {
		col, cols, tile := r.col+j, width, full
		if p.lower && col >= r.row+r.rows {
			return
		}
		if r.cols-j < width {
			cols, tile = r.cols-j, p.tile(r.cols-j)
		}
		panel, c := &b.data[j*b.across], p.c.Data[r.row*p.c.Stride+col:]
		if r.rows == simd.TileRows && cols&(simd.Lanes-1) == 0 && (!p.lower || col+cols <= r.row+1) {
			_ = c[(r.rows-1)*p.c.Stride+cols-1]
			tile(a.cols, &a.data[0], a.down, a.across, next, panel, b.down, &c[0], p.c.Stride, p.alpha, beta)
			continue
		}
		kept := func(i int) int {
			if p.lower {
				return max(0, min(cols, r.row+i+1-col))
			}
			return cols
		}
		for i := 0; i < r.rows && beta != 0; i++ {
			copy(w.tile[i*width:], c[i*p.c.Stride:][:kept(i)])
		}
		tile(a.cols, &a.data[0], a.down, a.across, next, panel, b.down, &w.tile[0], width, p.alpha, beta)
		for i := range r.rows {
			copy(c[i*p.c.Stride:][:kept(i)], w.tile[i*width:])
		}
	}
}
