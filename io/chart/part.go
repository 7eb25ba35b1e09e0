package chart

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// part is some rows of a table, in some order. It is never empty.
type part struct {
	*sheet
	rows  []int
	label string
	// tangled says that nothing tells apart the rows of one key, so that no line can join them.
	tangled bool
}

func (s *sheet) whole() part {
	p := part{sheet: s, rows: make([]int, s.Len())}
	for i := range p.rows {
		p.rows[i] = i
	}
	return p
}

// numbers returns a column, which is null throughout if the table lacks it. A list of one number counts as that number.
func (p part) numbers(name string) []float64 {
	if c, ok := p.Column(name); ok {
		if c = c.Take(p.rows); c.Type == schemas.List && c.Lists.Cols == 1 {
			return column(c.Lists, 0)
		}
		values, err := c.Numbers()
		if err == nil {
			return values
		}
		p.fail(err)
	}
	return slices.Repeat([]float64{math.NaN()}, len(p.rows))
}

func column(m schemas.Matrix, j int) []float64 {
	values := make([]float64, m.Rows)
	for i := range values {
		values[i] = m.At(i, j)
	}
	return values
}

// holds reports whether a column has any number.
func (p part) holds(name string) bool {
	return slices.ContainsFunc(p.numbers(name), func(v float64) bool { return !math.IsNaN(v) })
}

// value returns a column's first row as text.
func (p part) value(name string) string {
	if c, ok := p.Column(name); ok {
		return c.Text(p.rows[0])
	}
	return ""
}

// by divides the rows by their values in some columns: numbers in order, and text as it first appears.
func (p part) by(names ...string) []part {
	var columns []schemas.Column
	for _, name := range slices.Backward(names) {
		if c, ok := p.Column(name); ok {
			if columns = append(columns, c); c.Type != schemas.Text {
				p = p.sortedBy(name)
			}
		}
	}
	var parts []part
	place := map[string]int{}
	for _, row := range p.rows {
		var key strings.Builder
		for _, c := range columns {
			key.WriteString(c.Text(row) + "\x00")
		}
		i, ok := place[key.String()]
		if !ok {
			i, place[key.String()] = len(parts), len(parts)
			parts = append(parts, part{sheet: p.sheet, label: p.label})
		}
		parts[i].rows = append(parts[i].rows, row)
	}
	return parts
}

func (p part) distinct(names ...string) int { return len(p.by(names...)) }

// sortedBy orders the rows by a column of numbers, least first.
func (p part) sortedBy(name string) part { return p.ordered(p.numbers(name), 1) }

// largestFirst orders the rows by a column of numbers, nulls last.
func (p part) largestFirst(name string) part { return p.ordered(p.numbers(name), -1) }

func (p part) ordered(values []float64, sign int) part {
	order := dense.Sequence(len(values))
	slices.SortStableFunc(order, func(i, j int) int { return sign * cmp.Compare(values[i], values[j]) })
	for i, from := range order {
		order[i] = p.rows[from]
	}
	p.rows = order
	return p
}

// ranks returns 1, 2, 3 and so on, one for each row.
func (p part) ranks() []float64 {
	ranks := make([]float64, len(p.rows))
	for i := range ranks {
		ranks[i] = float64(i + 1)
	}
	return ranks
}

// titled puts the part's label after a title.
func (p part) titled(title string) string {
	if p.label == "" {
		return title
	}
	return title + ": " + p.label
}
