package text

import (
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/krr-toolkit/krr/io/internal/batches"
	"github.com/krr-toolkit/krr/schemas"
)

// csvInfinity overflows to infinity in every reader. DuckDB takes a column that starts with "inf" for dates.
const csvInfinity = "1e999"

// WriteCSV writes a header and the rows at full precision. A null is an empty
// cell, and a list is "[1,2.5]". Text that a spreadsheet would run as a formula
// gets an apostrophe before it.
func WriteCSV(w io.Writer, t schemas.Table) error { return StreamCSV(w, batches.Of(t)) }

// StreamCSV is WriteCSV for a table that comes in batches.
func StreamCSV(w io.Writer, stream iter.Seq2[schemas.Table, error]) error {
	return batches.Each(stream, func(t schemas.Table, first bool) error {
		if first {
			var header []byte
			for j, name := range t.Names() {
				header = appendCell(appendComma(header, j), name)
			}
			if _, err := w.Write(append(header, '\n')); err != nil {
				return err
			}
		}
		return writeRecords(w, t)
	})
}

func writeRecords(w io.Writer, t schemas.Table) error {
	return writeRows(w, t, func(line []byte, i int) []byte {
		for j := range t.Columns {
			line = appendComma(line, j)
			switch c := &t.Columns[j]; {
			case c.IsNull(i) && len(t.Columns) == 1:
				line = append(line, `""`...) // readers skip a blank line
			case c.IsNull(i):
			case c.Type == schemas.Text:
				line = appendCell(line, c.Texts[i])
			case c.Type == schemas.List:
				line = append(appendValue(append(line, '"'), c, i, csvInfinity), '"')
			default:
				line = appendValue(line, c, i, csvInfinity)
			}
		}
		return line
	})
}

func appendComma(line []byte, index int) []byte {
	if index == 0 {
		return line
	}
	return append(line, ',')
}

var signedNumber = regexp.MustCompile(`^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func appendCell(line []byte, text string) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	if text != "" && text == strings.TrimSpace(text) && !strings.ContainsAny(text, "\",;\t\r\n") {
		return append(line, text...)
	}
	line = append(line, '"')
	line = append(line, strings.ReplaceAll(text, `"`, `""`)...)
	return append(line, '"')
}

// isFormula leaves out a lone sign and a signed number, which are common labels and harmless.
func isFormula(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > 1 && strings.ContainsAny(text[:1], "=+-@") && !signedNumber.MatchString(text)
}
