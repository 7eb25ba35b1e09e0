package chart

import (
	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/schemas"
)

// learningCurve draws theory as lines and real fits as points.
func learningCurve(sheets []*sheet) []figure.Figure {
	plans, curves := partition(sheets, ofKind(schemas.KindPlan))
	x := abscissa(curves)
	f := figure.Figure{Title: "Learning curve", X: axisOf(x), Y: axisOf("eg")}
	parts := split(curves, []string{x})
	if x == "ridge" {
		f.Title, parts = "Error against the ridge", split(curves, []string{x}, "samples")
	}
	for _, p := range parts {
		f.Series = append(f.Series, p.against(x, "eg_fresh", "eg", "measured", "error")...)
	}
	for _, p := range split(plans, []string{"error"}) {
		if x != "samples" {
			p.refusef("of a plan against the ridge; draw it apart")
		}
		f.Series = append(f.Series, planned(p)...)
	}
	return []figure.Figure{f}
}

// abscissa returns the column that the tables run over: the ridge, if one tries many at a few sizes.
func abscissa(sheets []*sheet) string {
	for _, s := range sheets {
		p := s.whole()
		sizes, ridges := p.distinct("samples"), p.distinct("ridge")
		if sizes*ridges <= s.Len() && (sizes == 1 && ridges > 1 || ridges > max(sizes, 7)) {
			return "ridge"
		}
	}
	return "samples"
}

// planned marks the size that each error needs, on a line across its interval.
func planned(p part) []figure.Series {
	target := p.series(p.numbers("samples"), "error", quantity{name: "samples needed", mark: figure.Rings, tone: 6})
	interval := target
	interval.Mark, interval.X, interval.Y = figure.Line, nil, nil
	low, high := p.numbers("samples_low"), p.numbers("samples_high")
	for i, y := range target.Y {
		interval.X, interval.Y = append(interval.X, low[i], target.X[i], high[i], null), append(interval.Y, y, y, y, null)
	}
	return []figure.Series{interval, target}
}

// traces follows an optimiser from step to step.
func traces(sheets []*sheet) []figure.Figure {
	errors := figure.Figure{Title: "Error while optimising", X: axisOf("step"), Y: axisOf("eg")}
	spread := figure.Figure{Title: "Points that share the weight", X: axisOf("step"), Y: axisOf("participation_ratio")}
	for _, p := range split(sheets, []string{"step"}) {
		p = p.sortedBy("step")
		errors.Series = append(errors.Series, p.against("step", "eg", "measured")...)
		spread.Series = append(spread.Series, p.series(p.numbers("step"), "participation_ratio", quantity{}))
	}
	return []figure.Figure{errors, spread}
}
