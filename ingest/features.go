package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/phrase"
)

// layOut places the features side by side.
func (b *builder) layOut() (blocks []block, width int, err error) {
	for _, i := range b.with(feature) {
		s := b.slots[i]
		next := block{slot: i, at: width, width: max(1, s.width)}
		if s.text || s.categorical {
			if err := b.code(&next); err != nil {
				return nil, 0, err
			}
		}
		if s.Sparse && next.width > 1 && !slices.ContainsFunc(b.pile, func(piece rows) bool { return usesEntryZero(piece.columns[i].Lists) }) {
			next.skip, next.width = 1, next.width-1
		}
		blocks, width = append(blocks, next), width+next.width
	}
	return blocks, width, nil
}

func usesEntryZero(lists dense.Matrix) bool {
	for i := range lists.Rows {
		if lists.At(i, 0) != 0 {
			return true
		}
	}
	return false
}

// code makes a block one-hot over the training rows' categories, unless its text is numbers.
func (b *builder) code(block *block) (err error) {
	s, c := b.slots[block.slot], b.pile.column(block.slot)
	levels, _ := levelsOf(c, b.measure)
	if !s.categorical && numberLike(levels) {
		block.values, err = numbersOf(s, c, b.place, "most of the column is numbers, so remove any unit or stray text, or name it in `Drop` or `Categorical`")
		return err
	}
	if len(levels) > maxLevels {
		return fmt.Errorf("%s has %s, and at most %d are coded one-hot; name it in `Drop` or `Keep`",
			s.title(), phrase.Count(len(levels), "category"), maxLevels)
	}
	block.width, block.codes = max(1, len(levels)), codesOf(c, levels)
	if row := slices.Index(block.codes, codeUnseen); row >= 0 {
		b.step.Warnf("%s has categories among the test rows that training lacks, such as %.40q; they are coded as all zeros", s.title(), category(c, row))
		levels, _ = levelsOf(c, nil)
	}
	return checkSpellings(s, levels)
}

// features returns x, filled in and scaled.
func (b *builder) features(ctx context.Context) (dense.Matrix, error) {
	blocks, width, err := b.layOut()
	if err != nil {
		return dense.Matrix{}, err
	}
	x, ready := b.room.filled(len(b.seq), blocks)
	if !ready {
		if x, err = b.matrix(ctx, blocks, width); err != nil {
			return x, err
		}
	}
	var oneHot []string
	for _, block := range blocks {
		if block.codes != nil {
			oneHot = append(oneHot, b.slots[block.slot].Name)
		}
	}
	filled := 0
	if b.Missing == MissingMean {
		var column int
		if filled, column = fillWithMeans(x, b.measure); column >= 0 {
			at := slices.IndexFunc(blocks, func(k block) bool { return k.at+k.width > column })
			return x, fmt.Errorf("%s has no value in any training row, so it has no mean; name it in `Drop`", b.slots[blocks[at].slot].title())
		}
	}
	said := phrase.Count(width, "feature") + b.scale(x, blocks)
	if oneHot != nil {
		said += fmt.Sprintf(", %s one-hot", listed(oneHot, "and"))
	}
	if filled > 0 {
		said += fmt.Sprintf(", %s filled with the mean", phrase.Count(filled, "missing value"))
	}
	b.step.Sayf("%s", said)
	return x, ctx.Err()
}

// scale applies the scaling that the options ask for, and returns a phrase for the summary.
func (b *builder) scale(x dense.Matrix, blocks []block) string {
	switch b.Scale {
	case ScaleNone:
		return ""
	case ScaleStandard:
		standardise(x, b.measure)
		return ", standardised"
	case ScaleUnit:
		normaliseRows(x, false)
		return ", rows of unit length"
	case ScaleCenteredUnit:
		normaliseRows(x, true)
		return ", rows centred and of unit length"
	}
	var numbers, bytes string
	isNumber := func(k block) bool { return k.codes == nil && !b.slots[k.slot].List }
	for i := 0; i < len(blocks); i++ {
		switch first := blocks[i]; {
		case isNumber(first):
			for i+1 < len(blocks) && isNumber(blocks[i+1]) {
				i++
			}
			standardise(x.View(0, first.at, x.Rows, blocks[i].at+1-first.at), b.measure)
			numbers = ", numbers standardised"
		case b.slots[first.slot].Bytes:
			divide(x.View(0, first.at, x.Rows, first.width), 255)
			bytes = ", bytes divided by 255"
		}
	}
	return numbers + bytes
}
