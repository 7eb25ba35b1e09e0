package chart

import (
	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// measures draws each measure's weights in order, and several in the first one's order.
func measures(sheets []*sheet) []figure.Figure {
	weight := figure.Axis{Label: "weight", Log: true}
	sorted := figure.Figure{Title: "Sorted measure", X: figure.Axis{Label: "point, heaviest first", Log: true}, Y: weight}
	parts := split(sheets, []string{"id"})
	for _, p := range parts {
		sorted.Series = append(sorted.Series, p.largestFirst("weight").series(p.ranks(), "weight", quantity{}))
	}
	if len(parts) == 1 {
		return []figure.Figure{sorted}
	}
	shared := figure.Figure{Title: "Point by point", X: figure.Axis{Label: "point, heaviest first under " + parts[0].label}, Y: weight}
	first := parts[0].largestFirst("weight")
	for _, p := range parts {
		shared.Series = append(shared.Series, p.series(p.lookUp(first, first.ranks()), "weight", quantity{mark: figure.Cloud}))
	}
	return []figure.Figure{sorted, shared}
}

// lookUp returns, for each row, the value of the other part's row that has the same id.
func (p part) lookUp(other part, values []float64) []float64 {
	byID := map[float64]float64{}
	ids := other.numbers("id")
	for i, row := range other.rows {
		if !other.Has("id") {
			ids[i] = float64(row)
		}
		byID[ids[i]] = values[i]
	}
	found := p.numbers("id")
	for i, id := range found {
		var ok bool
		if found[i], ok = byID[id]; !ok {
			found[i] = null
		}
	}
	return found
}

// errorByPoint shows how unevenly the error falls.
func errorByPoint(sheets []*sheet) []figure.Figure {
	f := figure.Figure{Title: "Error by point", X: figure.Axis{Label: "point, hardest first"}, Y: figure.Axis{Label: "expected squared error", Log: true}}
	for _, p := range split(sheets, []string{"id"}, "samples") {
		column := p.errorColumn()
		f.Series = append(f.Series, p.largestFirst(column).series(p.ranks(), column, quantities[column]))
	}
	return []figure.Figure{f}
}

// errorColumn returns the column that best gives the error on new data.
func (p part) errorColumn() string {
	for _, column := range []string{"estimate", "eg_fresh"} {
		if p.holds(column) {
			return column
		}
	}
	return "eg"
}
