package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// block is the columns of a matrix that one slot fills.
type block struct {
	schemas.FeatureColumn
	slot, at int
	codes    []int32   // for a one-hot block, each row's level
	values   []float64 // for numbers that were stored as text
}

// blocksOf places columns side by side. Each is read from the slot in the same place.
func blocksOf(columns []schemas.FeatureColumn, slots []int) []block {
	blocks, at := make([]block, len(columns)), 0
	for i, c := range columns {
		blocks[i], at = block{FeatureColumn: c, slot: slots[i], at: at}, at+c.Width
	}
	return blocks
}

// encode turns raw rows into unscaled features, with NaN for what is missing.
func (p *plan) encode(ctx context.Context, raw pieces, blocks []block) (dense.Matrix, error) {
	blocks, err := p.parse(raw, blocks)
	if err != nil {
		return dense.Matrix{}, err
	}
	return raw.matrix(ctx, blocks)
}

// parse returns the blocks with the codes of the rows' categories, and the numbers in their text.
func (p *plan) parse(raw pieces, blocks []block) (_ []block, err error) {
	blocks = slices.Clone(blocks)
	for i := range blocks {
		k, s := &blocks[i], p.slots[blocks[i].slot]
		if !s.Sparse {
			k.First = 0
		}
		switch {
		case k.Coding == schemas.CodingOneHot:
			c := raw.column(k.slot)
			if k.codes = codesOf(c, k.Levels); p.applying || !s.categorical {
				matchSpellings(c, k.Levels, k.codes)
			}
			if row := slices.Index(k.codes, codeUnseen); row >= 0 && !s.warned {
				s.warned = true
				p.step.Warnf("%s has categories that training lacks, such as %.40q; they are coded as all zeros", s.title(), category(c, row))
			}
		case s.text:
			if k.values, err = numbersOf(s, raw.column(k.slot), raw.place, s.numberRemedy()); err != nil {
				return nil, err
			}
		}
	}
	return blocks, nil
}

func (s *slot) numberRemedy() string {
	switch {
	case s.role == target:
		return "a target is a number, and classes are named with `Label`"
	case s.fitted != nil:
		return "it held numbers in training, so mend the cell or leave it empty"
	}
	return "most of the column is numbers, so remove any unit or stray text, or name it in `Drop` or `Categorical`"
}

// admit asks for the memory of the rows, and of a matrix that holds them and some more.
func (p pieces) admit(ctx context.Context, width, moreRows int) error {
	n := p.starts()[len(p)]
	bytes := job.Doubles(n+moreRows, width)
	for _, piece := range p {
		bytes += piece.size()
	}
	task := fmt.Sprintf("a dataset of %s and %s", phrase.Count(n, "row"), phrase.Count(width, "column"))
	return job.Admit(ctx, job.Need{Task: task, Bytes: bytes, Remedy: fewerRows})
}

// matrix returns the blocks, filled.
func (p pieces) matrix(ctx context.Context, blocks []block) (dense.Matrix, error) {
	width := blocks[len(blocks)-1].at + blocks[len(blocks)-1].Width
	if err := p.admit(ctx, width, 0); err != nil {
		return dense.Matrix{}, err
	}
	m := dense.New(p.starts()[len(p)], width)
	return m, p.fill(ctx, m, blocks)
}

// fill writes the blocks over a matrix of zeros.
func (p pieces) fill(ctx context.Context, m dense.Matrix, blocks []block) error {
	// A tile is tall enough to read whole pages of each column, and its rows stay in cache meanwhile.
	const height = 512
	type tile struct{ piece, from, to, row int }
	var tiles []tile
	n := 0
	for i, piece := range p {
		for from := 0; from < piece.len(); from += height {
			tiles = append(tiles, tile{i, from, min(piece.len(), from+height), n + from})
		}
		n += piece.len()
	}
	return parallel.Try(ctx, len(tiles), func(i int) error {
		t := tiles[i]
		dst, columns := m.View(t.row, 0, t.to-t.from, m.Cols), p[t.piece].columns
		for rest := blocks; len(rest) > 0; {
			if fillEight(dst, rest, columns, t.from) {
				rest = rest[8:]
				continue
			}
			k := &rest[0]
			k.fill(dst.View(0, k.at, dst.Rows, k.Width), &columns[k.slot], t.from, t.row)
			rest = rest[1:]
		}
		return nil
	})
}

// fillEight writes the first eight blocks together, a cache line at a time, if they are all plain numbers.
func fillEight(dst dense.Matrix, blocks []block, columns []schemas.Column, from int) bool {
	var c [8][]float64
	for j := range c {
		if j == len(blocks) || blocks[j].codes != nil || blocks[j].Width > 1 || len(columns[blocks[j].slot].Floats) == 0 {
			return false
		}
		c[j] = columns[blocks[j].slot].Floats[from : from+dst.Rows]
	}
	for i, at := 0, blocks[0].at; i < dst.Rows; i, at = i+1, at+dst.Stride {
		row := (*[8]float64)(dst.Data[at:])
		row[0], row[1], row[2], row[3] = c[0][i], c[1][i], c[2][i], c[3][i]
		row[4], row[5], row[6], row[7] = c[4][i], c[5][i], c[6][i], c[7][i]
	}
	return true
}

// fill writes the rows of c from a place in its piece, which is a row of the whole.
func (k *block) fill(dst dense.Matrix, c *schemas.Column, from, row int) {
	var values []float64
	switch {
	case k.codes != nil:
		for i, code := range k.codes[row : row+dst.Rows] {
			switch {
			case code >= 0:
				dst.Set(i, int(code), 1)
			case code == codeMissing && k.Width > len(k.Levels):
				dst.Set(i, len(k.Levels), 1)
			case code == codeMissing:
				fillMissing(dst.Row(i))
			}
		}
		return
	case k.values != nil:
		values = k.values[row : row+dst.Rows]
	case c.Type == schemas.List || dst.Cols > 1:
		for i := range dst.Rows {
			if c.IsNull(from + i) {
				fillMissing(dst.Row(i))
			} else if c.Lists.Cols > k.First {
				copy(dst.Row(i), c.Lists.Row(from + i)[k.First:])
			}
		}
		return
	default:
		values, _ = c.Slice(from, from+dst.Rows).Numbers()
	}
	for i, v := range values {
		dst.Data[i*dst.Stride] = v
	}
}

func fillMissing(row []float64) {
	for j := range row {
		row[j] = nan
	}
}
