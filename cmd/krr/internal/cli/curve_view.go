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

// curveView returns the readable form of a curve, in about 100 columns: the answer,
// on a terminal a drawing, then the few columns that matter, then what they mean.
func (s *shell) curveView(rows []schemas.CheckedRow, exact bool) writer {
	return func(w io.Writer, whole schemas.Table) error {
		var out bytes.Buffer
		if answer := whole.History[len(whole.History)-1].Answer; answer != "" {
			out.WriteString(wrap(answer, 100) + "\n\n")
		}
		if s.toTerminal() && len(rows) > 2 {
			options := s.chartOptions()
			options.Width = min(options.Width, 100)
			// A curve that has no picture still has its numbers.
			if options.Write(&out, "text", whole) == nil {
				out.WriteByte('\n')
			}
		}
		view := curveView(rows)
		if err := text.WriteTable(&out, view.table(whole)); err != nil {
			return err
		}
		out.WriteString("\n" + strings.Join(view.legend(exact), "\n") + "\n")
		_, err := out.WriteTo(w)
		return err
	}
}

// wrap breaks a text into lines of at most so many characters.
func wrap(text string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len([]rune(lines[last]+word)) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

type curveView []schemas.CheckedRow

func (v curveView) has(test func(schemas.CheckedRow) bool) bool { return slices.ContainsFunc(v, test) }

func hasFresh(r schemas.CheckedRow) bool { return !math.IsNaN(r.EgFresh) }
func isExtrapolated(r schemas.CheckedRow) bool {
	return r.Extrapolated && (hasFresh(r) || r.Metric != "")
}

// isShifted allows for the rounding of two ways to one sum.
func isShifted(r schemas.CheckedRow) bool { return math.Abs(r.Eg-r.EgMatched) > 1e-9*r.Eg }

// table leads with the number to trust.
func (v curveView) table(whole schemas.Table) (shown schemas.Table) {
	show := func(wanted bool, names ...string) {
		for _, name := range names {
			if column, _ := whole.Column(name); wanted {
				shown.Columns = append(shown.Columns, column)
			}
		}
	}
	fitted, fresh := v[0].Metric != "", v.has(hasFresh)
	best := slices.ContainsFunc(whole.History, func(step schemas.Step) bool { return step.Command == "curve" && step.Options["ridge"] == "best" })
	if first, last := v[0].Kernel, v[len(v)-1].Kernel; first != last {
		labels := make([]string, len(v))
		for i, row := range v {
			labels[i] = row.Kernel.Label
		}
		shown.Columns = append(shown.Columns, schemas.Texts("kernel", labels))
	}
	show(true, "samples")
	if v.has(isExtrapolated) {
		marks := make([]string, len(v))
		for i, row := range v {
			if isExtrapolated(row) {
				marks[i] = "~"
			}
		}
		shown.Columns = append(shown.Columns, schemas.Texts("", marks))
	}
	show(best || len(v) == 1 || v.has(func(r schemas.CheckedRow) bool { return r.Ridge != v[0].Ridge }), "ridge")
	show(fitted, "score", "score_low", "score_high", "estimate")
	show(fresh, "eg_fresh")
	show(fresh && !fitted, "eg_fresh_low", "eg_fresh_high")
	show(true, "eg")
	show(!fresh && !fitted, "bias", "variance")
	show(v.has(isShifted), "eg_matched")
	return shown
}

func (v curveView) legend(exact bool) (lines []string) {
	say := func(wanted bool, text ...string) {
		if wanted {
			lines = append(lines, text...)
		}
	}
	fitted, fresh := v[0].Metric != "", v.has(hasFresh)
	say(fitted, "score is the "+v[0].Metric+" on new data, with a 90% interval; estimate is the squared error.")
	say(fresh && fitted, "eg_fresh is the theory's forecast of that error.")
	say(fresh && !fitted, "eg_fresh is the squared error to expect on new data, with a 90% interval.")
	say(fresh || fitted, "eg is the error on these same rows, training ones included, so it runs low at large sizes.")
	say(!fresh && exact, "eg is the model's predicted squared error on new data.")
	say(!fresh && !fitted && !exact, "eg is the squared error on these same rows, training ones included, so it stands for the error",
		"on new data only at sizes far below their number.")
	say(v.has(isShifted), "eg_matched is what eg would be if testing were like training.")
	say(v.has(isExtrapolated), "~ marks a size that is extrapolated.")
	say(true, "For every column, add -o curve.csv; for a picture, -o curve.svg.")
	return lines
}
