package ingest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/phrase"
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

// withoutFullStops reads "high." as "high" where both are classes, as files in the C4.5 format need.
func (b *builder) withoutFullStops(s *slot, c schemas.Column) schemas.Column {
	if s.categorical || !slices.ContainsFunc(c.Texts, func(text string) bool { return strings.HasSuffix(text, ".") }) {
		return c
	}
	levels, _ := levelsOf(c, nil)
	known := categorySet(slices.Concat(levels, b.Classes))
	c.Texts = slices.Clone(c.Texts)
	for row, text := range c.Texts {
		if bare, cut := strings.CutSuffix(text, "."); cut && known[bare] {
			c.Texts[row] = bare
			b.note("classes read without their final full stop")
		}
	}
	return c
}

// labelColumn keeps the type of labels that are whole numbers, and makes the others text.
func labelColumn(c schemas.Column, untyped bool) schemas.Column {
	c.Name = "label"
	fractions := slices.ContainsFunc(c.Floats, func(v float64) bool { return !whole(v) })
	if c.Type == schemas.Int || !untyped && (c.Type == schemas.Float && !fractions || c.Type == schemas.Text) {
		return c
	}
	names := schemas.Texts(c.Name, make([]string, c.Len()))
	for row := range names.Texts {
		names.Texts[row] = category(c, row)
	}
	if numbers := Retyped(names); numbers.Type == schemas.Int {
		return numbers
	}
	return names
}

// classes codes labels: ±1 for two classes or two groups, and one-hot for more.
func (b *builder) classes(ctx context.Context, raw, labels schemas.Column, coding *schemas.Preparation) (dense.Matrix, error) {
	s := b.slots[b.one(label)]
	levels, _ := levelsOf(labels, nil)
	if len(b.Classes) > 0 {
		levels = sortedLevels(categorySet(b.Classes))
	}
	if err := b.checkLevels(s, levels); err != nil {
		return dense.Matrix{}, err
	}
	codes, positive := codesOf(labels, levels), categorySet(b.Positive)
	if err := checkStrays(s, levels, codes, b.seq); err != nil {
		return dense.Matrix{}, err
	}
	b.warnOfNewClasses(levels, codes)
	coding.Classes, coding.ClassType = classNames(raw, labels, levels, codes)
	if len(positive) == 0 && len(levels) > 2 {
		b.step.Sayf("%s, one-hot", phrase.Count(len(levels), "class"))
		return b.pieces.matrix(ctx, []block{{FeatureColumn: schemas.FeatureColumn{Width: len(levels)}, slot: b.one(label), codes: codes}})
	}
	if len(positive) == 0 {
		positive[levels[len(levels)-1]] = true
	}
	nameSides(coding, levels, positive)
	y := dense.New(len(codes), 1)
	for row, code := range codes {
		if y.Data[row] = -1; positive[levels[code]] {
			y.Data[row] = 1
		}
	}
	said := listed(sortedLevels(positive), "and") + " coded +1"
	if negative := slices.DeleteFunc(levels, func(level string) bool { return positive[level] }); len(negative) > 0 {
		said = listed(negative, "and") + " coded −1, " + said
	}
	b.step.Sayf("%s", said)
	if slices.Min(y.Data) == slices.Max(y.Data) {
		b.step.Warnf("every row has the same answer, so there is nothing to learn; if the rows are sorted by class, use `Subsample` and not `Head`")
	}
	return y, nil
}

// classNames returns the levels as the source first spells them, and their type.
func classNames(raw, labels schemas.Column, levels []string, codes []int32) (names []string, classType string) {
	names, t := slices.Clone(levels), raw.Type
	if labels.Type == schemas.Int {
		t = schemas.Int
	}
	for row := len(codes) - 1; row >= 0 && t == schemas.Text; row-- {
		names[codes[row]] = raw.Texts[row]
	}
	if t != schemas.Text && Retyped(schemas.Texts("", names)).Type == schemas.Text { // a class that was asked for, and no row has
		t = schemas.Text
	}
	return names, schemas.ClassTypeOf(t)
}

// nameSides reduces the classes to those coded −1 and +1. Several on one side share a name.
func nameSides(coding *schemas.Preparation, levels []string, positive map[string]bool) {
	sides := map[bool][]string{}
	for i, level := range levels {
		sides[positive[level]] = append(sides[positive[level]], coding.Classes[i])
	}
	plus := strings.Join(sides[true], " or ")
	switch {
	case len(levels) == 1:
	case len(levels) == 2 && len(sides[true]) == 1:
		coding.Classes = []string{sides[false][0], plus}
	case len(sides[false]) == 1:
		coding.Classes, coding.ClassType = []string{sides[false][0], plus}, "text"
	default:
		coding.Classes, coding.ClassType = []string{"not " + plus, plus}, "text"
	}
}

// warnOfNewClasses tells of the classes that only a test source has.
func (b *builder) warnOfNewClasses(levels []string, codes []int32) {
	trained, only := make([]bool, len(levels)), map[string]bool{}
	for row, code := range codes { // the test rows come last
		if trained[code] = trained[code] || !b.fromTestSource(row); !trained[code] {
			only[levels[code]] = true
		}
	}
	if len(only) > 0 {
		b.step.Warnf("the test rows have classes that training lacks: %s", listed(sortedLevels(only), "and"))
	}
}

func (b *builder) checkLevels(s *slot, levels []string) error {
	switch {
	case len(b.Positive) > 0:
	case len(levels) > maxLevels:
		return fmt.Errorf("%s has %s, and at most %d are coded one-hot; if it holds numbers use `Target`, or else choose with `Classes`",
			s.title(), phrase.Count(len(levels), "class"), maxLevels)
	case fractional(levels) && len(levels) > 20 && !s.categorical:
		return fmt.Errorf("%s has %d different numbers, with fractions; predict it with `Target`, or name it in `Categorical` if they are classes", s.title(), len(levels))
	}
	return checkSpellings(s, levels)
}

// checkClassesMet refuses a class that the options name and no row has.
func (g *gatherer) checkClassesMet() error {
	for i, names := range [][]string{g.Classes, g.Positive} {
		for _, name := range slices.Sorted(maps.Keys(categorySet(names))) {
			if g.wanted != nil && !g.wanted[name] {
				return fmt.Errorf("`Positive` has class %q, which `Classes` leaves out", name)
			}
			// Under --head a real class may simply not have come yet.
			switch problem := fmt.Sprintf("%s: none of the %s read has class %q; %s", [...]string{"`Classes`", "`Positive`"}[i],
				phrase.Count(g.rows, "row"), name, suggest("classes", name, sortedLevels(g.met))); {
			case g.met[name]:
			case g.train.full():
				g.step.Warnf("%s", problem)
			default:
				return errors.New(problem)
			}
		}
	}
	return nil
}
