package parquet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// Scanner reads chosen columns of a Parquet or Arrow IPC file, some rows at a time.
type Scanner struct {
	Fields []Field
	// Rows is the number of rows, or −1 when the format does not say.
	Rows int64
	// Frugal makes Scan hold little memory, by taking wide row groups through a temporary file.
	Frugal bool

	metadata map[string]string
	history  schemas.History
	// Metadata is that of [schemas.Table].
	Metadata map[string]json.RawMessage
	groups   iter.Seq2[group, error]
}

// NewScanner reads the schema of the input, which must stay open while it is scanned.
func NewScanner(in *file.Input) (s *Scanner, err error) {
	defer rescue(&err)
	if !Is(in) {
		return nil, errors.New(`this is not a Parquet table; if it is raw data, run "krr ingest" on it first`)
	}
	data, err := in.Random()
	switch {
	case err != nil:
	case isParquet(in):
		s, err = openParquet(data)
	case startsWith(in, arrowStreamMagic):
		s, err = openArrowStream(in, data.Size())
	default:
		s, err = openArrowFile(data)
	}
	if err != nil {
		return nil, err
	}
	return s, s.readMetadata()
}

const (
	batchCells = 1 << 20
	// pageRows is how many numbers fill the usual page. A flat group no longer than
	// that is one batch, since its open cursors would hold as much again.
	pageRows = 1 << 17
)

// Scan yields the rows in order, in batches that are the caller's to keep, with
// the fields whose indices are given. An Arrow stream can be scanned only once.
func (s *Scanner) Scan(ctx context.Context, fields []int) iter.Seq2[schemas.Table, error] {
	return func(yield func(schemas.Table, error) bool) {
		err := s.scan(ctx, fields, func(batch schemas.Table) bool { return yield(batch, nil) })
		if err != nil {
			yield(schemas.Table{}, err)
		}
	}
}

func (s *Scanner) scan(ctx context.Context, fields []int, yield func(schemas.Table) bool) error {
	p, err := s.newPass(fields)
	if err != nil {
		return err
	}
	defer p.close()
	for g, err := range s.groups {
		if err != nil {
			return err
		}
		r, err := p.start(g)
		if err != nil {
			return err
		}
		step, err := p.prepare(ctx, r, s.Frugal)
		if err != nil {
			return err
		}
		for done := 0; done < g.rows; done += step {
			columns := p.newColumns(min(step, g.rows-done))
			if err := parallel.Try(ctx, len(fields), func(j int) error { return r.fill(j, columns[j], done) }); err != nil {
				return err
			}
			if trimNulls(columns); !yield(schemas.Table{Columns: columns}) {
				return nil
			}
		}
	}
	return nil
}

// A pass goes once through the chosen fields of a file.
type pass struct {
	all    []Field
	fields []int
	widths []int      // of each chosen field's lists; 0 for a flat one
	rows   int        // in the groups started so far
	temp   *file.Temp // holds the group in hand, if it was spilled
}

func (s *Scanner) newPass(fields []int) (*pass, error) {
	p := &pass{all: s.Fields, fields: fields, widths: make([]int, len(fields))}
	for j, i := range fields {
		switch f := s.Fields[i]; {
		case f.Unreadable != "":
			return nil, fmt.Errorf("column %q holds %s, which krr cannot read; leave it out or convert it", f.Name, f.Unreadable)
		case f.Type == schemas.List:
			p.widths[j] = unknownWidth
		}
	}
	return p, nil
}

// start begins on the next group, and learns from it any widths still unknown.
func (p *pass) start(g group) (*reading, error) {
	r := &reading{group: g, fields: p.fields, first: p.rows, cursors: make([]*cursor, len(p.fields))}
	p.rows += g.rows
	for j, width := range p.widths {
		if width != unknownWidth {
			continue
		}
		c, err := r.cursor(j)
		if err != nil {
			return nil, err
		}
		if p.widths[j], err = c.width(g.rows); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (p *pass) cellsInRow() (cells int) {
	for _, width := range p.widths {
		cells += max(1, width)
	}
	return cells
}

// prepare returns how many of a reading's rows make a batch.
func (p *pass) prepare(ctx context.Context, r *reading, frugal bool) (int, error) {
	step := max(1, batchCells/max(1, p.cellsInRow()))
	if places := p.spilled(r.group); frugal && places != nil {
		return step, p.spill(ctx, r, places)
	}
	if r.rows <= step || r.rows > pageRows || slices.ContainsFunc(p.widths, func(width int) bool { return width > 1 }) {
		return step, nil
	}
	return r.rows, job.Admit(ctx, job.Need{Task: "reading a row group", Bytes: job.Doubles(r.rows, len(p.fields)), Remedy: "take fewer rows with `Subsample`"})
}

// newColumns cuts the Float columns from one matrix, which gets huge pages, and so few page faults.
func (p *pass) newColumns(rows int) []schemas.Column {
	columns := make([]schemas.Column, len(p.fields))
	var floats []int
	for j, i := range p.fields {
		if f := p.all[i]; f.Type == schemas.Float {
			floats = append(floats, j)
		} else {
			columns[j] = newColumn(f, rows, max(0, p.widths[j]))
		}
	}
	slab := dense.New(len(floats), rows)
	for n, j := range floats {
		columns[j] = schemas.Floats(p.all[p.fields[j]].Name, slab.Row(n))
	}
	return columns
}

// A reading holds a group's cursors, each from its first use to its last. Each may have a thread of its own.
type reading struct {
	group
	fields  []int
	first   int // the rows in the groups before
	cursors []*cursor
}

func (r *reading) cursor(j int) (c *cursor, err error) {
	defer rescue(&err)
	if r.cursors[j] == nil {
		r.cursors[j], err = r.open(r.fields[j])
	}
	return r.cursors[j], err
}

// fill decodes chosen field j into dst, which follows the group's rows that are done.
func (r *reading) fill(j int, dst schemas.Column, done int) error {
	c, err := r.cursor(j)
	if err != nil {
		return err
	}
	last := done+dst.Len() == r.rows
	if last {
		r.cursors[j] = nil
	}
	return c.fill(dst, r.first+done, last)
}
