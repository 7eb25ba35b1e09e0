package view

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/krr-toolkit/krr/schemas"
)

// Gap stands in a list of rows for those left out.
const Gap = -1

// Cells formats the given rows of a column, to be set flush right in type of one width.
func Cells(c schemas.Column, rows []int) []string {
	// Trailing zeros keep a column even, unless all its numbers are short, as ridges and counts are.
	even := c.Type == schemas.Float && slices.ContainsFunc(rows, func(i int) bool { return i != Gap && isRounded(c.Floats[i]) })
	cells := make([]string, len(rows))
	for n, i := range rows {
		switch {
		case i == Gap:
			cells[n] = "⋮"
		case c.IsNull(i):
			cells[n] = "-"
		case c.Type == schemas.Float:
			cells[n] = rounded(c.Floats[i], 5, even)
		case c.Type == schemas.List:
			cells[n] = preview(c.Lists.Row(i))
		default:
			cells[n] = Escape(c.Text(i))
		}
	}
	if c.Type == schemas.Float {
		alignPoints(cells)
	}
	return cells
}

// isRounded reports whether five digits leave out more of v than its rounding error.
func isRounded(v float64) bool {
	shown, _ := strconv.ParseFloat(rounded(v, 5, false), 64)
	return math.Abs(shown-v) > 1e-12*math.Abs(v)
}

// rounded writes v to so many significant digits, but keeps every digit of a whole part under 10⁹.
func rounded(v float64, digits int, trailingZeros bool) string {
	size := math.Abs(v)
	switch {
	case v == 0:
		return "0"
	case math.IsInf(v, 0) || math.IsNaN(v):
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+"))
	case math.Pow10(digits-1) <= size && size < 1e9:
		return strconv.FormatFloat(v, 'f', 0, 64)
	case trailingZeros:
		return strings.TrimSuffix(fmt.Sprintf("%#.*g", digits, v), ".")
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}

// alignPoints pads numbers on the right, so that their decimal points line up when they are set flush right.
func alignPoints(cells []string) {
	fraction := func(cell string) int {
		if at := strings.IndexAny(cell, ".e"); at >= 0 {
			return len(cell) - at
		}
		return 0
	}
	longest := 0
	for _, cell := range cells {
		longest = max(longest, fraction(cell))
	}
	for i, cell := range cells {
		cells[i] += strings.Repeat(" ", longest-fraction(cell))
	}
}

// preview shows the start of a list.
func preview(list []float64) string {
	const most = 3
	var entries []string
	for _, v := range list[:min(most, len(list))] {
		entries = append(entries, rounded(v, 3, false))
	}
	if len(list) > most {
		entries = append(entries, "…")
	}
	return "[" + strings.Join(entries, ", ") + "]"
}

// Escape spells out, as Go does, each character that would break a line or command the terminal.
func Escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
