package chart

import (
	"cmp"
	"slices"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/io/internal/view"
)

// mostCurves is the most groups that each get a curve.
const mostCurves = 12

// errorByGroup draws each group's share of the error on new data, where real fits give it, and then the error in each group.
func errorByGroup(sheets []*sheet) (figures []figure.Figure) {
	group := cmp.Or(view.Group(sheets[0].Table), "share")
	inAll := func(column string) bool {
		return !slices.ContainsFunc(sheets, func(s *sheet) bool { return !s.whole().holds(column) })
	}
	if inAll("error_share") {
		f := byGroup(sheets, group, "error_share")
		f.Title = "Share of the error on new data, by " + group
		figures = append(figures, f)
	}
	column := sheets[0].whole().errorColumn()
	if !inAll(column) {
		column = "eg"
	}
	f := byGroup(sheets, group, column)
	f.Title = "Error by " + group
	return append(figures, f)
}

// byGroup draws a curve for each group. At one size, or for many groups, it sets them side by side at the largest.
func byGroup(sheets []*sheet, group, column string) figure.Figure {
	f := figure.Figure{X: axisOf("samples"), Y: axisOf(column)}
	sizes, count := 0, 0
	for _, s := range sheets {
		sizes, count = max(sizes, s.whole().distinct("samples")), max(count, s.whole().distinct(group))
	}
	if sizes > 1 && count <= mostCurves {
		for _, p := range split(sheets, []string{"samples"}, group) {
			p = p.sortedBy("samples")
			f.Series = append(f.Series, p.series(p.numbers("samples"), column, quantity{}))
		}
		return f
	}
	var groups categories
	f.Y.Log = false
	for _, p := range split(sheets, []string{group}, "samples") {
		if p.numbers("samples")[0] < p.largestSize(column) {
			continue
		}
		if count > mostCurves {
			p = p.largestFirst(column)
		}
		groups = groups.of(p, group, count > mostCurves)
		f.Series = append(f.Series, p.series(groups.places, column, quantity{name: quantities[column].name, mark: figure.Points}))
		if column == "error_share" {
			f.Series = append(f.Series, p.series(groups.places, "share", quantity{name: "share of the test weight", mark: figure.Rings, tone: 6}))
		}
	}
	for _, s := range f.Series {
		for _, y := range s.Y {
			if figure.Finite(1.1 * y) { // from zero, so that small differences look small
				f.Y.Max = max(f.Y.Max, 1.1*y)
			}
		}
	}
	f.X = figure.Axis{Label: group, Names: groups.names}
	return f
}

// largestSize returns the largest size at which a table's column holds a number.
func (s *sheet) largestSize(column string) (largest float64) {
	sizes := s.whole().numbers("samples")
	for i, v := range s.whole().numbers(column) {
		if figure.Finite(v) {
			largest = max(largest, sizes[i])
		}
	}
	return largest
}

// categories is a column's values, and each row's place among them.
type categories struct {
	names  []string
	places []float64
}

// of places the rows of a part, and adds the values that are new: in their own order, or else in that of the rows.
func (c categories) of(p part, column string, asListed bool) categories {
	values := p.by(column)
	if asListed {
		slices.SortStableFunc(values, func(a, b part) int { return slices.Index(p.rows, a.rows[0]) - slices.Index(p.rows, b.rows[0]) })
	}
	placeOf := map[int]float64{}
	for _, same := range values {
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
