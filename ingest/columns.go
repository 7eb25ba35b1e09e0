package ingest

import (
	"strings"

	"github.com/krr-toolkit/krr/schemas"
)

// rows is some rows, with a column for each slot of the plan.
type rows struct {
	columns    []schemas.Column
	seq        []int64 // each row's place among all the rows read, from 0
	source     string  // where they came from
	start      int64   // the place of that source's first row
	testSource bool
}

func (b rows) len() int { return len(b.seq) }

// take returns the given rows, sharing no memory with the others.
func (b rows) take(picks []int) rows {
	if len(picks) == b.len() {
		return b
	}
	out := rows{columns: make([]schemas.Column, len(b.columns)), seq: schemas.Ints("", b.seq).Take(picks).Ints}
	for i, c := range b.columns {
		if c.Len() == 0 {
			continue
		}
		out.columns[i] = c.Take(picks)
		for j, text := range out.columns[i].Texts {
			out.columns[i].Texts[j] = strings.Clone(text)
		}
	}
	return out
}

// size returns about how many bytes the rows hold.
func (b rows) size() float64 {
	size := 8 * len(b.seq)
	for _, c := range b.columns {
		size += 8*(len(c.Floats)+len(c.Ints)+len(c.Lists.Data)) + 16*len(c.Texts)
		for _, text := range c.Texts {
			size += len(text)
		}
	}
	return float64(size)
}

// pieces is rows in batches.
type pieces []rows

func (p pieces) column(slot int) schemas.Column {
	parts := make([]schemas.Column, len(p))
	for i, b := range p {
		parts[i] = b.columns[slot]
	}
	return schemas.Concat(parts)
}

func (p pieces) seq() []int64 {
	seq := make([]int64, 0, p.starts()[len(p)])
	for _, b := range p {
		seq = append(seq, b.seq...)
	}
	return seq
}

// starts returns the number of rows before each piece, and then the number of all.
func (p pieces) starts() []int {
	starts := make([]int, len(p)+1)
	for i, piece := range p {
		starts[i+1] = starts[i] + piece.len()
	}
	return starts
}

func (p pieces) place(row int) int64 { return p.seq()[row] }

// joined returns the rows in one piece.
func (p pieces) joined() rows {
	all := rows{columns: make([]schemas.Column, len(p[0].columns)), seq: p.seq()}
	for slot := range all.columns {
		all.columns[slot] = p.column(slot)
	}
	return all
}
