package ingest

import (
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
)

// room is the dataset's x, made early. When the features are one list and the rows to come
// are counted, each batch moves there on arrival, so that the numbers are not held twice.
type room struct {
	x    dense.Matrix
	slot int
	used int // rows
}

// settle moves the training rows of one batch into the room. The first batch makes it, if it will serve.
func (g *gatherer) settle(piece rows, coming int) {
	if len(g.train.pile) == 1 && coming > 0 && !g.testApart && len(g.with(feature)) == 1 {
		if i := g.one(feature); g.slots[i].List && !g.slots[i].Sparse {
			g.room = room{x: dense.New(piece.len()+coming, g.slots[i].width), slot: i}
		}
	}
	g.room.take(piece)
}

// take leaves a piece where it is if it does not fit, and then the room never holds all the rows.
func (r *room) take(piece rows) {
	c := &piece.columns[r.slot]
	if r.used+piece.len() > r.x.Rows || c.Lists.Cols != r.x.Cols || slices.Contains(c.Null, true) {
		return
	}
	place := r.x.View(r.used, 0, piece.len(), r.x.Cols)
	dense.Copy(place, c.Lists)
	c.Lists, r.used = place, r.used+piece.len()
}

// filled returns the room if it holds all of so many rows, and is laid out as the blocks are.
func (r *room) filled(rows int, blocks []block) (x dense.Matrix, ok bool) {
	if r.used != rows || len(blocks) != 1 || blocks[0].codes != nil || blocks[0].width != r.x.Cols {
		return x, false
	}
	return dense.Wrap(rows, r.x.Cols, r.x.Data), true
}
