package source

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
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
	return err == nil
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
	oneShort := n == h.width-1 && n > 1 && i+1 < len(h.records) && len(h.records[i+1].cells) == h.width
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
	} else if named, err = h.isNames(top); err != nil {
		return 0, false, err
	}
	// With no header, a row that is mostly empty is still data.
	for !named && top > 0 && h.isData(h.records[top-1]) {
		top--
	}
	if !named && header == nil && top == 1 && h.width == 2 && h.delimiter == ',' && !bytes.ContainsAny(h.records[0].cells[0], " #") && !bytes.Contains(h.data, []byte(".")) {
		return 0, false, fmt.Errorf("line 1 has one cell and the next has two: for one column with decimal commas give --delimiter ';', and for two below a title give --skip-rows 1")
	}
	return top, named, nil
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
	case counts(next):
		return false, nil
	case fromZero && (ownWord && len(values) > 2 || allFractions(next)):
		return true, nil // pandas numbers the columns that have no names
	case ownWord && monotonic(values) && !slices.ContainsFunc(values, notYear) && slices.ContainsFunc(next, notYear):
		return true, nil
	case h.standsOut(r, below):
	case (!fromZero || len(values) < 3) && (len(values) < 8 || !monotonic(values) || monotonic(next)):
		return false, nil
	}
	return false, fmt.Errorf("line %d, %.60q, could be the names of the columns or a row of data; give --header or --no-header",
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
		if valued && ok && !far && (bytes.ContainsAny(r.at(j), ".,e") || !allFractions(cells)) {
			return false
		}
	}
	return true
}

var labelName = regexp.MustCompile(`(?i)^(y|.*(label|class|target|category|name)(e?s)?)$`)

// varied reports whether a long first column has many different cells.
func varied(records []record) bool {
	var column record
	for _, r := range records {
		column.cells = append(column.cells, r.cells[0])
	}
	return len(records) >= 20 && 4*distinct(column) > len(records)
}

// recurs reports whether some word of a record comes again in its column, as names do not.
func (h heading) recurs(r record, below []record) bool {
	for j, cell := range r.cells {
		if len(cell) > 0 && !(j < h.width && h.valued[j] && isValue(cell)) && slices.ContainsFunc(below, func(other record) bool { return bytes.Equal(other.at(j), cell) }) {
			return true
		}
	}
	return false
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

func allFractions(cells [][]byte) bool {
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell []byte) bool { return !bytes.ContainsAny(cell, ".,e") })
}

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
