// Package view picks from a result what a reader wants first: its answer, its key
// columns and their meanings. The terminal and the HTML page both show it.
package view

import (
	"math"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
)

// View is the readable form of a table.
type View struct {
	// Result is false for a table that is shown as it is.
	Result bool
	// Answer is the result in a sentence or two, if it has one.
	Answer string
	// Table has the key columns. The first Keys of them say which row is which.
	Table schemas.Table
	Keys  int
	// Common has the further columns that are worth a look, and the same in every row.
	Common []schemas.Column
	// Partial says that some columns are in neither.
	Partial bool
}

// Of returns the view of a valid table. Columns that krr did not make, such as tags and groups, are always in it.
func Of(t schemas.Table) View {
	r := result{t, t.Kind()}
	keys, values, common := r.layout()
	if t.Len() == 0 || values == nil {
		return View{Table: t}
	}
	v := View{Result: true, Answer: r.answer()}
	var added []string
	for _, name := range t.Names() {
		if r.meaning(name) == "" {
			added = append(added, name)
		}
	}
	for _, name := range slices.Concat(keys, added, common, values) {
		c, ok := t.Column(name)
		switch {
		case !ok || v.Table.Has(name):
		case name == "extrapolated":
			v.Table.Columns = append(v.Table.Columns, r.tildes())
		case slices.Contains(common, name) && !r.varies(name):
			v.Common = append(v.Common, c.Slice(0, 1))
		default:
			v.Table.Columns = append(v.Table.Columns, c)
		}
		if !slices.Contains(values, name) && !slices.Contains(common, name) {
			v.Keys = len(v.Table.Columns)
		}
	}
	if r.kind == schemas.KindCrossover { // laws that differ, as in stacked tables, follow the sizes' own columns
		v.Table = v.Table.Led(slices.Concat(keys, added, values)...)
	}
	v.Partial = len(v.Table.Columns)+len(v.Common) < len(t.Columns)
	return v
}

// result is a table whose kind is known.
type result struct {
	schemas.Table
	kind schemas.Kind
}

// layout names the columns of the view, or none for a table that is shown as it is.
func (r result) layout() (keys, values, common []string) {
	// A ridge that was chosen is a result, even if it is the same at every size.
	ridge := when(r.Len() == 1 || r.varies("ridge") || r.option("ridge") == "best", "ridge")
	setting := slices.Concat([]string{"samples"}, when(r.any("extrapolated"), "extrapolated"), ridge, when(r.varies("noise"), "noise"))
	common = slices.Concat(r.held("metric", "baseline", "uncovered"), when(ridge == nil, "ridge"), when(r.any("noise") && !r.varies("noise"), "noise"))
	switch r.kind {
	case schemas.KindCurve:
		kernel := r.held("kernel", "bandwidth")
		if !r.varies("kernel") && !r.varies("bandwidth") {
			return setting, r.curveColumns(r.holds("score") || !r.Has("score")), append(kernel, common...)
		}
		return append(kernel, setting...), r.curveColumns(false), common
	case schemas.KindBreakdown:
		keys = slices.Concat(setting, []string{"id", "mode"})
		if r.holds("error_share") {
			values = r.held("error_share", "share", "score", "baseline", "estimate", "eg_fresh", "prediction")
			return keys, values, slices.DeleteFunc(common, func(name string) bool { return name == "baseline" })
		}
		return keys, append(r.held("eigenvalue", "share", "eg_fresh"), "eg", "bias", "variance", "contribution", "prediction"), common
	case schemas.KindPlan:
		return []string{"metric", "score", "error"}, []string{"samples", "samples_low", "samples_high", "ridge", "reachable"}, r.held("uncovered")
	case schemas.KindTrials:
		values = r.held("error", "error_sd", "error_se", "misclassified", "trials", "network_width", "converged")
		if r.holds("score") {
			values = r.held("score", "score_low", "score_high", "error", "error_sd", "error_se", "trials", "network_width", "converged")
		}
		return setting, values, common
	case schemas.KindCrossover:
		common = schemas.Result[schemas.ScalingLaws]{}.Table().Names()
		values = slices.DeleteFunc(schemas.Result[schemas.CrossoverRow]{}.Table().Names()[1:], func(name string) bool { return slices.Contains(common, name) })
		return []string{"samples"}, values, common
	}
	return nil, nil, nil
}

// curveColumns leads with the number to trust.
// The theory is left out of a comparison of scores, and where it would pass for a forecast that was withheld.
func (r result) curveColumns(theory bool) []string {
	var names []string
	switch {
	case r.Has("score"):
		names = slices.Concat([]string{"score", "score_low", "score_high", "estimate"}, when(theory, r.held("eg_fresh")...), when(theory, "eg"))
	case r.holds("eg_fresh") || !r.Has("eg"):
		names = []string{"eg_fresh", "eg_fresh_low", "eg_fresh_high", "eg"}
	default:
		names = []string{"eg", "bias", "variance"}
	}
	matched := r.numbers("eg_matched")
	for i, eg := range r.numbers("eg") {
		if theory && math.Abs(eg-matched[i]) > 1e-9*eg { // more than the rounding of two ways to one sum
			return append(names, "eg_matched")
		}
	}
	return names
}

// tildes returns the narrow column, without a heading, that marks the extrapolated sizes.
func (r result) tildes() schemas.Column {
	marks := make([]string, r.Len())
	for i, flag := range r.numbers("extrapolated") {
		if flag == 1 {
			marks[i] = "~"
		}
	}
	return schemas.Texts("", marks)
}

func when(wanted bool, names ...string) []string {
	if wanted {
		return names
	}
	return nil
}

// numbers returns a column, which is null throughout if it is absent or holds no numbers.
func (r result) numbers(name string) []float64 {
	if values, err := r.Numbers(name); err == nil && values != nil {
		return values
	}
	return slices.Repeat([]float64{math.NaN()}, r.Len())
}

func (r result) any(name string) bool {
	return slices.ContainsFunc(r.numbers(name), func(v float64) bool { return v > 0 })
}

func (r result) holds(name string) bool {
	c, _ := r.Column(name)
	for i := range c.Len() {
		if !c.IsNull(i) {
			return true
		}
	}
	return false
}

// held returns those of the columns that hold a value.
func (r result) held(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !r.holds(name) })
}

func (r result) varies(name string) bool {
	c, _ := r.Column(name)
	for i := range c.Len() {
		if c.Text(i) != c.Text(0) {
			return true
		}
	}
	return false
}

// text returns a cell, or "" if there is no such column.
func (r result) text(name string, row int) string {
	if c, ok := r.Column(name); ok {
		return c.Text(row)
	}
	return ""
}

// option returns the last value that the history gives an option.
func (r result) option(name string) string {
	for _, step := range slices.Backward(r.History) {
		if value := step.Options[name]; value != "" {
			return value
		}
	}
	return ""
}
