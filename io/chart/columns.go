package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// chosenColumns draws the columns that the user asked for.
func (o Options) chosenColumns(sheets []*sheet) []figure.Figure {
	x := cmp.Or(o.X, usualX(sheets))
	checkColumns(sheets, x, o.Y)
	f := figure.Figure{X: axisOf(x), Y: axisOf(o.Y[0])}
	if slices.ContainsFunc(o.Y, func(y string) bool { return axisOf(y).Label != f.Y.Label }) {
		f.Y = figure.Axis{Label: strings.Join(o.Y, ", ")}
	}
	key := x
	if sheets[0].Has("id") {
		key = "id"
	}
	parts := split(sheets, []string{key})
	for i, p := range parts {
		// Points make a cloud, but their predictions are a function.
		parts[i].tangled = p.distinct(x) < len(p.rows) || key == "id" && o.Y[0] != "prediction"
	}
	f.Series = overlay(parts, x, o.Y...)
	return []figure.Figure{f}
}

func usualX(sheets []*sheet) string {
	for _, name := range []string{"mode", "step", "id", "ridge_scaled"} {
		if sheets[0].Has(name) {
			return name
		}
	}
	return abscissa(sheets)
}

// checkColumns wants x and one of the ys in every table, and every y in some table.
func checkColumns(sheets []*sheet, x string, ys []string) {
	for _, s := range sheets {
		if !s.Has(x) {
			s.fail(fmt.Errorf("no column %q; choose `X` from %q", x, s.Names()))
		}
		hasAny := slices.ContainsFunc(ys, func(y string) bool { return s.Has(y) })
		for _, y := range ys {
			if !hasAny || !slices.ContainsFunc(sheets, func(other *sheet) bool { return other.Has(y) }) {
				s.fail(fmt.Errorf("no column %q; choose `Y` from %q", y, s.Names()))
			}
		}
	}
}
