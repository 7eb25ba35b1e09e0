package chart

import (
	"errors"
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// figures describes every picture of the tables. On an HTML page a table may have none, and there is room to set the theory against real fits.
func (o Options) figures(sheets []*sheet, page bool) ([]figure.Figure, error) {
	empty, rest := partition(sheets, func(s *sheet) bool { return s.Len() == 0 })
	for _, s := range empty {
		s.refusef("for a table without rows")
	}
	families := subjects(rest)
	if len(o.Y) > 0 {
		families = []subject{{func(*sheet) bool { return true }, o.chosenColumns}}
	}
	var figures []figure.Figure
	for _, family := range families {
		var members []*sheet
		if members, rest = partition(rest, family.holds); len(members) == 0 {
			continue
		}
		drawn := slices.DeleteFunc(family.draw(members), blank)
		if figures = append(figures, drawn...); len(drawn) == 0 {
			members[0].refusef("for this %s table: the columns to draw hold only nulls", members[0].kind)
		}
	}
	if s := sheets[0]; page && len(sheets) == 1 && len(o.Y) == 0 && s.Has("score", "measured") && s.Len() > 1 && s.whole().distinct("samples") == s.Len() {
		if f := errorCurve(sheets); !blank(f) {
			f.Title = "Theory against real fits"
			figures = append(figures, f)
		}
	}
	for _, s := range rest {
		s.refusef("for a table with the columns %q; choose two with \"krr plot `X` COLUMN `Y` COLUMN\"", s.Names())
	}
	for _, s := range sheets {
		switch {
		case s.err == nil || page && errors.Is(s.err, ErrNoPicture):
		case len(sheets) == 1 && o.Sources == nil:
			return nil, s.err
		default:
			return nil, fmt.Errorf("%s: %w", s.source, s.err)
		}
	}
	return figures, nil
}

func blank(f figure.Figure) bool {
	return f.Heat == nil && f.Notes == nil && !slices.ContainsFunc(f.Series, func(s figure.Series) bool { return !s.Empty() })
}
