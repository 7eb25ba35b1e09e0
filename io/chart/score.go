package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/schemas"
)

var scoreAxes = map[string]figure.Axis{
	"accuracy":          {Label: "accuracy on new data"},
	"balanced-accuracy": {Label: "balanced accuracy on new data"},
	"auc":               {Label: "AUC on new data"},
	"r2":                {Label: "R² on new data"},
	"rmse":              {Label: "RMSE on new data", Log: true},
	"mae":               {Label: "MAE on new data", Log: true},
}

// scoreCurves draws a picture for each metric: the scores of curves with their bands and baselines, those of real fits, and plans' goals.
func scoreCurves(sheets []*sheet) (figures []figure.Figure) {
	x, parts := curveParts(sheets, "score")
	for len(parts) > 0 {
		metric := parts[0].value("metric")
		var alike []part
		alike, parts = partition(parts, func(p part) bool { return p.value("metric") == metric })
		figures = append(figures, scoreCurve(alike, x, metric))
	}
	return figures
}

func scoreCurve(parts []part, x, metric string) figure.Figure {
	f := curveFigure(x, scoreAxes[metric], "Score")
	f.Y.Label = cmp.Or(f.Y.Label, metric, "score")
	curves, others := partition(parts, func(p part) bool { return p.kind == schemas.KindCurve })
	if x == "samples" && len(curves) > 1 {
		f.Notes = rank(curves, others, f.Y.Log)
	}
	for _, p := range curves {
		p = p.sortedBy(x)
		f.Series = append(f.Series, p.forecast(p.series(p.numbers(x), "score", quantities["score"]), "score")...)
	}
	f.Series = append(f.Series, baselines(curves, x)...)
	for _, p := range others {
		if p.kind == schemas.KindPlan {
			p.plan(&f, "score")
			continue
		}
		s := p.series(p.numbers(x), "score", quantity{name: "simulated fits", mark: figure.Points, tone: 1})
		s.Low, s.High = p.numbers("score_low"), p.numbers("score_high")
		f.Series = append(f.Series, s)
	}
	// Curves crowd together as they near 1, and R² has no lower bound.
	_, known := scoreAxes[metric]
	f.Y.Stretch = known && !f.Y.Log && slices.ContainsFunc(f.Series, func(s figure.Series) bool {
		return slices.ContainsFunc(s.Y, func(y float64) bool { return y > 0.95 || y < -1 })
	})
	if len(curves) == 0 {
		f.Title = "Samples needed"
	}
	if blank(f) && len(curves) > 0 {
		f.Notes = append(f.Notes, "There is no forecast to draw.")
	}
	return f
}

// baselines returns one grey line if the curves share their baseline, and else a line for each.
func baselines(curves []part, x string) (lines []figure.Series) {
	for _, p := range curves {
		if p = p.sortedBy(x); p.holds("score") {
			lines = append(lines, p.series(p.numbers(x), "baseline", quantities["baseline"]))
		}
	}
	if len(lines) > 1 && !slices.ContainsFunc(lines, func(s figure.Series) bool { return !slices.Equal(s.Y, lines[0].Y) }) {
		lines, lines[0].Shared = lines[:1], true
	}
	return lines
}

// rank puts the best curve first, at the largest size at which all were fitted, and adds that score to the labels.
// Lines that end close together can then still be told apart. It returns a note that says so.
func rank(curves, others []part, lowerIsBetter bool) []string {
	scoreAt := func(p part, size float64) float64 {
		if row := slices.Index(p.numbers("samples"), size); row >= 0 && p.numbers("extrapolated")[row] != 1 {
			return p.numbers("score")[row]
		}
		return null
	}
	for _, size := range curves[0].largestFirst("samples").numbers("samples") {
		if slices.ContainsFunc(curves, func(p part) bool { return p.tangled || math.IsNaN(scoreAt(p, size)) }) {
			continue
		}
		slices.SortStableFunc(curves, func(a, b part) int {
			if lowerIsBetter {
				a, b = b, a
			}
			return cmp.Compare(scoreAt(b, size), scoreAt(a, size))
		})
		for i, p := range curves {
			curves[i].label = fmt.Sprintf("%s: %s", p.label, figure.Number(scoreAt(p, size), 4))
			for j := range others {
				if others[j].label == p.label {
					others[j].label = curves[i].label
				}
			}
		}
		return []string{fmt.Sprintf("The legend gives each score at %s samples, best first.", humanize.Commaf(size))}
	}
	return nil
}
