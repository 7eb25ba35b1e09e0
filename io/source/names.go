package source

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// isNames reports whether a record names the columns, or fails if it could as well be data.
func (h heading) isNames(top int) (bool, error) {
	r, below := h.records[top], h.records[top+1:]
	values, words := h.split(r)
	var next [][]byte
	if len(below) > 0 {
		next, _ = h.split(below[0])
	}
	indexed := len(r.cells[0]) == 0 && len(below) > 0 && len(below[0].cells[0]) > 0
	fromZero := (counts(values) || indexed && len(values) == 1) && string(values[0]) == "0"
	ownWord := len(values) < r.filled() && !h.recurs(r, below)
	switch {
	case len(values) == 0 && len(words) > 0:
		return true, nil
	case len(values) == 0:
		// In one column of many different words, such as a file of labels, the first need not come again.
		if again := h.recurs(r, below); again || h.width > 1 || !varied(below) || labelName.Match(r.cells[0]) {
			return !again, nil
		}
	case len(words) > 0:
		// Names may be numbers, such as years, but a first row may also have a typing error.
		if (counts(values) || len(values) > 3 && monotonic(values) || len(words) >= len(values)) && !slices.ContainsFunc(words, startsWithDigit) {
			return true, nil
		}
	case indexed && (fromZero || rowNames(below) && monotonic(values)):
		return true, nil // an index has no name
	case ownWord && !slices.ContainsFunc(values, notYear) && (counts(values) && slices.ContainsFunc(next, notYear) || h.standsOut(r, below)):
		return true, nil
	case counts(next):
		return false, nil
	case fromZero && (ownWord && len(values) > 2 || allFractions(next) && !isGrid(h.records[top:])):
		return true, nil // pandas numbers the columns that have no names
	case h.standsOut(r, below), fromZero && len(values) > 1 && slices.ContainsFunc(next, isFraction):
	case fromZero && len(below) >= 5 && len(values) == 2 && !isGrid(h.records[top:]) && (!comesAgain(r, below, 0) || !comesAgain(r, below, 1)):
	case (!fromZero || len(values) < 3) && (len(values) < 8 || !monotonic(values) || monotonic(next)):
		return false, nil
	}
	return false, fmt.Errorf("line %d, %.60q, could be the names of the columns or a row of data; give `Header` or `Header` false",
		1+countLines(h.data[:r.start]), bytes.TrimSpace(h.data[r.start:r.end]))
}

func notYear(cell []byte) bool {
	v, end := plainNumber(cell, 0, noMark)
	return end != len(cell) || v < 1500 || v > 2100
}

// standsOut reports whether a record's numbers are in order and unlike those below them, as wavelengths over their readings
// are. Each is either whole over nothing but fractions, or further from its column than that is wide.
func (h heading) standsOut(r record, below []record) bool {
	values, _ := h.split(r)
	if len(below) < 20 || !monotonic(values) && (len(values) > 1 || string(values[0]) != "0") {
		return false
	}
	for j, valued := range h.valued {
		var cells [][]byte
		low, high := math.Inf(1), math.Inf(-1)
		for _, other := range below {
			if v, _, ok := number(other.at(j), '.'); ok {
				cells, low, high = append(cells, other.at(j)), min(low, v), max(high, v)
			}
		}
		v, _, ok := number(r.at(j), '.')
		far := len(values) > 1 && (v < 2*low-high || v > 2*high-low)
		if valued && ok && !far && (isFraction(r.at(j)) || !allFractions(cells)) {
			return false
		}
	}
	return true
}

var labelName = regexp.MustCompile(`(?i)^(y|.*(label|class|target|category|name)(e?s)?)$`)

// varied reports whether a long first column has many different cells.
func varied(records []record) bool {
	return len(records) >= 20 && 4*distinct(firstColumn(records)) > len(records)
}

// isGrid reports whether the first column is in order, as the x of a curve is.
func isGrid(records []record) bool { return len(records) > 3 && monotonic(firstColumn(records).cells) }

func firstColumn(records []record) (column record) {
	for _, r := range records {
		column.cells = append(column.cells, r.cells[0])
	}
	return column
}

// recurs reports whether some word of a record comes again in its column, as names do not.
func (h heading) recurs(r record, below []record) bool {
	for j, cell := range r.cells {
		if len(cell) > 0 && (j >= h.width || !h.valued[j] || !isValue(cell)) && comesAgain(r, below, j) {
			return true
		}
	}
	return false
}

func comesAgain(r record, below []record, column int) bool {
	return slices.ContainsFunc(below, func(other record) bool { return bytes.Equal(other.at(column), r.at(column)) })
}

func allFractions(cells [][]byte) bool {
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell []byte) bool { return !isFraction(cell) })
}

func isFraction(cell []byte) bool { return bytes.ContainsAny(cell, ".,e") }

// counts reports whether cells are two or more whole numbers in a row: 0, 1, 2.
func counts(cells [][]byte) bool {
	var previous float64
	for i, cell := range cells {
		v, end := plainNumber(cell, 0, noMark)
		if end != len(cell) || i > 0 && v != previous+1 {
			return false
		}
		previous = v
	}
	return len(cells) > 1
}

// monotonic reports whether cells are two or more numbers that only rise or only fall.
func monotonic(cells [][]byte) bool {
	steps, previous := 0, 0.0
	for i, cell := range cells {
		v, _ := plainNumber(cell, 0, '.')
		if i > 0 {
			steps += cmp.Compare(v, previous)
		}
		previous = v
	}
	return len(cells) > 1 && max(steps, -steps) == len(cells)-1
}
