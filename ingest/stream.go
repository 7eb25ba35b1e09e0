package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/schemas"
)

// cursor reads some slots from a series of sources.
type cursor struct {
	sources []Source // the current one first
	header  Header
	slots   []int // the slots that it supplies
	fields  []int // the field of each, in the current source
	uses    []Use
	pending []schemas.Column // read and not yet handed on, a column for each of slots
	left    int              // rows pending
	read    int64            // rows handed on
	start   int64            // those that came before the current source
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
	d := directoryOf(c.header)
	c.fields, c.uses = make([]int, len(c.slots)), make([]Use, len(d.names))
	answers := answerFields(c.header)
	for i, number := range c.slots {
		s := p.slots[number]
		if s.role == unused {
			continue
		}
		// Repeated names can only be matched by their places.
		switch found := d.matches(s.Name); {
		case planned || len(found) > 1 && slices.Contains(found, s.field):
			c.fields[i] = s.field
		case len(found) == 1:
			c.fields[i] = found[0]
		case len(c.slots) == 1 && len(answers) == 1 && (s.role != feature || s.List):
			c.fields[i] = answers[0]
		default:
			return c.blame(fmt.Errorf("column %q of the first file is not here, and columns are matched by name; %s",
				s.Name, suggest("columns", s.Name, d.names)))
		}
		if f := c.header.Fields[c.fields[i]]; s.role == feature && f.List && s.List && f.Bytes != s.Bytes {
			return c.blame(fmt.Errorf("%q holds image bytes in one file and other numbers in another, so their scales differ; save both in one type", s.Name))
		}
		c.uses[c.fields[i]] = max(c.uses[c.fields[i]], s.use())
	}
	return nil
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
			return c.blame(fmt.Errorf("%s has %s and the others have %d", s.title(), count(column.Len(), "row"), c.left))
		}
		column, err := s.conform(column)
		if err != nil {
			return c.blame(err)
		}
		c.pending[i], c.left = column, column.Len()
	}
	return nil
}

// conform checks a column against its role and the batches before it.
func (s *slot) conform(c schemas.Column) (schemas.Column, error) {
	if c.Type == schemas.List && s.role > target && s.role != kept && hasValues(c) {
		if c.Lists.Cols != 1 {
			return c, fmt.Errorf("%s has %d numbers on a row, where one is needed; for several outputs use --target or --target-file", s.title(), c.Lists.Cols)
		}
		c = unlisted(c)
	}
	if s.role == label || s.role == kept || s.categorical || !hasValues(c) {
		return c, nil
	}
	text, width := c.Type == schemas.Text, max(1, c.Lists.Cols)
	switch {
	case c.Type == schemas.List && c.Lists.Cols == 0 && !s.Sparse:
		return c, fmt.Errorf("%s holds empty lists", s.title())
	case !s.typed:
		s.typed, s.text, s.width, s.List = true, text, width, c.Type == schemas.List
	case text != s.text || s.List != (c.Type == schemas.List):
		return c, fmt.Errorf("%s holds %s here and something else in the rows before; mend it, or name it in --drop or --categorical", s.title(), c.Type)
	case width != s.width && !s.Sparse:
		return c, fmt.Errorf("%s has %s on a row here and %d in the rows before; they must be as many", s.title(), count(width, "number"), s.width)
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
		b.columns[number] = slice(c.pending[i], 0, n)
		c.pending[i] = slice(c.pending[i], n, c.left)
	}
	c.left -= n
	c.read += int64(n)
}

// stream reads a split: its main sources, with its labels and targets beside them.
type stream struct {
	main  *cursor
	sides map[role]*cursor
	all   []*cursor
}

func openStream(ctx context.Context, split Split) (*stream, error) {
	s := &stream{main: &cursor{sources: split.Sources}, sides: map[role]*cursor{}}
	s.all = []*cursor{s.main}
	for i, side := range []Source{split.Targets, split.Labels} {
		if side != nil {
			c := &cursor{sources: []Source{side}}
			s.sides[target+role(i)], s.all = c, append(s.all, c)
		}
	}
	for _, c := range s.all {
		if err := c.open(ctx); err != nil {
			return nil, err
		}
		if have, want := c.header.Rows, s.total(); have > 0 && want > 0 && have != want {
			return nil, c.blame(fmt.Errorf("it has %s and %s has %s; each row needs one answer", count(have, "row"), s.main.name(), count(want, "row")))
		}
	}
	return s, nil
}

// total returns the number of rows, or 0 if it is not known yet.
func (s *stream) total() int64 {
	if len(s.main.sources) > 1 || s.main.header.Rows == 0 {
		return 0
	}
	return s.main.start + s.main.header.Rows
}

// bind shares the plan's slots among the cursors. planned says that the plan was made from this stream.
func (s *stream) bind(p *plan, planned bool) error {
	for i, slot := range p.slots {
		c := s.sides[slot.role]
		if c == nil {
			c = s.main
		}
		if slot.role != unused {
			c.slots = append(c.slots, i)
		}
	}
	for _, c := range s.all {
		if c.slots == nil {
			return c.blame(errors.New("the training rows have no answers of this kind; give both sets labels, or both targets"))
		}
		if err := c.bind(p, planned); err != nil {
			return err
		}
	}
	return nil
}

// next returns the next rows, or io.EOF.
func (s *stream) next(ctx context.Context, p *plan) (rows, error) {
	n := -1
	for _, c := range s.all {
		if err := c.fill(ctx, p); err != nil && !errors.Is(err, io.EOF) {
			return rows{}, err
		}
		if n >= 0 && (n == 0) != (c.left == 0) {
			short, long := c, s.main
			if n == 0 {
				short, long = long, short
			}
			return rows{}, short.blame(fmt.Errorf("it ends after %s and %s has more; each row needs one answer (if a first line is misread, give --header or --no-header)",
				count(short.read, "row"), long.name()))
		}
		if n < 0 || c.left < n {
			n = c.left
		}
	}
	if n == 0 {
		return rows{}, io.EOF
	}
	b := rows{columns: make([]schemas.Column, len(p.slots)), seq: sequence(s.main.read, n), source: s.main.name(), start: s.main.start}
	for _, c := range s.all {
		c.hand(b, n)
	}
	return b, nil
}
