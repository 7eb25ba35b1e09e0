package chart

import (
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/schemas"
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
		column := "eg"
		if p.holds("eg_fresh") {
			column = "eg_fresh"
		}
		f.Series = append(f.Series, p.largestFirst(column).series(p.ranks(), column, quantities[column]))
	}
	return []figure.Figure{f}
}

// errorByGroup draws a learning curve for each group, or at one size sets the groups side by side.
func errorByGroup(sheets []*sheet) []figure.Figure {
	group, column := groupColumn(sheets[0]), "eg_fresh"
	if slices.ContainsFunc(sheets, func(s *sheet) bool { return !s.whole().holds(column) }) {
		column = "eg"
	}
	f := figure.Figure{Title: "Error by " + group, X: axisOf("samples"), Y: axisOf(column)}
	if slices.ContainsFunc(sheets, func(s *sheet) bool { return s.whole().distinct("samples") > 1 }) {
		for _, p := range split(sheets, []string{"samples"}, group) {
			f.Series = append(f.Series, p.against("samples", column)...)
		}
		return []figure.Figure{f}
	}
	var groups categories
	f.Y.Log = false
	for _, p := range split(sheets, []string{group}, "samples") {
		groups = groups.of(p, group)
		s := p.series(groups.places, column, quantity{name: quantities[column].name, mark: figure.Points})
		for _, y := range s.Y {
			if figure.Finite(1.1 * y) { // from zero, so that small differences look small
				f.Y.Max = max(f.Y.Max, 1.1*y)
			}
		}
		f.Series = append(f.Series, s)
	}
	f.X = figure.Axis{Label: group, Names: groups.names}
	return []figure.Figure{f}
}

// groupColumn returns the first column that is not a breakdown's own.
func groupColumn(s *sheet) string {
	own := append([]string{"share", "contribution", "points", "bias", "variance", "eg", "extrapolated", "prediction"}, parameters...)
	for _, c := range s.Columns {
		if !slices.Contains(own, c.Name) && !strings.HasPrefix(c.Name, "eg_") && c.Type != schemas.List {
			return c.Name
		}
	}
	return "share"
}

// categories is a column's values, and each row's place among them.
type categories struct {
	names  []string
	places []float64
}

func (p part) categories(column string) categories { return categories{}.of(p, column) }

// of places the rows of another part, and adds the values that are new.
func (c categories) of(p part, column string) categories {
	placeOf := map[int]float64{}
	for _, same := range p.by(column) {
		place := slices.Index(c.names, same.value(column))
		if place < 0 {
			place, c.names = len(c.names), append(c.names, same.value(column))
		}
		for _, row := range same.rows {
			placeOf[row] = float64(place)
		}
	}
	c.places = make([]float64, len(p.rows))
	for i, row := range p.rows {
		c.places[i] = placeOf[row]
	}
	return c
}
