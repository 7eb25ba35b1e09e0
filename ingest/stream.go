package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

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
	// lookups hold the sides that are matched to the rows by a key, and so are not among all.
	lookups []*lookup
}

func openStream(ctx context.Context, split Split) (*stream, error) {
	s := &stream{sides: map[role]*cursor{}}
	if len(split.Sources) > 0 {
		s.all = []*cursor{{sources: split.Sources}}
	}
	for i, side := range []Source{split.Targets, split.Labels} {
		if side != nil {
			c := &cursor{sources: []Source{side}}
			s.sides[target+role(i)], s.all = c, append(s.all, c)
		}
	}
	s.main = s.all[0] // with no features, that is the answers
	for _, c := range s.all {
		if err := c.open(ctx); err != nil {
			return nil, err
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
		case slot.role != unused && slot.role != joinKey:
			c.slots = append(c.slots, i)
		}
	}
	s.main.fieldCount, s.main.test = len(p.header.Fields), !planned && !p.applying
	for _, c := range s.all[1:] {
		if c.slots == nil {
			return c.blame(errors.New("the training rows have no answers of this kind; give both sets labels, or both targets"))
		}
		if err := c.bind(p, planned); err != nil {
			return err
		}
		if s.lookUp(p, c) {
			continue
		}
		if have, want := c.header.Rows, s.total(); have > 0 && want > 0 && have != want {
			return s.mismatch(c, have)
		}
	}
	s.all = slices.DeleteFunc(s.all, func(c *cursor) bool {
		return slices.ContainsFunc(s.lookups, func(l *lookup) bool { return l.side == c })
	})
	return s.main.bind(p, planned)
}

// next returns the next rows, up to a number, or io.EOF.
func (s *stream) next(ctx context.Context, p *plan, most int) (rows, error) {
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
			n = min(c.left, most)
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
		c.hand(p, b, n)
	}
	for _, slot := range s.blank {
		b.columns[slot] = schemas.Ints("", make([]int64, n))
	}
	for _, l := range s.lookups {
		if err := l.match(ctx, p, b); err != nil {
			return rows{}, err
		}
	}
	return b, nil
}

// checkSides counts the rows and the answers that were not needed, since one too many or too few means that all may be out of step.
func (s *stream) checkSides(ctx context.Context, p *plan) error {
	if s.total() == 0 {
		for err := error(nil); len(s.all) > 1 && !errors.Is(err, io.EOF); {
			if _, err = s.next(ctx, p, math.MaxInt); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
		}
		return nil
	}
	for _, c := range s.all[1:] {
		if c.header.Rows > 0 {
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
