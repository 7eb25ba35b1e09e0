package solve

import (
	"context"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/schemas"
)

func (b breakdown) byMode(ctx context.Context) (schemas.Table, error) {
	s := b.spectrum
	byMode, err := b.theory.ByMode(ctx, b.settings)
	if err != nil {
		return schemas.Table{}, err
	}
	count := s.Len()
	if s.Shifted || s.UntrainedError != 0 { // otherwise the modes hold it all
		count++
	}
	result := schemas.Result[schemas.ModeRow]{Rows: make([]schemas.ModeRow, len(byMode)*count)}
	parallel.Rows(len(byMode), 8*count, func(i int) {
		for mode, part := range byMode[i][:count] {
			eg := part.Bias + part.Variance
			row := schemas.ModeRow{Setting: b.settings[i], Eigenvalue: math.NaN(), Eg: eg, Bias: part.Bias, Variance: part.Variance, Contribution: eg}
			if mode < s.Len() {
				row.Mode, row.Eigenvalue = mode, s.Eigenvalue[mode]
			}
			result.Rows[i*count+mode] = row
		}
	})
	table := result.Table()
	if count > s.Len() {
		mode := &table.Columns[slices.Index(table.Names(), "mode")]
		mode.Null = make([]bool, mode.Len())
		for last := count - 1; last < mode.Len(); last += count {
			mode.Null[last] = true
		}
	}
	return table, nil
}

// overlap returns O and O′ = O − (1 − γ′)/(1 − γ)·I for the top modes, with the eigenvalues of that block of O′.
func (b breakdown) overlap(ctx context.Context, top int) (schemas.Table, error) {
	overlap, offset := b.theory.Overlaps(top, b.settings[0])
	values, _, err := factor.Project(ctx, overlap.Clone(), dense.New(top, 0))
	if err != nil {
		return schemas.Table{}, err
	}
	result := schemas.Result[schemas.OverlapRow]{Rows: make([]schemas.OverlapRow, 0, top*top)}
	for i := range top {
		for j, o := range overlap.Row(i) {
			row := schemas.OverlapRow{Setting: b.settings[0], Mode: i, OtherMode: j, Overlap: o, OverlapPrime: o, OverlapPrimeEigenvalue: math.NaN()}
			if i == j {
				row.OverlapPrime, row.OverlapPrimeEigenvalue = o-offset, values[i]-offset
			}
			result.Rows = append(result.Rows, row)
		}
	}
	return result.Table(), nil
}
