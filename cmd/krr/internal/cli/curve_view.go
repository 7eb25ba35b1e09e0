package cli

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/io/text"
	"github.com/krr-toolkit/krr/schemas"
)

// curveView returns the readable form of a curve, in about 100 columns: on a
// terminal a drawing, then the few columns that matter, then what they mean.
func (s *shell) curveView(rows []schemas.CheckedRow, exact bool) writer {
	return func(w io.Writer, whole schemas.Table) error {
		var out bytes.Buffer
		if s.toTerminal() && len(rows) > 2 {
			options := s.chartOptions()
			options.Width = min(options.Width, 100)
			// A curve that has no picture still has its numbers.
			if options.Write(&out, "text", whole) == nil {
				out.WriteByte('\n')
			}
		}
		view := curveView(rows)
		if err := text.WriteTable(&out, view.table()); err != nil {
			return err
		}
		out.WriteString("\n" + strings.Join(view.legend(exact), "\n") + "\n")
		_, err := out.WriteTo(w)
		return err
	}
}

type curveView []schemas.CheckedRow

func (v curveView) has(test func(schemas.CheckedRow) bool) bool { return slices.ContainsFunc(v, test) }

func hasFresh(r schemas.CheckedRow) bool       { return !math.IsNaN(r.EgFresh) }
func wasMeasured(r schemas.CheckedRow) bool    { return r.Agrees != nil }
func isExtrapolated(r schemas.CheckedRow) bool { return r.Extrapolated && hasFresh(r) }

// isShifted allows for the rounding of two ways to one sum.
func isShifted(r schemas.CheckedRow) bool { return math.Abs(r.Eg-r.EgMatched) > 1e-9*r.Eg }

// table leads with the number to trust.
func (v curveView) table() schemas.Table {
	whole := schemas.CheckedCurve{Rows: v}.Table()
	var shown schemas.Table
	show := func(wanted bool, names ...string) {
		for _, name := range names {
			if column, _ := whole.Column(name); wanted {
				column.Name = strings.TrimPrefix(name, "eg_fresh_")
				shown.Columns = append(shown.Columns, column)
			}
		}
	}
	fresh, overruled := v.has(hasFresh), v.has(schemas.CheckedRow.Disagrees)
	show(true, "samples")
	show(v.has(func(r schemas.CheckedRow) bool { return r.Ridge != v[0].Ridge }) || len(v) == 1, "ridge")
	show(overruled, "estimate")
	show(fresh && !overruled, "eg_fresh")
	if overruled || v.has(isExtrapolated) {
		shown.Columns = append(shown.Columns, schemas.Texts("", v.marks()))
	}
	show(fresh, "eg_fresh_low", "eg_fresh_high")
	show(fresh && overruled, "eg_fresh")
	show(!fresh, "eg")
	show(!fresh && !overruled, "bias", "variance")
	show(v.has(wasMeasured), "measured")
	show(fresh, "eg")
	show(v.has(isShifted), "eg_matched")
	return shown
}

func (v curveView) marks() []string {
	marks := make([]string, len(v))
	for i, row := range v {
		if row.Disagrees() {
			marks[i] = "*"
		} else if isExtrapolated(row) {
			marks[i] = "~"
		}
	}
	return marks
}

func (v curveView) legend(exact bool) (lines []string) {
	say := func(wanted bool, text ...string) {
		if wanted {
			lines = append(lines, text...)
		}
	}
	fresh := v.has(hasFresh)
	say(v.has(schemas.CheckedRow.Disagrees), "Trust estimate: it is the prediction, or at * the real fits, which contradict it.")
	say(fresh, "eg_fresh is the squared error to expect on new data, with a 90% interval from low to high;",
		"eg is the error on these same rows, training ones included, so it runs low at large sizes.")
	say(!fresh && exact, "eg is the model's predicted squared error on new data.")
	say(!fresh && !exact, "eg is the squared error on these same rows, training ones included, so it stands for the error",
		"on new data only at sizes far below their number.")
	say(v.has(isShifted), "eg_matched is what eg would be if testing were like training.")
	say(v.has(wasMeasured) && fresh, "measured is the mean error of real fits on rows held out from them.")
	say(v.has(wasMeasured) && !fresh, "measured is the mean error of real fits on draws from the training measure.")
	say(v.has(isExtrapolated), "~ marks a size past the training rows, which is extrapolated.")
	say(true, "For every column, add -o curve.csv; for a picture, -o curve.svg.")
	return lines
}
