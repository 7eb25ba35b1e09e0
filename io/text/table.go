package text

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"

	"github.com/krr-toolkit/krr/schemas"
)

// edgeRows is how many rows a summary shows at each end.
const edgeRows = 5

// gap stands in a list of rows for those left out.
const gap = -1

// WriteTable writes a table aligned for reading, with numbers to five
// significant digits. A flat table is written whole. One that holds a matrix is
// summarised by its shape and its first and last rows.
func WriteTable(w io.Writer, t schemas.Table) error {
	out := bufio.NewWriter(w)
	rows := make([]int, t.Len())
	for i := range rows {
		rows[i] = i
	}
	if slices.ContainsFunc(t.Columns, func(c schemas.Column) bool { return c.Type == schemas.List }) {
		fmt.Fprintf(out, "%s\n\n", shape(t))
		if len(rows) > 2*edgeRows+1 {
			rows = slices.Replace(rows, edgeRows, len(rows)-edgeRows, gap)
		}
	}
	columns := make([][]string, len(t.Columns))
	for j, c := range t.Columns {
		columns[j] = layOut(c, rows)
	}
	line := make([]string, len(columns))
	for i := range len(rows) + 2 {
		for j, cells := range columns {
			line[j] = cells[i]
		}
		fmt.Fprintln(out, strings.TrimRight(strings.Join(line, "  "), " "))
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
			line += fmt.Sprintf("; %s is %s × %s", printable(c.Name), rows, humanize.Comma(int64(c.Lists.Cols)))
		}
	}
	return line
}

// layOut returns a column's name, a rule and its cells, all of one width. Numbers go to the right.
func layOut(c schemas.Column, rows []int) []string {
	cells := append([]string{printable(c.Name), ""}, cellsOf(c, rows)...)
	width := 0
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
	return cells
}
