package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/schemas"
)

// learningCurves draws the scores, if a curve or a plan has them, and the squared errors, if some table has nothing else.
func learningCurves(sheets []*sheet) (figures []figure.Figure) {
	scored, unscored := partition(sheets, func(s *sheet) bool { return s.Has("metric", "score") })
	if trials, _ := partition(scored, ofKind(schemas.KindTrials)); len(trials) < len(scored) {
		if figures = scoreCurves(scored); len(unscored) == 0 {
			return figures
		}
	}
	_, errors := partition(sheets, func(s *sheet) bool { return s.kind == schemas.KindPlan && s.Has("score") })
	return append(figures, errorCurve(errors))
}

// errorCurve draws theory as lines and real fits as points.
func errorCurve(sheets []*sheet) figure.Figure {
	x, parts := curveParts(sheets, "error")
	f := curveFigure(x, axisOf("eg"), "Error")
	// The pool's error plunges as training takes in the whole pool, so it is drawn only where there is something to set it against.
	columns := []string{"eg_fresh", "measured", "error"}
	if slices.ContainsFunc(parts, func(p part) bool {
		return p.kind == schemas.KindCurve && !p.holds("eg_fresh") && !p.Has("score") || p.kind == schemas.KindTrials && p.checks() != "eg_fresh"
	}) {
		columns = slices.Insert(columns, 1, "eg")
	}
	plans, curves := partition(parts, func(p part) bool { return p.kind == schemas.KindPlan })
	f.Series = overlay(curves, x, columns...)
	for _, p := range plans {
		p.plan(&f, "error")
	}
	return f
}

func curveFigure(x string, y figure.Axis, subject string) figure.Figure {
	f := figure.Figure{Title: "Learning curve", X: axisOf(x), Y: y}
	if x != "samples" {
		f.Title = subject + " against the " + x
	}
	return f
}

// curveParts returns the column that curves run over, and the parts that each make one. Plans, which run over their goals, come last.
func curveParts(sheets []*sheet, goal string) (x string, parts []part) {
	plans, curves := partition(sheets, ofKind(schemas.KindPlan))
	if x = abscissa(curves); x == "samples" {
		return x, append(split(curves, []string{x}), split(plans, []string{goal})...)
	}
	for _, s := range plans {
		s.refusef("of a plan against the %s; draw it apart", x)
	}
	return x, split(curves, []string{x}, "samples")
}

// abscissa returns the column that the tables run over: the ridge, if one tries many at a few sizes, or else the bandwidth, if it tries several at one.
func abscissa(sheets []*sheet) string {
	for _, s := range sheets {
		p := s.whole().by("kernel", "bandwidth")[0]
		sizes, ridges := p.distinct("samples"), p.distinct("ridge")
		if sizes*ridges <= len(p.rows) && (sizes == 1 && ridges > 1 || ridges > max(sizes, 7)) {
			return "ridge"
		}
		if p = s.whole(); p.distinct("samples") == 1 && p.distinct("kernel", "bandwidth") > p.distinct("kernel") && !slices.ContainsFunc(p.numbers("bandwidth"), math.IsNaN) {
			return "bandwidth"
		}
	}
	return "samples"
}

// plan marks the size that each goal needs, on a line across its interval, and notes the goals that are out of reach.
func (p part) plan(f *figure.Figure, goal string) {
	target := p.series(p.numbers("samples"), goal, quantity{name: "samples needed", mark: figure.Rings, tone: 6})
	interval := target
	interval.Mark, interval.X, interval.Y = figure.Line, nil, nil
	low, high := p.numbers("samples_low"), p.numbers("samples_high")
	var beyond []string
	for i, y := range target.Y {
		interval.X, interval.Y = append(interval.X, low[i], target.X[i], high[i], null), append(interval.Y, y, y, y, null)
		if math.IsNaN(target.X[i]) {
			beyond = append(beyond, figure.Number(y, 6))
		}
	}
	if f.Series = append(f.Series, interval, target); beyond != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("%s: %s.", p.titled("Not reached at any size that can be forecast"), strings.Join(beyond, ", ")))
	}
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
