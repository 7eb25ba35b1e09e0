package text

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/krr-toolkit/krr/io/internal/view"
	"github.com/krr-toolkit/krr/schemas"
)

// viewWidth is the terminal that a view fits.
const viewWidth = 100

// WriteView writes a result for a reader, in 100 columns: its answer, a drawing if one is given, its key
// columns and what they mean. Any other table is written as by [WriteTable].
func WriteView(w io.Writer, t schemas.Table, drawing string) error {
	if err := t.Validate(); err != nil {
		return err
	}
	v := view.Of(t)
	if !v.Result {
		return WriteTable(w, t)
	}
	out := bufio.NewWriter(w)
	if v.Answer != "" {
		fmt.Fprintf(out, "%s\n\n", wrap(Escape(v.Answer), 0))
	}
	if drawing != "" {
		fmt.Fprintln(out, drawing)
	}
	rows := shownRows(out, t, v.Table)
	for _, block := range blocks(v, rows) {
		if err := writeAligned(out, block, rows, make([]int, len(block.Columns)), true); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	writeCommon(out, v.Common)
	names := slices.Concat(v.Table.Names(), schemas.Table{Columns: v.Common}.Names())
	writeNotes(out, view.Notes(t, slices.DeleteFunc(names, func(name string) bool {
		return name == "metric" || name == "ridge" || name == "samples" && t.Kind() != schemas.KindPlan // these go without saying
	})))
	if v.Partial {
		fmt.Fprintln(out, "A CSV, JSON or Parquet file has every column.")
	}
	return out.Flush()
}

// blocks cuts a view that is too wide into tables that fit, each with the columns that say which row is which.
func blocks(v view.View, rows []int) []schemas.Table {
	var tables []schemas.Table
	var keyWidth, used int
	for j, c := range v.Table.Columns {
		_, width := layOut(c, rows, 0)
		if j < v.Keys {
			keyWidth += width + 2
			continue
		}
		need := width
		if se, ok := v.Table.Column(c.Name + "_se"); ok { // it stays beside its value
			_, more := layOut(se, rows, 0)
			need += 2 + more
		}
		if tables == nil || used+need > viewWidth && keyWidth < viewWidth*2/3 {
			tables, used = append(tables, schemas.Table{Columns: slices.Clone(v.Table.Columns[:v.Keys])}), keyWidth
		}
		last := &tables[len(tables)-1]
		last.Columns, used = append(last.Columns, c), used+width+2
	}
	if tables == nil {
		return []schemas.Table{v.Table}
	}
	return tables
}

// writeCommon gives the values that every row shares on one line, or if that is too long, on a line each.
func writeCommon(out *bufio.Writer, common []schemas.Column) {
	var pairs []string
	var lines []view.Note
	for _, c := range common {
		value := view.Cells(c, []int{0})[0]
		pairs, lines = append(pairs, c.Name+" "+value), append(lines, view.Note{Column: c.Name, Meaning: value})
	}
	if line := "In every row: " + strings.Join(pairs, ", "); len(line) > viewWidth {
		fmt.Fprintln(out, "In every row:")
		writeNotes(out, lines)
		fmt.Fprintln(out)
	} else if pairs != nil {
		fmt.Fprintf(out, "%s\n\n", line)
	}
}

func writeNotes(out *bufio.Writer, notes []view.Note) {
	indent := 0
	for _, note := range notes {
		indent = max(indent, len(note.Column)+2)
	}
	for _, note := range notes {
		fmt.Fprintf(out, "%-*s%s\n", indent, note.Column, wrap(note.Meaning, indent))
	}
}

// wrap breaks a text into lines that fit the view after an indent, which all but the first are given.
func wrap(text string, indent int) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && indent+runewidth.StringWidth(lines[last]+word) < viewWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", indent))
}
