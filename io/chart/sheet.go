package chart

import (
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/schemas"
)

// sheet is a table to draw.
type sheet struct {
	schemas.Table
	kind schemas.Kind
	// file is the source, if the caller gave one.
	name, source, file string
	// err is the first fault met while reading the table.
	err error
}

func (o Options) sheets(tables []schemas.Table) []*sheet {
	sheets := make([]*sheet, len(tables))
	for i, t := range tables {
		s := &sheet{Table: t, kind: t.Kind(), source: fmt.Sprintf("table %d", i+1)}
		if i < len(o.Sources) {
			s.source, s.file = o.Sources[i], o.Sources[i]
		}
		if o.Names != nil {
			s.name = o.Names[i]
		}
		sheets[i] = s
	}
	return sheets
}

func (s *sheet) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// refusef records that the table has no picture, and why.
func (s *sheet) refusef(format string, args ...any) {
	s.fail(fmt.Errorf("%w %s", ErrNoPicture, fmt.Sprintf(format, args...)))
}

func partition[T any](all []T, holds func(T) bool) (in, out []T) {
	for _, one := range all {
		if holds(one) {
			in = append(in, one)
		} else {
			out = append(out, one)
		}
	}
	return in, out
}

// subject is a family of tables that are drawn together.
type subject struct {
	holds func(*sheet) bool
	draw  func([]*sheet) []figure.Figure
}

func ofKind(kinds ...schemas.Kind) func(*sheet) bool {
	return func(s *sheet) bool { return slices.Contains(kinds, s.kind) }
}

func breakdownBy(column string) func(*sheet) bool {
	return func(s *sheet) bool { return s.kind == schemas.KindBreakdown && s.Has(column) }
}

// subjects returns the families in the order of their pictures. A table belongs to the first that holds it.
func subjects(sheets []*sheet) []subject {
	located := slices.ContainsFunc(sheets, ofKind(schemas.KindDataset))
	return []subject{
		{ofKind(schemas.KindCurve, schemas.KindTrials, schemas.KindPlan), learningCurves},
		{ofKind(schemas.KindSpectrum), spectra},
		{ofKind(schemas.KindTrace), traces},
		{ofKind(schemas.KindOverlap), overlaps},
		{ofKind(schemas.KindSweep), sweeps},
		{ofKind(schemas.KindCrossover), crossovers},
		{ofKind(schemas.KindGram), grams},
		// A dataset says where the points of a measure or a breakdown lie.
		{func(s *sheet) bool { return located && (s.kind == schemas.KindDataset || byPoint(s)) }, pointsInSpace},
		{ofKind(schemas.KindMeasure), measures},
		{breakdownBy("id"), errorByPoint},
		{breakdownBy("mode"), errorByMode},
		{breakdownBy("share"), errorByGroup},
	}
}

// byPoint reports whether a result has a row for each point.
func byPoint(s *sheet) bool { return s.kind == schemas.KindMeasure || breakdownBy("id")(s) }
