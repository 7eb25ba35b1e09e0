package source

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

var (
	errUnsettled = errors.New("its column's type is not known yet")
	errNotUTF8   = errors.New("is not UTF-8 text; name the file's encoding, as in `Encoding` windows-1252")
)

// parser turns one chunk of delimited text into columns. It only reads the state that it shares.
type parser struct {
	*delimited
	uses []ingest.Use
	data []byte
	last bool // the text ends with this chunk
	// end is where its rows end in data, and filled where the blank lines at the end of the text start.
	end, filled int

	finished              []schemas.Column
	sums                  sums
	rows, lines, comments int
	err                   error
	start                 int // where the record that has the error starts

	// floats holds the columns of numbers, one after another, and quick is the start and the decimal mark of each.
	floats   []float64
	quick    []quickColumn
	builders []*builder
}

type quickColumn struct {
	start int32 // −1 for a column that is not read as numbers
	mark  byte
}

func (p *parser) parse() {
	p.rows, p.comments, p.lines, p.err = 0, 0, countLines(p.data), nil
	p.prepare(min(p.lines, len(p.data)/len(p.columns)) + 1)
	for p.start = 0; p.start < p.end; p.rows++ {
		if p.start = p.skipGaps(p.start); p.start >= p.end {
			break
		}
		next, err := p.record(p.start)
		if p.err = err; err != nil {
			break
		}
		p.start = next
	}
	for j, b := range p.builders {
		if b != nil && b.bloated() {
			p.rows, p.start, p.err = 0, 0, fmt.Errorf("column %q %w", p.columns[j].name, errEmptyLists)
		}
	}
	p.finished = make([]schemas.Column, len(p.columns))
	for j, q := range p.quick {
		if q.start >= 0 {
			p.finished[j] = schemas.Floats(p.columns[j].name, p.floats[q.start:][:p.rows:p.rows])
		} else if p.builders[j] != nil {
			p.finished[j] = p.builders[j].column(p.columns[j].name, p.rows)
		}
	}
	p.sum()
}

// skipGaps passes over comments and blank lines. A blank line that has a cell for each column is a row if there
// is one column or empty rows are kept, unless only such lines follow.
func (p *parser) skipGaps(i int) int {
	n := len(p.columns)
	for i < p.end && p.data[i]-'0' >= 10 {
		if p.delimiter.isBlank(p.data, i) {
			next := nextLine(p.data, i)
			whole := p.keepEmpty && p.delimiter != ' ' && bytes.Count(p.data[i:next], []byte{byte(p.delimiter)}) >= n-1
			if (n == 1 || whole) && i < p.filled {
				break
			}
			i = next
			continue
		}
		if p.data[i] != '#' && !bytes.HasPrefix(p.data[i:], []byte(`""`)) {
			break
		}
		cells, next, err := p.delimiter.record(nil, p.data, i)
		r := record{cells: cells}
		comment := p.data[i] == '#' && (len(cells) < n || r.extent() > n || n == 1 && p.data[i+1] == ' ')
		if err != nil || !comment && (r.filled() > 0 || n == 1 || p.keepEmpty && len(cells) >= n) {
			break
		}
		if i = next; comment {
			p.comments++
		}
	}
	return i
}

// prepare makes room for some rows.
func (p *parser) prepare(rows int) {
	rows |= 1 // an odd stride spreads the columns over the cache
	p.quick, p.builders = make([]quickColumn, len(p.columns)), make([]*builder, len(p.columns))
	size := 0
	for j, c := range p.columns {
		p.quick[j].start = -1
		switch {
		case p.uses[j] == ingest.Skip:
		case c.kind == lists, c.kind == bitStrings && p.uses[j] == ingest.AsValues:
			p.builders[j] = &builder{lists: true}
		case p.uses[j] != ingest.AsValues || c.kind == words:
			p.builders[j] = &builder{ends: make([]int32, 0, rows)}
		default:
			p.quick[j], size = quickColumn{int32(size), c.mark}, size+rows
			if c.mark == byte(p.delimiter) {
				p.quick[j].mark = noMark
			}
			if c.kind != numbers || p.missing.numeric {
				p.quick[j].mark = 0 // every cell needs a closer look
			}
		}
	}
	p.floats = p.room(size)
}

// record stores the record at data[i:] and returns where the next starts.
func (p *parser) record(i int) (int, error) {
	data, d, floats, more := p.data, p.delimiter, p.floats[min(p.rows, len(p.floats)):], true
	for j, q := range p.quick {
		if !more {
			return i, fmt.Errorf("it has %s and the table has %d columns; mend the row (the file may be cut short), or give `Delimiter`", phrase.Count(j, "cell"), len(p.quick))
		}
		if q.mark != 0 {
			if v, end := plainNumber(data, i, q.mark); end > i && d.ends(data[end]) {
				if floats[q.start], i = v, end+1; data[end] != byte(d) || d == ' ' {
					i, more = d.advance(data, end)
				}
				continue
			}
		}
		cell, end, err := d.cell(data, i)
		if err != nil {
			return i, err
		}
		if err := p.store(j, cell); err != nil {
			return i, p.explain(j, cell, err)
		}
		i, more = d.advance(data, end)
	}
	for more {
		cell, end, err := d.cell(data, i)
		if err != nil || len(cell) > 0 {
			return i, fmt.Errorf("it has more cells than the table's %d columns; give the header a name for each, or put quotes round a cell that holds the delimiter, or give `Delimiter`", len(p.quick))
		}
		i, more = d.advance(data, end)
	}
	return i, nil
}

// explain blames a bad cell on its row's length when that is wrong too.
func (p *parser) explain(j int, cell []byte, err error) error {
	cells, _, unsplit := p.delimiter.record(nil, p.data, p.start)
	if unsplit != nil {
		return unsplit
	}
	if n := (record{cells: cells}).extent(); len(cells) < len(p.columns) || n > len(p.columns) {
		return fmt.Errorf("it has %s and the table has %d columns; mend the row or remove it", phrase.Count(n, "cell"), len(p.columns))
	}
	return fmt.Errorf("column %q: %.40q %w", p.columns[j].name, cell, err)
}

// store keeps a cell that is not a plain number in a column of numbers.
func (p *parser) store(j int, cell []byte) error {
	c, b, trimmed := &p.columns[j], p.builders[j], bytes.TrimSpace(cell)
	switch {
	case p.uses[j] == ingest.Skip:
		return nil
	case len(cell) > maxCellBytes && c.kind != lists:
		return fmt.Errorf("is longer than the limit of %d MB; name the column in `Drop`", maxCellBytes>>20)
	case !c.settled() && !p.missing.certain(trimmed) && (c.kind == unknown || hasMark(trimmed)):
		return errUnsettled
	case b == nil:
		var err error
		p.floats[int(p.quick[j].start)+p.rows], err = p.value(c, trimmed)
		return err
	case c.kind == lists && !p.missing.any(trimmed):
		return b.addList(trimmed, appendList)
	case b.lists && !p.missing.any(trimmed):
		return b.addList(trimmed, appendBits)
	case c.kind == words && p.uses[j] == ingest.AsWritten && len(cell) > 0:
	case p.missing.certain(trimmed), c.kind != words && p.missing.any(trimmed):
		b.addNull()
		return nil
	default:
		cell = c.respell(trimmed)
	}
	if !utf8.Valid(cell) {
		return errNotUTF8
	}
	b.addText(cell)
	return nil
}

// hasMark reports whether a cell is a number that cannot be read without knowing the decimal mark.
func hasMark(cell []byte) bool { return bytes.ContainsAny(cell, ".,") && isNumber(cell) }

// value reads a cell of a column of numbers or booleans.
func (p *parser) value(c *column, cell []byte) (float64, error) {
	if p.missing.any(cell) {
		return math.NaN(), nil
	}
	const remedy = "mend it, or give its spelling to `NA`, or name the column in `Drop` or `Categorical`"
	if c.kind == booleans {
		switch v, ok := boolean(cell); {
		case !ok:
			return 0, errors.New("is neither true nor false, as the column's other cells are; " + remedy)
		case v:
			return 1, nil
		}
		return 0, nil
	}
	if c.ambiguous && hasMark(cell) {
		return 0, errors.New("could have a decimal mark or a thousands separator; give `Decimal` point or `Decimal` comma")
	}
	v, _, ok := number(cell, c.mark)
	switch {
	case ok:
		return v, nil
	case isNumber(cell):
		return 0, fmt.Errorf("does not have the decimal mark %q of the other numbers; write them all with one mark, which `Decimal` may name", c.mark)
	}
	return 0, errors.New("is not a number, as the column's other cells are; " + remedy)
}

// respell gives the numbers and booleans of a column that is wanted as text their plain spelling.
func (c *column) respell(cell []byte) []byte {
	if c.kind == booleans {
		if _, ok := boolean(cell); ok {
			return bytes.ToLower(cell)
		}
	}
	if c.kind == numbers && !c.ambiguous {
		if _, plain, ok := number(cell, c.mark); ok && plain != "" {
			return []byte(plain)
		}
	}
	return cell
}
