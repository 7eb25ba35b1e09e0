package schemas

import (
	"fmt"
	"strings"
)

// Kind is what a table is. It is known from the columns alone, since DuckDB and pandas drop metadata.
type Kind string

// The kinds of table.
const (
	KindUnknown   Kind = "plain"
	KindDataset   Kind = "dataset"
	KindGram      Kind = "gram"
	KindSpectrum  Kind = "spectrum"
	KindCurve     Kind = "curve"
	KindBreakdown Kind = "breakdown" // a curve by point, mode or group
	KindOverlap   Kind = "overlap"
	KindPlan      Kind = "plan"
	KindMeasure   Kind = "measure"
	KindTrace     Kind = "trace"
	KindTrials    Kind = "trials"
	KindCrossover Kind = "crossover"
	KindSweep     Kind = "sweep"
	KindModel     Kind = "model"
)

// signatures lists the columns that mark each flat kind. The first match wins.
var signatures = []struct {
	kind    Kind
	columns []string
}{
	{KindOverlap, []string{"mode", "other_mode", "overlap"}},
	{KindBreakdown, []string{"samples", "eg", "id"}},
	{KindBreakdown, []string{"samples", "eg", "mode"}},
	{KindBreakdown, []string{"samples", "eg", "share"}},
	{KindCurve, []string{"samples", "eg"}},
	{KindCurve, []string{"samples", "eg_fresh"}},
	{KindSpectrum, []string{"eigenvalue", "power"}},
	{KindCrossover, []string{"samples", "ridge_star"}},
	{KindSweep, []string{"samples", "ridge", "ridge_scaled"}},
	{KindPlan, []string{"error", "reachable"}},
	{KindPlan, []string{"score", "reachable"}},
	{KindTrials, []string{"samples", "error"}},
	{KindTrace, []string{"step", "eg"}},
	{KindMeasure, []string{"id", "weight"}},
}

// Kind returns what the table is.
func (t Table) Kind() Kind {
	if c, ok := t.Column("k"); ok && c.Type == List {
		return KindGram
	}
	if c, ok := t.Column("x"); ok && c.Type == List {
		if t.Has("dual_coef") && !t.Has("y") {
			return KindModel
		}
		return KindDataset
	}
	for _, s := range signatures {
		// A curve tagged with the text mode=fast is still a curve.
		last, _ := t.Column(s.columns[len(s.columns)-1])
		if t.Has(s.columns...) && (s.kind != KindBreakdown || last.Type != Text) {
			return s.kind
		}
	}
	return KindUnknown
}

// pipeline lists the kinds in the order they are made, each with its maker and the columns that mark it.
var pipeline = []struct {
	kind           Kind
	maker, columns string
}{
	{KindUnknown, "", ""},
	{KindDataset, "krr ingest", `a list column "x"`},
	{KindGram, "krr gram", `a list column "k"`},
	{KindSpectrum, "krr eigen", `columns "eigenvalue" and "power"`},
}

// expect returns an error, naming the stages that are missing, unless the table is of a kind in the pipeline.
func (t Table) expect(want Kind) error {
	have := t.Kind()
	if have == want {
		if t.Len() == 0 {
			return fmt.Errorf("the %s table has no rows", want)
		}
		return nil
	}
	var missing []string
	reached := false
	for _, stage := range pipeline {
		if reached {
			missing = append(missing, stage.maker)
		}
		reached = reached || stage.kind == have
		if stage.kind != want {
			continue
		}
		remedy := fmt.Sprintf("give it the output of %q", stage.maker)
		if reached {
			remedy = fmt.Sprintf("run %q on it first", strings.Join(missing, " | "))
		}
		if have == KindUnknown {
			return fmt.Errorf("this is not a %s table, which has %s; if it is raw data, %s", want, stage.columns, remedy)
		}
		return fmt.Errorf("this is a %s table, not a %s table; %s", have, want, remedy)
	}
	panic("schemas: no stage makes a " + want)
}
