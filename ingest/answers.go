package ingest

import (
	"context"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// answers sets the points' targets and label, and records their coding.
func (b *builder) answers(ctx context.Context, p *schemas.Points, coding *schemas.Preparation) (err error) {
	if b.one(target) >= 0 {
		if p.Y, err = b.targets(ctx); err != nil {
			return err
		}
	}
	// A dataset table's one-hot y is coded afresh for the classes that are left.
	coded := b.one(target) < 0 || len(b.Positive) > 0 || b.ownY && p.Y.Cols > 1 && p.HasClasses()
	i := b.one(label)
	var raw schemas.Column
	if i >= 0 {
		b.step.Set("label", b.slots[i].Name)
		raw = b.withoutFullStops(b.slots[i], b.pieces.column(i))
		p.Carried = append(p.Carried, labelColumn(raw, b.slots[i].Untyped))
	}
	switch {
	case i >= 0 && coded:
		p.Y, err = b.classes(ctx, raw, p.Carried[0], coding)
		b.warnOfLeaks(p.Carried[0])
	case b.one(target) >= 0:
		b.finishTargets(p.Y, coding)
	default:
		b.step.Sayf("nothing to predict (`Target` or `Label` names it)")
	}
	return err
}

func (b *builder) targets(ctx context.Context) (dense.Matrix, error) {
	var columns []schemas.FeatureColumn
	for _, i := range b.with(target) {
		c := schemas.FeatureColumn{Coding: schemas.CodingNumber, Width: max(1, b.slots[i].width)}
		if b.slots[i].List {
			c.Coding = schemas.CodingList
		}
		columns = append(columns, c)
	}
	blocks := blocksOf(columns, b.with(target))
	y, err := b.encode(ctx, b.pieces, blocks)
	b.warnOfOddValues(y, blocks, err == nil && !b.ownY)
	return y, err
}

// finishTargets centres the targets if they should be, and records the choice.
func (b *builder) finishTargets(y dense.Matrix, coding *schemas.Preparation) {
	for _, i := range b.with(target) {
		coding.Targets = append(coding.Targets, b.slots[i].Name)
	}
	if !b.ownY {
		b.step.Set("target", coding.Targets)
	}
	said := "target " + listed(coding.Targets, "and")
	if !varies(y, b.measure) {
		b.step.Warnf("%s never varies among the training rows, so there is nothing to learn", said)
	}
	if coding.Center = make([]float64, y.Cols); b.Center == nil && !b.ownY || b.Center != nil && *b.Center {
		coding.Center = means(y, b.measure)
		rescale(y, schemas.Scaling{Mean: coding.Center, Scale: slices.Repeat([]float64{1}, y.Cols)})
		b.step.Set("center", true)
		said += ", centred"
	} else {
		b.step.Set("no-center", true)
	}
	b.step.Sayf("%s", said)
}

// varies reports whether the rows that have weight differ by more than rounding.
func varies(y dense.Matrix, weights []float64) bool {
	first := y.Row(slices.IndexFunc(weights, func(w float64) bool { return w > 0 }))
	for i, weight := range weights {
		if weight > 0 && !slices.EqualFunc(y.Row(i), first, func(a, b float64) bool { return isRounding(a-b, b) }) {
			return true
		}
	}
	return false
}
