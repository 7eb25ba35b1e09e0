package text

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/io/internal/batches"
	"github.com/krr-toolkit/krr/io/internal/view"
	"github.com/krr-toolkit/krr/schemas"
)

// edgeRows is how many rows a summary shows at each end.
const edgeRows = 5

// Escape spells out, as Go does, each character that would break a line or command the terminal.
func Escape(text string) string { return view.Escape(text) }

// WriteTable writes a table aligned for reading, with numbers to five
// significant digits. A flat table is written whole. One that holds a matrix is
// summarised by its shape and its first and last rows.
func WriteTable(w io.Writer, t schemas.Table) error {
	if err := t.Validate(); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	return writeAligned(out, t, shownRows(out, t, t), make([]int, len(t.Columns)), true)
}

// shownRows returns the rows to list. If the columns shown hold a matrix, those are the first and last, and it writes the whole's shape.
func shownRows(out *bufio.Writer, whole, shown schemas.Table) []int {
	rows := indices(shown)
	if slices.ContainsFunc(shown.Columns, func(c schemas.Column) bool { return c.Type == schemas.List }) {
		fmt.Fprintf(out, "%s\n\n", shape(whole))
		if len(rows) > 2*edgeRows+1 {
			rows = slices.Replace(rows, edgeRows, len(rows)-edgeRows, view.Gap)
		}
	}
	return rows
}

// StreamTable writes every row of a table that comes in batches, as WriteTable does a flat one.
// A column widens when a later batch needs it to.
func StreamTable(w io.Writer, stream iter.Seq2[schemas.Table, error]) error {
	out := bufio.NewWriter(w)
	var widths []int
	return batches.Each(stream, func(t schemas.Table, first bool) error {
		if first {
			widths = make([]int, len(t.Columns))
		}
		return writeAligned(out, t, indices(t), widths, first)
	})
}

func indices(t schemas.Table) []int { return dense.Sequence(t.Len()) }

// writeAligned writes some rows in columns of at least the given widths, which it updates.
func writeAligned(out *bufio.Writer, t schemas.Table, rows, widths []int, heading bool) error {
	columns := make([][]string, len(t.Columns))
	for j, c := range t.Columns {
		columns[j], widths[j] = layOut(c, rows, widths[j])
	}
	line := make([]string, len(columns))
	for i := range len(rows) + 2 {
		for j, cells := range columns {
			line[j] = cells[i]
		}
		if heading || i >= 2 {
			fmt.Fprintln(out, strings.TrimRight(strings.Join(line, "  "), " "))
		}
	}
	return out.Flush()
}

func shape(t schemas.Table) string {
	rows := humanize.Comma(int64(t.Len()))
	line := fmt.Sprintf("%s table, %s rows", t.Kind(), rows)
	if t.Len() == 1 {
		line = strings.TrimSuffix(line, "s")
	}
	for _, c := range t.Columns {
		if c.Type == schemas.List {
			line += fmt.Sprintf("; %s is %s × %s", Escape(c.Name), rows, humanize.Comma(int64(c.Lists.Cols)))
		}
	}
	return line
}

// layOut returns a column's name, a rule and its cells, all of one width. Numbers go to the right.
func layOut(c schemas.Column, rows []int, width int) ([]string, int) {
	cells := append([]string{Escape(c.Name), ""}, view.Cells(c, rows)...)
	for _, cell := range cells {
		width = max(width, runewidth.StringWidth(cell))
	}
	cells[1] = strings.Repeat("─", width)
	pad := runewidth.FillRight
	if c.Type == schemas.Float || c.Type == schemas.Int {
		pad = runewidth.FillLeft
	}
	for i, cell := range cells {
		cells[i] = pad(cell, width)
	}
	return cells, width
}
