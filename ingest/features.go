package ingest

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// features fits the preparation of the features on the training rows, and applies it to all the rows.
func (b *builder) features(ctx context.Context, d *schemas.Dataset) (err error) {
	if b.blocks, err = b.layOut(); err != nil {
		return err
	}
	if len(b.blocks) == 0 { // the rows' ids stand in
		ids, _ := schemas.Ints("", d.ID).Numbers()
		d.X = dense.Wrap(len(ids), 1, ids)
		return nil
	}
	if d.X, err = b.encode(ctx, b.pieces, b.blocks); err != nil {
		return err
	}
	mean := b.fitFills(d.X)
	var filled int64
	if b.incomplete {
		filled = complete(d.X, b.blocks)
	}
	b.warnOfOddValues(d.X, b.blocks, b.Scale != ScaleNone)
	scalings, scaled := b.fitScaling(d.X, mean)
	rescale(d.X, scalings...)
	d.Preparation = &schemas.Preparation{SourceColumns: len(b.header.Fields), Scalings: scalings}
	for _, k := range b.blocks {
		d.Preparation.Columns = append(d.Preparation.Columns, k.FeatureColumn)
	}
	if len(b.unlabelled) > 0 {
		if d.Unlabelled, err = b.encode(ctx, b.unlabelled, b.blocks); err != nil {
			return err
		}
		filled += complete(d.Unlabelled, b.blocks)
		rescale(d.Unlabelled, scalings...)
	}
	b.reportFeatures(d.X.Cols, scaled, filled)
	return ctx.Err()
}

// layOut chooses the coding of each feature column, and places them side by side.
func (b *builder) layOut() ([]block, error) {
	var columns []schemas.FeatureColumn
	for _, i := range b.with(feature) {
		s := b.slots[i]
		c := schemas.FeatureColumn{Name: s.Name, Position: s.field, Coding: schemas.CodingNumber, Width: max(1, s.width), Bytes: s.Bytes}
		switch {
		case !b.trainedOn(i):
			b.leaveOut(s, "has no value in the training rows")
		case s.text || s.categorical:
			if err := b.chooseLevels(i, &c); err != nil {
				return nil, err
			}
		case s.List:
			c.Coding = schemas.CodingList
			if s.Sparse && c.Width > 1 && !slices.ContainsFunc(b.pieces, func(piece rows) bool { return usesEntryZero(piece.columns[i].Lists) }) {
				c.First, c.Width = 1, c.Width-1
			}
		}
		if s.role == feature {
			columns = append(columns, c)
		}
	}
	return blocksOf(columns, b.with(feature)), b.needFeatures()
}

// trainedOn reports whether some training row has a value in a slot.
func (b *builder) trainedOn(slot int) bool {
	at := 0
	for _, piece := range b.pieces {
		for row := range piece.len() {
			if b.measure[at+row] > 0 && !piece.columns[slot].IsNull(row) {
				return true
			}
		}
		at += piece.len()
	}
	return false
}

func usesEntryZero(lists dense.Matrix) bool {
	for i := range lists.Rows {
		if lists.At(i, 0) != 0 {
			return true
		}
	}
	return false
}

// chooseLevels makes a column one-hot over the training rows' categories, unless its text is numbers.
func (b *builder) chooseLevels(slot int, column *schemas.FeatureColumn) error {
	s, c := b.slots[slot], b.pieces.column(slot)
	levels, filled := levelsOf(c, b.measure)
	switch {
	case !s.categorical && s.spellsNumbers(levels):
		if !s.Untyped {
			b.note(fmt.Sprintf("the text in %s read as numbers", s.title()))
		}
		return nil
	case len(levels) > maxLevels && !s.named:
		b.leaveOut(s, fmt.Sprintf("has %s, too many to code one-hot", phrase.Count(len(levels), "category")))
		return nil
	}
	column.Coding, column.Levels, column.Width = schemas.CodingOneHot, levels, len(levels)
	if gaps := floats.Count(func(w float64) bool { return w > 0 }, b.measure) - filled; gaps > 0 && b.Missing == MissingFill {
		column.Width++
		b.missingCategories += gaps
	}
	all, _ := levelsOf(c, nil)
	err := checkSpellings(s, all)
	if err != nil && len(levels) > 50 { // in free text, one pair among so many hardly matters
		b.step.Warnf("%v", err)
		return nil
	}
	return err
}

// fitFills sets what replaces each missing value, and returns the training means.
func (b *builder) fitFills(x dense.Matrix) (mean []float64) {
	if !b.incomplete && !slices.ContainsFunc(b.blocks, b.standardises) {
		mean = roughMeans(x, b.measure)
	} else {
		mean = means(x, b.measure)
	}
	for j, v := range mean {
		if math.IsNaN(v) {
			mean[j] = 0
		}
	}
	for i, k := range b.blocks {
		if !b.slots[k.slot].Sparse && (k.Coding != schemas.CodingOneHot || b.Missing == MissingMean) {
			b.blocks[i].Fill = mean[k.at : k.at+k.Width]
		}
	}
	return mean
}

func (b *builder) standardises(k block) bool {
	return b.Scale == ScaleStandard || b.Scale == ScaleAuto && k.Coding == schemas.CodingNumber
}

// fitScaling returns the scaling that the options ask for, if any, and a phrase for the summary.
func (b *builder) fitScaling(x dense.Matrix, mean []float64) ([]schemas.Scaling, string) {
	switch b.Scale {
	case ScaleUnit:
		return []schemas.Scaling{{UnitRows: true}}, ", rows of unit length"
	case ScaleCenteredUnit:
		return []schemas.Scaling{{CenterRows: true, UnitRows: true}}, ", rows centred and of unit length"
	}
	s := schemas.Scaling{Mean: make([]float64, x.Cols), Scale: slices.Repeat([]float64{1}, x.Cols)}
	var deviation []float64
	var numbers, bytes string
	for _, k := range b.blocks {
		switch {
		case b.standardises(k):
			if deviation == nil {
				deviation, numbers = deviations(x, b.measure, mean), map[Scale]string{ScaleAuto: ", numbers standardised", ScaleStandard: ", standardised"}[b.Scale]
			}
			for j := k.at; j < k.at+k.Width; j++ {
				if s.Mean[j] = mean[j]; !isRounding(deviation[j], mean[j]) {
					s.Scale[j] = deviation[j]
				} else if deviation[j] > 0 {
					s.Constant = append(s.Constant, j)
				}
			}
		case b.Scale == ScaleAuto && k.Bytes && exceedsOne(x.View(0, k.at, x.Rows, k.Width), b.measure):
			copy(s.Scale[k.at:], slices.Repeat([]float64{255}, k.Width))
			bytes = ", bytes divided by 255"
		}
	}
	if numbers+bytes == "" {
		return nil, ""
	}
	return []schemas.Scaling{s}, numbers + bytes
}

// exceedsOne tells the bytes of an image from bits.
func exceedsOne(x dense.Matrix, weights []float64) bool {
	for i, weight := range weights {
		if weight > 0 && floats.Max(x.Row(i)) > 1 {
			return true
		}
	}
	return false
}

func (b *builder) reportFeatures(width int, scaled string, filled int64) {
	var oneHot []string
	for _, k := range b.blocks {
		if k.Coding == schemas.CodingOneHot {
			oneHot = append(oneHot, k.Name)
		}
	}
	said := phrase.Count(width, "feature") + scaled
	if oneHot != nil {
		said += fmt.Sprintf(", %s one-hot", listed(oneHot, "and"))
	}
	if filled > 0 {
		said += fmt.Sprintf(", %s filled", phrase.Count(filled, "missing value"))
	}
	if b.missingCategories > 0 {
		said += fmt.Sprintf(", %s taken as a category", phrase.Count(b.missingCategories, "missing value"))
	}
	b.step.Sayf("%s", said)
}
