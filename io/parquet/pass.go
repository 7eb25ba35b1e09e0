package parquet

import (
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// A pass goes once through the chosen fields of a file.
type pass struct {
	*Scanner
	fields []int
	widths []int // of each chosen field's lists; 0 for a flat one
	rows   int   // in the groups started so far
}

func (s *Scanner) newPass(fields []int) (*pass, error) {
	p := &pass{Scanner: s, fields: fields, widths: make([]int, len(fields))}
	for j, i := range fields {
		if i < 0 || i >= len(s.Fields) {
			return nil, fmt.Errorf("there is no field %d among the file's %d", i, len(s.Fields))
		} else if f := s.Fields[i]; f.Unreadable != "" {
			return nil, fmt.Errorf("column %q holds %s, which krr cannot read; write the file again without it", f.Name, f.Unreadable)
		} else if f.Type == schemas.List {
			p.widths[j] = unknownWidth
		}
	}
	return p, nil
}

// start begins on the next group, and learns from it any widths still unknown.
func (p *pass) start(g group) (r *reading, err error) {
	for j, i := range p.fields {
		if p.widths[j] == unknownWidth {
			if p.widths[j], err = g.width(i); err != nil {
				return nil, fmt.Errorf("column %q: %w", p.Fields[i].Name, err)
			}
		}
	}
	p.rows += g.rows
	return &reading{group: g, fields: p.fields, first: p.rows - g.rows, cursors: make([]cursor, len(p.fields))}, nil
}

func (p *pass) cellsInRow() (cells int) {
	for _, width := range p.widths {
		cells += max(1, width)
	}
	return cells
}

// newColumns cuts the Float columns from one matrix, which gets huge pages, and so few page faults.
func (p *pass) newColumns(rows int) ([]schemas.Column, error) {
	if err := p.memory.reserve(job.Doubles(rows, p.cellsInRow())); err != nil {
		return nil, err
	}
	columns := make([]schemas.Column, len(p.fields))
	var floats []int
	for j, i := range p.fields {
		f := p.Fields[i]
		c := schemas.Column{Name: f.Name, Type: f.Type}
		switch f.Type {
		case schemas.Float:
			floats = append(floats, j)
		case schemas.Int:
			c.Ints = make([]int64, rows)
		case schemas.Bool:
			c.Bools = make([]bool, rows)
		case schemas.Text:
			c.Texts = make([]string, rows)
		case schemas.List:
			c.Lists, c.Single = dense.New(rows, max(0, p.widths[j])), f.single
		}
		if f.Type != schemas.Float {
			c.Null = make([]bool, rows)
		}
		columns[j] = c
	}
	slab := dense.New(len(floats), rows)
	for n, j := range floats {
		columns[j].Floats = slab.Row(n)
	}
	return columns, nil
}

// trimNulls drops the null marks of the columns that have no null.
func trimNulls(columns []schemas.Column) {
	for i, c := range columns {
		if !slices.Contains(c.Null, true) {
			columns[i].Null = nil
		}
	}
}

// A reading holds a group's cursors, each from its first use to its last. Each may have a thread of its own.
type reading struct {
	group
	fields  []int
	first   int // the rows in the groups before
	cursors []cursor
}

// fill decodes chosen field j into dst, which follows the group's rows that are done.
func (r *reading) fill(j int, dst schemas.Column, done int) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("column %q: %w", dst.Name, err)
		}
	}()
	defer rescue(&err)
	if r.cursors[j] == nil && r.matrix != nil {
		r.cursors[j], err = r.matrix(r.fields[j], dst.Lists.Cols)
	}
	if r.cursors[j] == nil && err == nil {
		r.cursors[j], err = r.arrays(r.fields[j])
	}
	if err == nil {
		err = r.cursors[j].fill(dst, r.first+done)
	}
	if err == nil && done+dst.Len() == r.rows {
		r.cursors[j].close()
		r.cursors[j] = nil
	}
	return err
}
