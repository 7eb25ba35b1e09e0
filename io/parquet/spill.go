package parquet

import (
	"context"
	"slices"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// To read a row takes a page and a dictionary of every column, which in a wide
// group is about the whole group. Spilling decodes one column at a time into a
// temporary file, from which any rows can be read in little memory.

// spillCells is the most numbers in flat columns that a frugal scan decodes side by side.
const spillCells = 3 << 19

// spilled returns the chosen fields, by their place, that a frugal scan takes through a file.
func (p *pass) spilled(g group) (places []int) {
	for j, i := range p.fields {
		if t := p.all[i].Type; t == schemas.Float || t == schemas.Int {
			places = append(places, j)
		}
	}
	if g.inMemory || min(g.rows, pageRows)*len(places) <= spillCells {
		return nil
	}
	return places
}

// spill replaces some cursors of a fresh reading by ones that read the file.
func (p *pass) spill(ctx context.Context, r *reading, places []int) (err error) {
	if p.temp == nil {
		if p.temp, err = file.NewTemp(); err != nil {
			return err
		}
	}
	const step = 1 << 14
	return parallel.Try(ctx, len(places), func(n int) error {
		j, start := places[n], 9*int64(n)*int64(r.rows)
		f := p.all[p.fields[j]]
		block, hasNulls := schemas.Floats(f.Name, make([]float64, step)), false
		if f.Type == schemas.Int {
			block = newColumn(f, step, 0)
		}
		for done := 0; done < r.rows; done += step {
			c := block.Slice(0, min(step, r.rows-done))
			clear(c.Null)
			if err := r.fill(j, c, done); err != nil {
				return err
			}
			hasNulls = hasNulls || slices.Contains(c.Null, true)
			if err := transfer(p.temp.WriteAt, c, start, done, r.rows); err != nil {
				return err
			}
		}
		done := 0
		r.cursors[j] = &cursor{flat: func(dst schemas.Column) error {
			if done += dst.Len(); !hasNulls {
				dst.Null = nil
			}
			return transfer(p.temp.ReadAt, dst, start, done-dst.Len(), r.rows)
		}}
		return nil
	})
}

func (p *pass) close() {
	if p.temp != nil {
		p.temp.Close()
	}
}

// transfer reads or writes a column's rows from first on. In the file, eight bytes for each of all the rows are followed by their null marks.
func transfer(move func([]byte, int64) (int, error), c schemas.Column, start int64, first, rows int) error {
	values := simd.Bytes(c.Floats)
	if c.Type == schemas.Int {
		values = simd.Bytes(c.Ints)
	}
	_, err := move(values, start+8*int64(first))
	if err == nil && c.Null != nil {
		_, err = move(simd.Bytes(c.Null), start+8*int64(rows)+int64(first))
	}
	return err
}
