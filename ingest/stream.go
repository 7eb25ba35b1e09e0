package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// stream reads a split: its main sources, with its labels and targets beside them.
type stream struct {
	main  *cursor
	sides map[role]*cursor
	all   []*cursor
	// blank lists the slots that mean nothing for this split, and are filled with zeros.
	blank []int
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
			return nil, s.mismatch(c, have)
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
		switch {
		case planned && p.testApart && slot.role == testWeight, !planned && (slot.role == trainWeight || slot.role == identity):
			s.blank = append(s.blank, i)
		case slot.role != unused:
			c.slots = append(c.slots, i)
		}
	}
	s.main.fieldCount = len(p.header.Fields)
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
			return rows{}, short.blame(fmt.Errorf("it ends after %s and %s has more; %s", phrase.Count(short.read, "row"), long.name(), oneAnswerEach))
		}
		if n < 0 || c.left < n {
			n = c.left
		}
	}
	if n == 0 {
		return rows{}, io.EOF
	}
	b := rows{columns: make([]schemas.Column, len(p.slots)), seq: make([]int64, n), source: s.main.name(), start: s.main.start}
	for i := range b.seq {
		b.seq[i] = s.main.read + int64(i)
	}
	for _, c := range s.all {
		c.hand(b, n)
	}
	for _, slot := range s.blank {
		b.columns[slot] = schemas.Ints("", make([]int64, n))
	}
	return b, nil
}

// checkSides counts the answers that were not needed, if the number of rows is
// known, since one too many or too few means that all may be out of step.
func (s *stream) checkSides(ctx context.Context, p *plan) error {
	for _, c := range s.all[1:] {
		if s.total() == 0 || c.header.Rows > 0 {
			continue
		}
		for err := error(nil); !errors.Is(err, io.EOF); {
			c.read, c.left = c.read+int64(c.left), 0
			if err = c.fill(ctx, p); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
		}
		if c.read != s.total() {
			return s.mismatch(c, c.read)
		}
	}
	return nil
}

func (s *stream) mismatch(side *cursor, rows int64) error {
	return side.blame(fmt.Errorf("it has %s and %s has %s; %s", phrase.Count(rows, "row"), s.main.name(), phrase.Count(s.total(), "row"), oneAnswerEach))
}

const oneAnswerEach = "each row needs one answer (if a first line of text is misread, give `Header` or `Header` false)"
