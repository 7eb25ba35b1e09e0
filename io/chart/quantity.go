package chart

import (
	"cmp"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/schemas"
)

// networkColumn marks trials of finite networks.
const networkColumn = "network_width"

// quantity is how a column is drawn.
type quantity struct {
	name string
	mark figure.Mark
	tone int
	// spread names a column of half-widths for bars.
	spread string
}

var quantities = map[string]quantity{
	"score":       {name: "real fits"},
	"baseline":    {name: "baseline", mark: figure.Dotted, tone: 6},
	"error_share": {name: "share of the error"},
	"estimate":    {name: "from real fits (estimate)", tone: 2},
	"eg":          {name: "theory (eg)"},
	"eg_fresh":    {name: "forecast on new data (eg_fresh)"},
	"eg_matched":  {name: "theory without the shift (eg_matched)", mark: figure.Dotted, tone: 6},
	"bias":        {name: "bias", mark: figure.Dashed, tone: 3},
	"variance":    {name: "variance", mark: figure.Dotted, tone: 4},
	"measured":    {name: "real fits ± s.e.", mark: figure.Points, tone: 1, spread: "measured_se"},
	"error":       {name: "real fits ± s.d.", mark: figure.Points, tone: 1, spread: "error_sd"},
}

// quantity returns the look of a column, the ith to be drawn.
func (p part) quantity(column string, i int) quantity {
	q, known := quantities[column]
	switch {
	case !known:
		q = quantity{name: column, mark: figure.Mark(i % 3), tone: i}
	case column == "error" && p.Has(networkColumn):
		q.name, q.mark, q.tone = "networks ± s.d.", figure.Rings, 3
	case column == "error" && !p.Has(q.spread):
		q.name, q.spread = quantities["measured"].name, "error_se"
	}
	if q.spread != "" && !p.holds(q.spread) {
		q.name, q.spread = q.name[:len(q.name)-len(" ± s.d.")], ""
	}
	return q
}

// series returns a column against x, which has a value for each row.
func (p part) series(x []float64, column string, q quantity) figure.Series {
	s := figure.Series{Group: p.label, Quantity: q.name, Mark: q.mark, Tone: q.tone, X: x, Y: p.numbers(column)}
	if p.tangled && s.Mark.Joined() {
		s.Mark = figure.Cloud
	}
	if q.spread != "" {
		for i, spread := range p.numbers(q.spread) {
			s.Low, s.High = append(s.Low, s.Y[i]-spread), append(s.High, s.Y[i]+spread)
		}
	}
	return s
}

// against returns columns against another, each in its own look.
func (p part) against(x string, columns ...string) []figure.Series {
	p = p.sortedBy(x)
	var series []figure.Series
	for i, column := range columns {
		s := p.series(p.numbers(x), column, p.quantity(column, i))
		switch {
		case len(columns) == 1 && s.Quantity == column: // the axis says it
			s.Quantity = ""
			series = append(series, s)
		case column == "eg_fresh" || column == "estimate" || column == "score" && p.kind == schemas.KindCurve:
			series = append(series, p.forecast(s, column)...)
		case column == "eg" && slices.Contains(columns, "eg_fresh") && p.holds("eg_fresh"):
			// The pool's error falls to nothing as training takes in the whole pool.
			s.Quantity, s.Mark, s.Tone, s.Aside = "theory on the pool (eg)", figure.Dotted, 5, true
			fallthrough
		default:
			series = append(series, s)
		}
	}
	return series
}

// overlay returns the parts' columns against another. Where a forecast on new data is among them, the real fits say which prediction they check.
func overlay(parts []part, x string, columns ...string) (series []figure.Series) {
	fresh := slices.Contains(columns, "eg_fresh") && slices.ContainsFunc(parts, func(p part) bool { return p.holds("eg_fresh") })
	for _, p := range parts {
		for _, s := range p.against(x, columns...) {
			if fresh && (s.Mark == figure.Points || s.Mark == figure.Rings) && p.checks() != "" {
				s.Quantity += ", checking " + p.checks()
				if p.checks() == "eg" {
					s.Mark = figure.Rings
				}
			}
			series = append(series, s)
		}
	}
	return series
}

// checks returns the prediction that a table's real fits check: eg_fresh if they are tested on held-out rows, eg if on the pool, or "" if that is lost.
func (s *sheet) checks() string {
	var draw string
	for _, step := range s.History {
		draw = cmp.Or(step.Options["draw"], draw)
	}
	switch {
	case draw == "holdout" || s.Has("metric") || s.kind == schemas.KindCurve:
		return "eg_fresh"
	case draw != "":
		return "eg"
	}
	return ""
}

// forecast gives a column's line its band, and dashes the part that is extrapolated.
func (p part) forecast(line figure.Series, column string) []figure.Series {
	band, beyond := line, line
	band.Mark, band.Low, band.High = figure.Band, p.numbers(column+"_low"), p.numbers(column+"_high")
	band.Quantity = "90% interval"
	beyond.Mark, beyond.Quantity = figure.Dashed, "extrapolated"
	line.Y, beyond.Y = slices.Clone(line.Y), slices.Clone(line.Y)
	extrapolated := p.numbers("extrapolated")
	for i, flag := range extrapolated {
		if flag == 1 {
			line.Y[i] = math.NaN()
		} else if i+1 == len(extrapolated) || extrapolated[i+1] != 1 {
			beyond.Y[i] = math.NaN()
		}
	}
	return []figure.Series{line, band, beyond}
}

var axes = map[string]figure.Axis{
	"samples":             {Label: "training samples P", Log: true},
	"ridge":               {Label: "ridge λ", Log: true},
	"ridge_scaled":        {Label: "ridge λ / the power of P fitted to λ*", Log: true},
	"bandwidth":           {Label: "bandwidth", Log: true},
	"score":               {Label: "score on new data"},
	"baseline":            {Label: "score on new data"},
	"error_share":         {Label: "share"},
	"step":                {Label: "optimiser step"},
	"participation_ratio": {Label: "participation ratio 1 / Σw²", Log: true},
	"sigma_f":             {Label: "spread at the boundary σ_f", Log: true},
	"eg":                  {Label: "mean squared error", Log: true},
}

// axisOf returns the axis for a column.
func axisOf(column string) figure.Axis {
	axis, known := axes[column]
	if _, isError := quantities[column]; isError && !known {
		axis = axes["eg"]
	}
	axis.Label = cmp.Or(axis.Label, column)
	return axis
}
