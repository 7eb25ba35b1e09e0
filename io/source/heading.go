package source

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
)

// heading tells titles, names and units from data, among the first records of a text.
type heading struct {
	data      []byte
	delimiter delimiter
	missing   spellings
	records   []record
	width     int    // the usual number of cells
	fullest   int    // the most cells that a record fills
	valued    []bool // the columns that mostly hold numbers, booleans or lists
}

func newHeading(data []byte, d delimiter, missing spellings) heading {
	h := heading{data: data, delimiter: d, missing: missing, records: d.sample(data)}
	h.width, _ = usualWidth(h.records)
	lead, seen := make([]int, h.width), make([]bool, h.width)
	for _, r := range h.records {
		h.fullest = max(h.fullest, min(h.width, r.filled()))
		for j, cell := range r.cells[:min(h.width, len(r.cells))] {
			// Words above a column's first value are its heading, and do not count against it.
			if value := isValue(cell); value {
				lead[j], seen[j] = lead[j]+1, true
			} else if seen[j] && !missing.any(cell) {
				lead[j]--
			}
		}
	}
	for j := range lead {
		h.valued = append(h.valued, seen[j] && lead[j] >= 0 && (len(h.records) < 10 || lead[j] > 1))
	}
	return h
}

func isValue(cell []byte) bool {
	_, isBoolean := boolean(cell)
	return isBoolean || isNumber(cell) || isList(cell)
}

func isList(cell []byte) bool {
	_, err := appendList(nil, cell)
	return err == nil || errors.Is(err, errElided)
}

// split returns the values and the words that a record has in the columns of values.
func (h heading) split(r record) (values, words [][]byte) {
	for j, valued := range h.valued {
		switch cell := r.at(j); {
		case !valued:
		case isValue(cell):
			values = append(values, cell)
		case !h.missing.any(cell):
			words = append(words, cell)
		}
	}
	return values, words
}

// spans reports whether a record is as wide as the table, unlike a title or a comment.
func (h heading) spans(i int) bool {
	r := h.records[i]
	filled, n := r.filled(), len(r.cells)
	if len(r.cells[0]) == 0 {
		filled++ // an index needs no name
	}
	if h.delimiter == ' ' && string(r.cells[0]) == "#" {
		n--
	}
	comment := bytes.HasPrefix(r.cells[0], []byte("#")) && (n != h.width || h.width == 1 && bytes.HasPrefix(r.cells[0], []byte("# ")))
	below := h.records[i+1:]
	next := slices.IndexFunc(below, func(r record) bool { return !bytes.HasPrefix(r.cells[0], []byte("# ")) })
	oneShort := n == h.width-1 && n > 1 && next >= 0 && len(below[next].cells) == h.width
	return (n >= h.width || oneShort) && 2*filled > h.fullest && !comment
}

// findNames returns the likeliest of the rows of words from top on: the one with the most different cells.
func (h heading) findNames(top int) int {
	score := func(r record) int {
		if r.extent() > h.width && string(r.cells[0]) != "#" {
			return 0
		}
		return distinct(r)
	}
	for i := top; i < min(len(h.records), top+10); i++ {
		r := h.records[i]
		values, words := h.split(r)
		switch {
		case !h.spans(i):
		case len(words) == 0 || len(values) > len(words):
			return top
		case len(values) == 0:
			afterGap := i > 0 && h.records[i-1].end < r.start
			if lead := score(r) - score(h.records[top]); lead > 0 || lead == 0 && afterGap {
				top = i
			}
		}
	}
	return top
}

// findTop returns the first record of the table, and whether it names the columns. header is the user's word on that.
func (h heading) findTop(header *bool) (top int, named bool, err error) {
	for top < len(h.records) && !h.spans(top) {
		top++
	}
	if top %= len(h.records); header == nil || *header {
		top = h.findNames(top)
	}
	if header != nil {
		named = *header
	} else if h.isSymmetric(top) {
		named = false
	} else if named, err = h.isNames(top); err != nil {
		return 0, false, err
	}
	// With no header, a row that is mostly empty is still data.
	for !named && top > 0 && h.isData(h.records[top-1]) {
		top--
	}
	if !named && header == nil && top == 1 && h.width == 2 && h.delimiter == ',' && !bytes.ContainsAny(h.records[0].cells[0], " #") && !bytes.Contains(h.data, []byte(".")) {
		return 0, false, fmt.Errorf("line 1 has one cell and the next has two: for one column with decimal commas give `Delimiter` ';', and for two below a title give `SkipRows` 1")
	}
	return top, named, nil
}

// isSymmetric reports whether a row of numbers comes again as the first column, as in a kernel's matrix.
func (h heading) isSymmetric(top int) bool {
	r, column := h.records[top], firstColumn(h.records[top:])
	n := min(len(r.cells), len(column.cells))
	return n > 2 && slices.EqualFunc(r.cells[:n], column.cells, func(a, b []byte) bool {
		x, _, isX := number(a, '.')
		y, _, isY := number(b, '.')
		return isX && isY && math.Abs(x-y) <= 1e-4*math.Abs(x)
	}) && !counts(r.cells)
}

func (h heading) isData(r record) bool {
	values, words := h.split(r)
	return len(words) == 0 && len(values) > 0
}

func distinct(r record) int {
	set := map[string]bool{"": true}
	for _, cell := range r.cells {
		set[view(cell)] = true
	}
	return len(set) - 1
}

// isUnits reports whether a record below the names has words where the numbers should be.
func (h heading) isUnits(r record) bool {
	values, words := h.split(r)
	enough := len(words) > 1 || len(words) == 1 && r.filled() == 1 && h.width > 1
	return len(values) == 0 && enough && !slices.ContainsFunc(words, startsWithDigit)
}

func startsWithDigit(cell []byte) bool {
	cell = bytes.TrimLeft(cell, "<>≤≥=~-+.$€£ ")
	return len(cell) > 0 && cell[0]-'0' < 10 && !bytes.HasPrefix(cell, []byte("1/"))
}
