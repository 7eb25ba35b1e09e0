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

// answers sets the points' targets and label.
func (b *builder) answers(ctx context.Context, p *schemas.Points) (err error) {
	if b.one(target) >= 0 {
		if p.Y, err = b.targets(ctx); err != nil {
			return err
		}
	}
	// A dataset table's one-hot y is coded afresh for the classes that are left.
	coded := b.one(target) < 0 || len(b.Positive) > 0 || b.ownY && p.Y.Cols > 1 && p.HasClasses()
	i := b.one(label)
	if i >= 0 {
		b.step.Set("label", b.slots[i].Name)
		p.Carried = append(p.Carried, labelColumn(b.pile.column(i), b.slots[i].Untyped))
	}
	switch {
	case i >= 0 && coded:
		p.Y, err = b.classes(ctx, b.slots[i], p.Carried[0])
	case b.one(target) >= 0:
		b.finishTargets(p.Y)
	default:
		b.step.Sayf("nothing to predict (`Target` or `Label` names it)")
	}
	return err
}

func (b *builder) targets(ctx context.Context) (_ dense.Matrix, err error) {
	var blocks []block
	width := 0
	for _, i := range b.with(target) {
		s := b.slots[i]
		next := block{slot: i, at: width, width: max(1, s.width)}
		if s.text {
			if next.values, err = numbersOf(s, b.pile.column(i), b.place, "a target is a number, and classes are named with `Label`"); err != nil {
				return dense.Matrix{}, err
			}
		}
		blocks, width = append(blocks, next), width+next.width
	}
	return b.matrix(ctx, blocks, width)
}

// finishTargets centres the targets if they should be, and records the choice.
func (b *builder) finishTargets(y dense.Matrix) {
	var names []string
	for _, i := range b.with(target) {
		names = append(names, b.slots[i].Name)
	}
	if !b.ownY {
		b.step.Set("target", names)
	}
	said := "target " + listed(names, "and")
	if b.Center == nil && !b.ownY || b.Center != nil && *b.Center {
		center(y, b.measure)
		b.step.Set("center", true)
		said += ", centred"
	} else {
		b.step.Set("no-center", true)
	}
	b.step.Sayf("%s", said)
}

// labelColumn keeps the type of labels that are whole numbers, and makes the others text.
func labelColumn(c schemas.Column, untyped bool) schemas.Column {
	c.Name = "label"
	fractional := slices.ContainsFunc(c.Floats, func(v float64) bool { return !whole(v) })
	if c.Type == schemas.Int || !untyped && (c.Type == schemas.Float && !fractional || c.Type == schemas.Text) {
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
func (b *builder) classes(ctx context.Context, s *slot, labels schemas.Column) (dense.Matrix, error) {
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
	if len(positive) == 0 && len(levels) > 2 {
		b.step.Sayf("%s, one-hot", phrase.Count(len(levels), "class"))
		return b.matrix(ctx, []block{{slot: b.one(label), width: len(levels), codes: codes}}, len(levels))
	}
	if len(positive) == 0 {
		positive[levels[len(levels)-1]] = true
	}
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
	measured := slices.ContainsFunc(levels, func(level string) bool {
		_, number := parseNumber(level)
		return number && strings.Contains(level, ".")
	})
	switch {
	case len(b.Positive) > 0:
	case len(levels) > maxLevels:
		return fmt.Errorf("%s has %s, and at most %d are coded one-hot; if it holds numbers use `Target`, or else choose with `Classes`",
			s.title(), phrase.Count(len(levels), "class"), maxLevels)
	case measured && len(levels) > 20 && !s.categorical:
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
