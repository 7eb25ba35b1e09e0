package source

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// workbook reads the cells of an xlsx file by their stored types (ECMA-376, part 1, §18).
type workbook struct {
	archive *zip.Reader
	memory  *allowance
	mark    byte // the decimal mark that numbers are written with

	sheets      []sheet
	shared      []string // the texts that cells refer to by number
	sharedBytes int
	dates       []bool // whether each style shows a date or a time
	from1904    bool
}

type sheet struct {
	name, part string
	hidden     bool
}

func (s sheet) String() string { return s.name }

// cell is a cell that is not empty. Columns count from 1.
type cell struct {
	column int
	text   string
}

// readWorkbook reads all but the sheets' cells.
func readWorkbook(ctx context.Context, archive *zip.Reader, mark byte) (*workbook, error) {
	w := &workbook{archive: archive, mark: mark, memory: newAllowance(ctx, "reading the workbook", "save the sheet as CSV")}
	byID, byType := map[string]string{}, map[string]string{}
	err := w.walk("xl/_rels/workbook.xml.rels", func(n *node) error {
		if n.is("Relationships", "Relationship") {
			part, absolute := strings.CutPrefix(n.attribute("Target"), "/")
			if !absolute {
				part = path.Join("xl", part)
			}
			byID[n.attribute("Id")], byType[path.Base(n.attribute("Type"))] = part, part
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = w.walk("xl/workbook.xml", func(n *node) error {
		if n.is("sheets", "sheet") {
			w.sheets = append(w.sheets, sheet{n.attribute("name"), byID[n.attribute("id")], strings.HasSuffix(n.attribute("state"), "idden")})
		} else if n.is("workbook", "workbookPr") {
			w.from1904, _ = strconv.ParseBool(n.attribute("date1904"))
		}
		return nil
	})
	if err == nil {
		err = w.readStyles(byType["styles"])
	}
	if err == nil {
		err = w.readShared(byType["sharedStrings"])
	}
	return w, err
}

var (
	// literal matches the parts of a number format that stand for no digit or date: quoted and
	// escaped text, padding, and colours, currencies and elapsed times in brackets.
	literal  = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)
	dateCode = regexp.MustCompile(`(?i)[ymdhs]`)
)

func isDateFormat(code string) bool {
	code = literal.ReplaceAllString(code, "")
	// A date has no place for a digit, except in the fraction of a second.
	return dateCode.MatchString(code) && !strings.ContainsAny(strings.Split(strings.ToLower(code), "s.0")[0], "0#?")
}

func (w *workbook) readStyles(part string) error {
	custom := map[int]bool{}
	return w.walk(part, func(n *node) error {
		switch id, _ := strconv.Atoi(n.attribute("numFmtId")); {
		case n.is("numFmts", "numFmt"):
			custom[id] = isDateFormat(n.attribute("formatCode"))
		case n.is("cellXfs", "xf"):
			date, ok := custom[id]
			builtIn := id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81
			w.dates = append(w.dates, date || !ok && builtIn)
		}
		return nil
	})
}

func (w *workbook) readShared(part string) error {
	var text []byte
	return w.walk(part, func(n *node) error {
		if n.is("si", "t") || n.is("r", "t") {
			text = append(text, n.text...)
		} else if n.is("sst", "si") {
			w.shared, w.sharedBytes, text = append(w.shared, unescape(text)), w.sharedBytes+len(text)+48, text[:0]
		}
		return w.memory.reserve(w.sharedBytes + 3*len(text))
	})
}

var escaped = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

// unescape restores the characters that XML cannot hold, such as the carriage return _x000D_.
func unescape(text []byte) string {
	return escaped.ReplaceAllStringFunc(string(text), func(code string) string {
		r, _ := strconv.ParseInt(code[2:6], 16, 32)
		return string(rune(r))
	})
}

// eachRow visits the rows that hold anything, until visit returns io.EOF. Rows count from 1.
func (w *workbook) eachRow(s sheet, visit func(row int, cells []cell) error) error {
	var (
		cells       []cell
		value       []byte
		row, column int
		rowBytes    int
	)
	return w.walk(s.part, func(n *node) (err error) {
		switch {
		case n.is("c", "v"), n.is("is", "t"), n.is("r", "t"):
			if value = append(value, n.text...); len(value) > maxCellBytes {
				return errLongCell
			}
		case n.is("row", "c"):
			previous := column
			column = columnOf(n.attribute("r"), previous+1)
			text, ok := w.spell(n, value)
			if !ok || column <= previous || column > maxColumns {
				return damaged(fmt.Errorf("cell %.20s of sheet %q", n.attribute("r"), s))
			}
			if value, rowBytes = value[:0], rowBytes+len(text); text != "" {
				cells = append(cells, cell{column, text})
			}
			return w.memory.reserve(w.sharedBytes + 4*rowBytes)
		case n.is("sheetData", "row"):
			stated, _ := strconv.Atoi(n.attribute("r"))
			if row = max(row+1, min(stated, maxSheetCells+1)); len(cells) > 0 {
				err = visit(row, cells)
			}
			cells, column, rowBytes = cells[:0], 0, 0
		case n.is("worksheet", "sheetData"):
			return io.EOF // what follows is layout
		}
		return err
	})
}

// columnOf returns the column of a reference such as AB12, or else the next.
func columnOf(reference string, next int) (column int) {
	for i := 0; i < min(len(reference), 5) && isLetter(reference[i]); i++ {
		column = 26*column + int(reference[i]|0x20-'a') + 1
	}
	return cmp.Or(column, next)
}

// spell writes a cell's value as text that is read back as the same value.
func (w *workbook) spell(c *node, value []byte) (text string, ok bool) {
	switch kind := c.attribute("t"); {
	case len(value) == 0:
		return "", true
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(view(value)))
		if err != nil || i < 0 || i >= len(w.shared) {
			return "", false
		}
		return w.shared[i], true
	case kind == "b":
		return strconv.FormatBool(string(value) == "1" || string(value) == "true"), true
	case kind != "" && kind != "n":
		return unescape(value), true
	}
	v, err := strconv.ParseFloat(strings.TrimSpace(view(value)), 64)
	if style, _ := strconv.Atoi(c.attribute("s")); style >= 0 && style < len(w.dates) && w.dates[style] {
		return w.spellDate(v), err == nil
	}
	return w.spellNumber(v), err == nil
}

func (w *workbook) spellNumber(v float64) string {
	if math.Abs(v) > 1<<53 {
		return strings.Replace(strconv.FormatFloat(v, 'e', -1, 64), ".", string(cmp.Or(w.mark, '.')), 1)
	}
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if len(text) > 4 && text[len(text)-4] == '.' && w.mark == 0 {
		text += "0" // so that the point cannot be taken to separate thousands
	}
	return strings.Replace(text, ".", string(cmp.Or(w.mark, '.')), 1)
}

// spellDate writes a count of days. Excel counts a 29 February 1900, which shifts its origin by a day.
func (w *workbook) spellDate(days float64) string {
	origin := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if w.from1904 {
		origin = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	moment := time.Unix(origin.Unix()+int64(math.Round(86400*days)), 0).UTC()
	if days >= 0 && days < 1 {
		return moment.Format(time.TimeOnly)
	}
	return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00")
}

// node is an XML element that has just ended.
type node struct {
	xml.StartElement
	parent string
	text   []byte // if it has no children
}

func (n *node) is(parent, name string) bool { return n.Name.Local == name && n.parent == parent }

func (n *node) attribute(name string) string {
	for _, a := range n.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

var (
	errDeep     = fmt.Errorf("its XML is nested deeper than the limit of %d; save the sheet as CSV", maxNesting)
	errLongCell = fmt.Errorf("it has a cell or a tag longer than the limit of %d MB; save the sheet as CSV", maxCellBytes>>20)
)

// walk visits the elements of a part as they end, until visit returns io.EOF. A part that is absent has none.
func (w *workbook) walk(part string, visit func(*node) error) error {
	i := slices.IndexFunc(w.archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, part) })
	if i < 0 {
		return nil
	}
	data, err := unzip(w.archive.File[i])
	if err != nil {
		return err
	}
	token := &io.LimitedReader{R: data}
	decoder, open := xml.NewDecoder(token), make([]node, 1, maxNesting+1)
	var text []byte
	for err == nil {
		token.N = maxCellBytes
		t, failure := decoder.RawToken()
		switch t := t.(type) {
		case xml.StartElement:
			if len(open) > maxNesting {
				return errDeep
			}
			open, text = append(open, node{StartElement: t, parent: open[len(open)-1].Name.Local}), text[:0]
		case xml.CharData:
			text = append(text, t...)
		case xml.EndElement:
			n := &open[len(open)-1]
			if n.text = text; n.Name != t.Name {
				return damaged(fmt.Errorf("%q closes <%s> with </%s>", part, n.Name.Local, t.Name.Local))
			}
			err, open, text = visit(n), open[:len(open)-1], text[:0]
		}
		switch {
		case token.N == 0 || len(text) > maxCellBytes:
			return errLongCell
		case errors.Is(failure, io.EOF) && len(open) == 1:
			return nil
		case failure != nil:
			return damaged(failure)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
