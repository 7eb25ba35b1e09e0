package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// cursor reads some slots from a series of sources.
type cursor struct {
	sources []Source // the current one first
	header  Header
	// fieldCount is how many fields the first training source has, or 0 for a cursor of answers.
	fieldCount int
	slots      []int // the slots that it supplies
	fields     []int // the field of each in the current source, or −1
	uses       []Use
	pending    []schemas.Column // read and not yet handed on, a column for each of slots
	left       int              // rows pending
	read       int64            // rows handed on
	start      int64            // those that came before the current source
	test       bool             // the sources are test rows, which may lack answers and groups
}

func (c *cursor) name() string { return c.sources[0].Name() }

func (c *cursor) sameFile(other *cursor) bool {
	return c == other || c.name() == other.name() && len(c.header.Fields) > 1 && slices.Equal(c.header.Fields, other.header.Fields)
}

// blame puts the source's name before an error, unless the error gives it.
func (c *cursor) blame(err error) error {
	if text := err.Error(); strings.HasPrefix(text, c.name()+" is ") || strings.HasPrefix(text, "cannot read "+c.name()) {
		return err
	}
	return fmt.Errorf("%s: %w", c.name(), err)
}

func (c *cursor) open(ctx context.Context) (err error) {
	if c.header, err = c.sources[0].Header(ctx); err != nil {
		return c.blame(err)
	}
	c.start = c.read
	return nil
}

// bind finds the slots among the fields of the current source, by name.
func (c *cursor) bind(p *plan, planned bool) (err error) {
	d, features := directoryOf(c.header), p.with(feature)
	slices.SortFunc(features, func(i, j int) int { return p.slots[i].field - p.slots[j].field })
	c.fields, c.uses = make([]int, len(c.slots)), make([]Use, len(d.names))
	for i, number := range c.slots {
		s := p.slots[number]
		if c.fields[i] = -1; s.role == unused {
			continue
		}
		if c.fields[i] = s.field; !planned && (s.role != joinKey || c.read > 0) && (s.role != kept || !p.applying || c.read > 0) {
			if c.fields[i], err = c.locate(p, s, d, features); err != nil {
				return c.blame(err)
			}
		}
		if c.fields[i] < 0 {
			continue
		}
		f := c.header.Fields[c.fields[i]]
		if s.role == feature && f.List && s.List && f.Bytes != s.Bytes && !p.passing && !p.applying {
			return c.blame(s.mixedBytes())
		}
		use := s.use()
		if p.applying {
			s.Sparse, s.Bytes = f.Sparse, f.Bytes
			if s.role == feature && s.List && !f.List { // a few bit strings may look like numbers
				use = AsCategory
			}
		}
		c.uses[c.fields[i]] = max(c.uses[c.fields[i]], use)
	}
	return nil
}

// locate returns the field of a slot in a source other than the first, or −1 if it may be absent and is.
func (c *cursor) locate(p *plan, s *slot, d *directory, features []int) (int, error) {
	optional := s.role == identifier || c.test && c.fieldCount > 0 && (s.role == target || s.role == label || s.role == group || s.role == kept || p.willGroup(s))
	// Columns with no names, or with the same one, can only be matched by their places.
	placed := c.header.Nameless && c.fieldCount > 0 && !s.apart
	switch found := d.matches(s.Name); {
	case optional && s.apart && (c.header.Nameless || directoryOf(p.header).matches(s.Name) != nil):
		return -1, nil // that name is a feature's
	case placed && s.role == kept && p.applying && s.field < len(d.names):
		return s.field, nil
	case placed && len(d.names) == c.fieldCount:
		return s.field, nil
	case placed && (c.test || p.applying) && len(d.names) == len(features):
		return slices.IndexFunc(features, func(i int) bool { return p.slots[i] == s }), nil
	case placed:
		return 0, fmt.Errorf("it has no header and %s, and the training rows had %d, of which %d gave features; give both a header",
			phrase.Count(len(d.names), "column"), c.fieldCount, len(features))
	case len(found) > 1 && slices.Contains(found, s.field):
		return s.field, nil
	case len(found) == 1:
		return found[0], nil
	case optional:
		return -1, nil
	}
	if only := answerFields(c.header); len(only) == 1 && (c.fieldCount == 0 || s.role == feature && s.List && len(features) == 1) {
		return only[0], nil
	}
	return 0, fmt.Errorf("it has no column %q, and files are matched by the names of their columns; %s", s.Name, suggest("columns", s.Name, d.names))
}

// warnOfExtras tells of the columns that a later file has and the first lacks.
func (c *cursor) warnOfExtras(p *plan) {
	if p.Features != nil || p.applying || c.header.Nameless || len(c.header.Fields) <= c.fieldCount || p.warnedOfExtras {
		return
	}
	first := directoryOf(p.header)
	extras := slices.DeleteFunc(directoryOf(c.header).names, func(name string) bool { return first.matches(name) != nil })
	if p.warnedOfExtras = len(extras) > 0; p.warnedOfExtras {
		p.step.Warnf("%s has columns that the first file lacks, and they are left out: %s", c.name(), listed(extras, "and"))
	}
}

// fill reads until rows are pending, and returns io.EOF when none are left.
func (c *cursor) fill(ctx context.Context, p *plan) error {
	for c.left == 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch, err := c.sources[0].Read(ctx, c.uses)
		switch ended := errors.Is(err, io.EOF); {
		case ended && len(c.sources) == 1:
			return io.EOF
		case ended:
			c.sources = c.sources[1:]
			if err = c.open(ctx); err == nil {
				err = c.bind(p, false)
				c.warnOfExtras(p)
				p.preparedApart = p.preparedApart || !c.test && !bytes.Equal(c.header.Metadata["preparation"], p.header.Metadata["preparation"])
			}
		case err == nil:
			err = c.accept(p, batch)
		default:
			err = c.blame(err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) accept(p *plan, batch Batch) error {
	for _, note := range batch.Notes {
		p.note(note)
	}
	c.pending, c.left = make([]schemas.Column, len(c.slots)), -1
	for i, number := range c.slots {
		s := p.slots[number]
		if s.role == unused || c.fields[i] < 0 {
			continue
		}
		column := batch.Columns[c.fields[i]]
		if c.left >= 0 && column.Len() != c.left {
			return c.blame(fmt.Errorf("%s has %s and the others have %d", s.title(), phrase.Count(column.Len(), "row"), c.left))
		}
		column, err := s.conform(column, c.read-c.start)
		if err != nil {
			return c.blame(err)
		}
		c.pending[i], c.left = column, column.Len()
	}
	if c.left < 0 {
		return c.blame(errors.New("it has none of the columns that are needed"))
	}
	return nil
}

// hand moves the next n pending rows into a batch.
func (c *cursor) hand(p *plan, b rows, n int) {
	for i, number := range c.slots {
		if b.columns[number] = c.pending[i].Slice(0, n); c.fields[i] < 0 && p.slots[number].role != unused {
			b.columns[number] = nulls(n)
		}
		c.pending[i] = c.pending[i].Slice(n, c.left)
	}
	if c.left -= n; c.left == 0 {
		c.pending = nil
	}
	c.read += int64(n)
}

func nulls(n int) schemas.Column { return schemas.Floats("", slices.Repeat([]float64{nan}, n)) }
