package source

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/krr-toolkit/krr/internal/phrase"
)

// sampleRecords is how many leading records show a table's layout.
const sampleRecords = 200

// record is a line of the sample that is not blank.
type record struct {
	cells      [][]byte
	start, end int
}

func (r record) at(column int) []byte {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return nil
}

// filled counts the cells that are not empty.
func (r record) filled() (n int) {
	for _, cell := range r.cells {
		n += min(1, len(cell))
	}
	return n
}

// extent returns the number of cells up to the last that is not empty.
func (r record) extent() int {
	n := len(r.cells)
	for n > 0 && len(r.cells[n-1]) == 0 {
		n--
	}
	return n
}

// sample splits the first records. One that cannot be split has the cells before its fault.
func (d delimiter) sample(data []byte) (records []record) {
	for i, cells := 0, 0; i < len(data) && len(records) < sampleRecords && cells < 10*maxColumns; {
		r := record{start: i}
		var err error
		if r.cells, r.end, err = d.record(nil, data, i); err != nil {
			r.cells = append(r.cells, []byte{'"'})
		}
		if i = r.end; r.filled() > 0 {
			records, cells = append(records, r), cells+len(r.cells)
		}
	}
	return records
}

// usualWidth returns the commonest number of cells above one, and how many records have it.
// It is 1 when most of the records from there on have a single cell.
func usualWidth(records []record) (width, agreeing int) {
	counts, singles := map[int]int{}, 0
	for _, r := range records {
		n := len(r.cells)
		switch counts[n]++; {
		case n > 1 && counts[n] >= agreeing:
			width, agreeing = n, counts[n]
		case n == 1 && width > 0 && !bytes.HasPrefix(r.cells[0], []byte("#")):
			singles++
		}
	}
	if width == 0 || singles > agreeing {
		return 1, 0
	}
	return width, agreeing
}

// findDelimiter returns the delimiter that splits the largest share of records alike. On a
// tie the comma loses, since it may be a decimal mark, and spaces must separate numbers.
func findDelimiter(data []byte) delimiter {
	best, most := delimiter(','), 0.0
	for _, d := range []delimiter{'\t', ';', '|', ',', ' '} {
		if d != ' ' && bytes.IndexByte(data, byte(d)) < 0 {
			continue
		}
		records := d.sample(data)
		_, agreeing := usualWidth(records)
		share := float64(agreeing) / float64(len(records))
		if d == ' ' && share > 0 && !mostlyNumbers(records[len(records)-1].cells) {
			continue
		}
		if share > most || d == ' ' && best == '\t' && share == most && joinsNumbers(best.sample(data)) {
			best, most = d, share
		}
	}
	if most == 0 && bytes.IndexByte(data, ',') >= 0 {
		return '\t' // one column, whose commas are its own
	}
	return best
}

// joinsNumbers reports whether the last record has several numbers in one cell, as when spaces align numbers and a tab comes before a name.
func joinsNumbers(records []record) bool {
	return slices.ContainsFunc(records[len(records)-1].cells, func(cell []byte) bool {
		fields := bytes.Fields(cell)
		return len(fields) > 1 && !isNumber(cell) && mostlyNumbers(fields)
	})
}

func mostlyNumbers(cells [][]byte) bool {
	numbers := 0
	for _, cell := range cells {
		if isNumber(cell) || usualMissing.certain(cell) {
			numbers++
		}
	}
	return 2*numbers > len(cells)
}

// layout is where a table starts in its text, and what its columns are called.
type layout struct {
	names    []string
	nameless bool
	body     int // where the rows start
	notes    []string
}

// findLayout finds the header, and the title above it and the units below it, if there are any.
func findLayout(data []byte, d delimiter, o Options) (layout, error) {
	h := newHeading(data, d, spellingsOf(o.NA))
	if len(h.records) == 0 {
		return layout{}, errEmpty
	}
	if slices.ContainsFunc(h.records, func(r record) bool { return len(r.cells) > maxColumns }) {
		return layout{}, errWide
	}
	if o.matrix && !slices.ContainsFunc(h.records[0].cells, func(cell []byte) bool { return !isNumber(cell) }) {
		o.Header = new(false)
	}
	top, named, err := h.findTop(o.Header)
	if err != nil {
		return layout{}, err
	}
	var l layout
	if top > 0 {
		l.notes = append(l.notes, fmt.Sprintf("skipped %s above the table", phrase.Count(top, "line")))
	}
	first := top
	if l.body = h.records[top].start; named {
		for first++; first < len(h.records) && first <= top+2 && h.isUnits(h.records[first]); first++ {
			l.notes = append(l.notes, fmt.Sprintf("skipped the row of units %.40q", bytes.TrimSpace(data[h.records[first].start:h.records[first].end])))
		}
		l.body = h.records[first-1].end
		l.names, err = h.names(h.records[top], h.records[first:])
		return l, err
	}
	if top == 0 {
		l.body = 0 // in one column, a blank first line is a missing value
	}
	for i := range h.extent(h.records[top:]) {
		l.names = append(l.names, placeName(i))
	}
	l.nameless, l.notes = true, append(l.notes, "no header row")
	return l, nil
}

func placeName(column int) string { return fmt.Sprintf("column%d", column+1) }

// extent returns how many columns hold anything in the records of the usual width.
func (h heading) extent(records []record) (n int) {
	for _, r := range records {
		if len(r.cells) == h.width || n == 0 {
			n = max(n, r.extent())
		}
	}
	return n
}

// names returns the names of the columns. An index that has no name keeps none.
func (h heading) names(header record, rows []record) (names []string, err error) {
	extent := h.extent(rows)
	if len(header.cells) == h.width-1 && header.extent() == extent-1 && rowNames(rows) {
		header.cells = slices.Insert(slices.Clone(header.cells), 0, nil) // as R's write.table leaves it
	}
	for i := range max(header.extent(), min(extent, len(header.cells))) {
		name := header.cells[i]
		if i == 0 {
			name = bytes.TrimPrefix(name, []byte("# ")) // as numpy's savetxt writes it
		}
		if !utf8.Valid(name) {
			return nil, fmt.Errorf("the name of column %d, %.40q, %w", i+1, name, errNotUTF8)
		}
		if i > 0 && len(name) == 0 && slices.ContainsFunc(rows, func(r record) bool { return len(r.at(i)) > 0 }) {
			name = []byte(placeName(i))
		}
		names = append(names, string(name))
	}
	if h.delimiter == ' ' && len(names) == h.width+1 && names[0] == "#" {
		names = names[1:]
	}
	return names, nil
}

// rowNames reports whether the first column names the rows: it has different words, or different whole numbers.
func rowNames(rows []record) bool {
	seen := map[string]bool{}
	for _, r := range rows {
		name := string(r.cells[0])
		if seen[name] || isNumber(r.cells[0]) && isFraction(r.cells[0]) {
			return false
		}
		seen[name] = true
	}
	return len(rows) > 2
}
