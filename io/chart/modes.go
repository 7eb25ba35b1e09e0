package chart

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

var (
	null     = math.NaN()
	rankAxis = figure.Axis{Label: "mode, largest eigenvalue first", Log: true}
)

// spectra draws the eigenvalues, and how much of the target lies in the top modes.
func spectra(sheets []*sheet) []figure.Figure {
	values := figure.Figure{Title: "Spectrum", X: rankAxis, Y: figure.Axis{Label: "eigenvalue η", Log: true}}
	powers := figure.Figure{Title: "Cumulative power", X: rankAxis, Y: figure.Axis{Label: "share of the target's power"}}
	for _, p := range split(sheets, []string{"mode", "eigenvalue"}) {
		p = p.sortedBy("mode").largestFirst("eigenvalue")
		last := p.ranks()
		switch {
		case p.holds("multiplicity") && floats.Max(p.numbers("multiplicity")) > 1:
			floats.CumSum(last, p.numbers("multiplicity"))
		case p.holds("mode"): // these hold when rows were filtered out
			last = p.numbers("mode")
			floats.AddConst(1, last)
		}
		// A row that stands for many modes is a step.
		steps := figure.Series{Group: p.label}
		multiplicity := p.numbers("multiplicity")
		for i, eta := range p.numbers("eigenvalue") {
			if multiplicity[i] > 1 {
				steps.X, steps.Y = append(steps.X, last[i]-multiplicity[i]+1), append(steps.Y, eta)
			}
			steps.X, steps.Y = append(steps.X, last[i]), append(steps.Y, eta)
		}
		share := p.numbers("cumulative_power")
		if !p.Has("cumulative_power") {
			floats.CumSum(share, p.numbers("power"))
			floats.Scale(1/share[len(share)-1], share)
		}
		values.Series = append(values.Series, steps)
		powers.Series = append(powers.Series, figure.Series{Group: p.label, X: last, Y: share})
	}
	return []figure.Figure{values, powers}
}

// overlaps draws each O′ as a heat map, all on one scale, and then their eigenvalues.
func overlaps(sheets []*sheet) []figure.Figure {
	var figures []figure.Figure
	values := figure.Figure{Title: "Spectrum of O′", X: figure.Axis{Label: "rank, largest first"}, Y: figure.Axis{Label: "eigenvalue of O′"}}
	extreme := 0.0
	for _, p := range split(sheets, []string{"mode", "other_mode"}) {
		column, title := "overlap_prime", "Shifted overlap O′"
		if !p.holds(column) {
			column, title = "overlap", "Overlap O"
		}
		f := overlapMap(p, column)
		f.Title = p.titled(title)
		for _, v := range f.Heat.Values {
			if figure.Finite(v) {
				extreme = max(extreme, math.Abs(v))
			}
		}
		figures = append(figures, f)

		s := figure.Series{Group: p.label, Mark: figure.Points}
		for _, mode := range p.by("mode") {
			s.Y = append(s.Y, mode.largestFirst("overlap_prime_eigenvalue").numbers("overlap_prime_eigenvalue")[0])
			s.X = append(s.X, float64(len(s.Y)))
		}
		slices.Sort(s.Y)
		slices.Reverse(s.Y)
		values.Series = append(values.Series, s)
	}
	if extreme < 1e-9 { // without a shift O′ is rounding error, which must not look like a pattern
		extreme = 1
	}
	for _, f := range figures {
		f.Heat.Min, f.Heat.Max = -extreme, extreme
	}
	return append(figures, values)
}

func overlapMap(p part, column string) figure.Figure {
	rows, cols := categories{}.of(p, "mode", false), categories{}.of(p, "other_mode", false)
	h := &figure.Heat{Rows: len(rows.names), Cols: len(cols.names), Shading: figure.Diverging}
	h.Values = slices.Repeat([]float64{null}, h.Rows*h.Cols)
	for i, v := range p.numbers(column) {
		h.Values[int(rows.places[i])*h.Cols+int(cols.places[i])] = v
	}
	return figure.Figure{Heat: h, X: figure.Axis{Label: "mode", Names: cols.names}, Y: figure.Axis{Label: "mode", Names: rows.names}}
}

// errorByMode shows which modes hold the error.
func errorByMode(sheets []*sheet) []figure.Figure {
	f := figure.Figure{Title: "Error by mode", X: rankAxis, Y: figure.Axis{Label: "the mode's part of eg", Log: true}}
	for _, p := range split(sheets, []string{"mode"}, "samples") {
		rank := p.numbers("mode")
		floats.AddConst(1, rank)
		f.Series = append(f.Series, p.series(rank, "eg", quantity{mark: figure.Cloud}))
	}
	return []figure.Figure{f}
}
