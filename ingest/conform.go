package ingest

import (
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// conform checks a column against its role and the batches before it, which had done rows.
func (s *slot) conform(c schemas.Column, done int64) (schemas.Column, error) {
	if c.Type == schemas.List && s.role > target && s.role != kept && c.HasValues() {
		if c.Lists.Cols != 1 {
			return c, fmt.Errorf("%s has %d numbers on a row, where one is needed; for several outputs use `Target` or `Train.Targets`", s.title(), c.Lists.Cols)
		}
		c = unlisted(c)
	}
	if c.Type == schemas.Text && (s.role == trainWeight || s.role == testWeight) {
		values, err := numbersOf(s, c, func(row int) int64 { return done + int64(row) }, "a weight is a number, zero or more")
		return schemas.Floats(c.Name, values), err
	}
	if s.role == label || s.role >= group && c.Type != schemas.List || s.categorical && c.Type != schemas.List || !c.HasValues() {
		return c, nil
	}
	if c.Type == schemas.Text && s.role == feature && (!s.typed || s.bits) {
		shortest := shortestBits
		if s.fitted != nil && s.fitted.Coding == schemas.CodingList {
			shortest = s.fitted.Width
		}
		c, s.bits = bitsOf(c, shortest)
	}
	text, width := c.Type == schemas.Text, max(1, c.Lists.Cols)
	switch {
	case s.fitted != nil:
		s.text = text
		return c, s.checkFitted(c, done)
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

// checkFitted refuses new rows that do not give the features that the training rows gave.
func (s *slot) checkFitted(c schemas.Column, done int64) error {
	width, want := max(1, c.Lists.Cols), s.fitted.Width
	switch {
	case s.categorical:
		return fmt.Errorf("%s holds lists from row %d on, and held categories in training", s.title(), done+1)
	case s.Sparse && s.fitted.First == 1 && c.Lists.Cols > 0 && usesEntryZero(c.Lists):
		return fmt.Errorf("%s has an index 0, and the training rows' indices started at 1; write both from the same index", s.title())
	case s.changesScale(c):
		return s.mixedBytes()
	case width == want || s.Sparse && s.fitted.Coding == schemas.CodingList:
		return nil
	}
	return fmt.Errorf("%s has %s on a row, and the training rows had %s there", s.title(), phrase.Count(width, "number"), phrase.Count(want, "feature"))
}

// changesScale reports whether new rows are fractions where training had bytes, or bytes where it had fractions of 1.
func (s *slot) changesScale(c schemas.Column) bool {
	some := func(is func(float64) bool) bool { return slices.ContainsFunc(c.Lists.Data, is) }
	if s.fitted.Bytes {
		return !s.Bytes && some(func(v float64) bool { return v > math.Floor(v) })
	}
	return s.Bytes && len(s.fitted.Fill) > 0 && slices.Max(s.fitted.Fill) <= 1 && some(func(v float64) bool { return v > 127 })
}

func (s *slot) mixedBytes() error {
	return fmt.Errorf("%q holds image bytes in one file and other numbers in another, so their scales differ; save both in one type", s.Name)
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
