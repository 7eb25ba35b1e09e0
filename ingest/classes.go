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
