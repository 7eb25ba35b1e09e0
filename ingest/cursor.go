package ingest

import (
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
	fields     []int // the field of each, in the current source
	uses       []Use
	pending    []schemas.Column // read and not yet handed on, a column for each of slots
	left       int              // rows pending
	read       int64            // rows handed on
	start      int64            // those that came before the current source
}

func (c *cursor) name() string { return c.sources[0].Name() }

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
func (c *cursor) bind(p *plan, planned bool) error {
	if s, ok := c.sources[0].(FrugalSource); ok && p.Subsample+p.TestSubsample > 0 {
		s.BeFrugal()
	}
	d := directoryOf(c.header)
	c.fields, c.uses = make([]int, len(c.slots)), make([]Use, len(d.names))
	answers := answerFields(c.header)
	if c.header.Nameless && c.fieldCount > 0 && len(d.names) != c.fieldCount {
		return c.blame(fmt.Errorf("it has no header and %s, and the first file has %d; give both a header", phrase.Count(len(d.names), "column"), c.fieldCount))
	}
	for i, number := range c.slots {
		s := p.slots[number]
		if s.role == unused {
			continue
		}
		// Columns with no names, or with the same one, can only be matched by their places.
		placed := c.header.Nameless && c.fieldCount > 0 && (s.role != testWeight || !p.testApart)
		switch found := d.matches(s.Name); {
		case planned || placed || len(found) > 1 && slices.Contains(found, s.field):
			c.fields[i] = s.field
		case len(found) == 1:
			c.fields[i] = found[0]
		case len(c.slots) == 1 && len(answers) == 1 && (s.role != feature || s.List):
			c.fields[i] = answers[0]
		default:
			return c.blame(fmt.Errorf("it has no column %q, and files are matched by the names of their columns; %s",
				s.Name, suggest("columns", s.Name, d.names)))
		}
		if f := c.header.Fields[c.fields[i]]; s.role == feature && f.List && s.List && f.Bytes != s.Bytes && !p.passing {
			return c.blame(fmt.Errorf("%q holds image bytes in one file and other numbers in another, so their scales differ; save both in one type", s.Name))
		}
		c.uses[c.fields[i]] = max(c.uses[c.fields[i]], s.use())
	}
	return nil
}

// warnOfExtras tells of the columns that a later file has and the first lacks.
func (c *cursor) warnOfExtras(p *plan) {
	if p.Features != nil || c.header.Nameless || len(c.header.Fields) <= c.fieldCount || p.warnedOfExtras {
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
		if !slices.Contains(p.notes, note) {
			p.notes = append(p.notes, note)
		}
	}
	c.pending, c.left = make([]schemas.Column, len(c.slots)), -1
	for i, number := range c.slots {
		s := p.slots[number]
		if s.role == unused {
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
	return nil
}

// conform checks a column against its role and the batches before it, which had done rows.
func (s *slot) conform(c schemas.Column, done int64) (schemas.Column, error) {
	if c.Type == schemas.List && s.role > target && s.role != kept && hasValues(c) {
		if c.Lists.Cols != 1 {
			return c, fmt.Errorf("%s has %d numbers on a row, where one is needed; for several outputs use `Target` or `Train.Targets`", s.title(), c.Lists.Cols)
		}
		c = unlisted(c)
	}
	if c.Type == schemas.Text && (s.role == trainWeight || s.role == testWeight) {
		values, err := numbersOf(s, c, func(row int) int64 { return done + int64(row) }, "a weight is a number, zero or more")
		return schemas.Floats(c.Name, values), err
	}
	if s.role == label || s.role == kept && c.Type != schemas.List || s.categorical || !hasValues(c) {
		return c, nil
	}
	text, width := c.Type == schemas.Text, max(1, c.Lists.Cols)
	switch {
	case c.Type == schemas.List && c.Lists.Cols == 0 && !s.Sparse:
		return c, fmt.Errorf("%s holds empty lists", s.title())
	case !s.typed:
		s.typed, s.text, s.width, s.List = true, text, width, c.Type == schemas.List
	case text != s.text || s.List != (c.Type == schemas.List):
		return c, fmt.Errorf("%s holds %s from row %d on, and something else in the rows or files before; mend it, or name it in `Drop` or `Categorical`", s.title(), c.Type, done+1)
	case width != s.width && !s.Sparse:
		return c, fmt.Errorf("%s has %s on a row here and %d in the rows before; they must be as many", s.title(), phrase.Count(width, "number"), s.width)
	}
	s.width = max(s.width, width)
	return c, nil
}

// unlisted turns lists of one number into numbers.
func unlisted(c schemas.Column) schemas.Column {
	values := c.Lists.Clone().Data
	for i, null := range c.Null {
		if null {
			values[i] = nan
		}
	}
	return schemas.Floats(c.Name, values)
}

// hand moves the next n pending rows into a batch.
func (c *cursor) hand(b rows, n int) {
	for i, number := range c.slots {
		b.columns[number] = c.pending[i].Slice(0, n)
		c.pending[i] = c.pending[i].Slice(n, c.left)
	}
	if c.left -= n; c.left == 0 {
		c.pending = nil
	}
	c.read += int64(n)
}
