package view

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

var titles = map[schemas.Kind]string{
	schemas.KindCurve: "Learning curve", schemas.KindBreakdown: "Where the error lies", schemas.KindPlan: "Samples needed",
	schemas.KindTrials: "Real fits", schemas.KindGram: "Kernel matrix", schemas.KindTrace: "Optimisation",
	schemas.KindSweep: "Ridge sweep", schemas.KindUnknown: "Table",
}

// dataName finds the files' names at the start of ingest's summary.
var dataName = regexp.MustCompile(`^(.+?): [\d,]+ `)

// Title names a table by its kind and by the data that it came from, or else by its source, which may be empty.
func Title(t schemas.Table, source string) string {
	r := result{t, t.Kind()}
	title := cmp.Or(titles[r.kind], strings.ToUpper(string(r.kind[:1]))+string(r.kind[1:]))
	if len(t.History) > 0 {
		if model, ok := strings.CutPrefix(t.History[0].Command, "synth "); ok {
			source = "the " + model + " model"
		} else if name := dataName.FindStringSubmatch(t.History[0].Summary); name != nil && name[1] != "stdin" {
			source = name[1]
		}
	}
	about := slices.DeleteFunc([]string{cmp.Or(r.option("label"), r.option("target")), source}, func(s string) bool { return s == "" })
	return strings.TrimSuffix(title+": "+strings.Join(about, " in "), ": ")
}

// answer returns the one that the stage gave, or else reads one off the rows.
func (r result) answer() string {
	switch {
	case len(r.History) > 0 && r.History[len(r.History)-1].Answer != "":
		return r.History[len(r.History)-1].Answer
	case r.kind == schemas.KindPlan && r.Len() <= 5:
		return r.planAnswer()
	case r.kind == schemas.KindBreakdown && !r.Has("id"):
		return r.groupAnswer()
	case r.kind == schemas.KindCurve:
		return r.curveAnswer()
	}
	return ""
}

func (r result) planAnswer() string {
	var sentences []string
	sizes, low, high := r.numbers("samples"), r.numbers("samples_low"), r.numbers("samples_high")
	for i, size := range sizes {
		goal := "a squared error of " + r.text("error", i)
		if r.holds("score") {
			goal = cmp.Or(r.text("metric", i), "score") + " " + r.text("score", i)
		}
		if r.Len() > 1 && r.varies("ridge") && r.option("ridge") != "best" {
			goal += fmt.Sprintf(" at ridge %.3g", r.numbers("ridge")[i])
		}
		if math.IsNaN(size) {
			sentences = append(sentences, "No size that can be forecast reaches "+goal+".")
			continue
		}
		sentence := "Reaching " + goal + " takes about " + phrase.Count(int(size), "sample")
		if !math.IsNaN(low[i] + high[i]) {
			sentence += " (" + humanize.Commaf(low[i]) + " to " + humanize.Commaf(high[i]) + ")"
		} else if !math.IsNaN(low[i]) {
			sentence += " (at least " + humanize.Commaf(low[i]) + ", and perhaps more than can be forecast)"
		}
		sentences = append(sentences, sentence+".")
	}
	return strings.Join(sentences, " ")
}

// largest returns the rows of the largest size at which a column holds a number that is not extrapolated.
func (r result) largest(name string) (rows []int) {
	sizes, extrapolated := r.numbers("samples"), r.numbers("extrapolated")
	for i, v := range r.numbers(name) {
		switch {
		case math.IsNaN(v+sizes[i]) || extrapolated[i] == 1:
		case rows == nil || sizes[i] > sizes[rows[0]]:
			rows = []int{i}
		case sizes[i] == sizes[rows[0]]:
			rows = append(rows, i)
		}
	}
	return rows
}

func (r result) samples(row int) string {
	return phrase.Count(int(r.numbers("samples")[row]), "sample")
}

// groupAnswer names the group with the most error, if the rows are those of one model.
func (r result) groupAnswer() string {
	rows, all := r.largest("error_share"), r.numbers("error_share")
	shares := make([]float64, len(rows))
	for i, row := range rows {
		shares[i] = all[row]
	}
	group := Group(r.Table)
	if len(rows) < 2 || floats.Sum(shares) > 1.001 || group == "" {
		return ""
	}
	worst := rows[floats.MaxIdx(shares)]
	return fmt.Sprintf("With %s, the rows where %s is %s hold the most error on new data: %.0f%% of it, from %.0f%% of the test weight.",
		r.samples(worst), group, cmp.Or(r.text(group, worst), "missing"), 100*all[worst], 100*r.numbers("share")[worst])
}

// curveAnswer gives the forecast at the largest size, if there is only one.
func (r result) curveAnswer() string {
	column, name := "eg_fresh", "the theory's forecast of the squared error"
	if r.Has("score") {
		column, name = "score", cmp.Or(r.text("metric", 0), "the score")
	}
	rows := r.largest(column)
	if len(rows) != 1 {
		return ""
	}
	at := func(name string) float64 { return r.numbers(name)[rows[0]] }
	sentence := fmt.Sprintf("With %s, %s on new data is %.3g", r.samples(rows[0]), name, at(column))
	if low, high := at(column+"_low"), at(column+"_high"); low < high {
		sentence += fmt.Sprintf(" (%.3g to %.3g)", low, high)
	}
	return sentence + "."
}

// Group returns the column that a breakdown is by: the first that is not its own.
func Group(t schemas.Table) string {
	r := result{t, schemas.KindBreakdown}
	for _, c := range t.Columns {
		if r.meaning(c.Name) == "" && c.Type != schemas.List {
			return c.Name
		}
	}
	return ""
}
