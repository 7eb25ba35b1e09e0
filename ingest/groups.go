package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// fewestGroups is how many groups held-out fits need.
const fewestGroups = 5

// grouping is the groups of the training rows and of the rows from a test source, which never mix.
type grouping struct {
	partition
	trained int // the rows before those of the test source
	reasons []string
	// copies groups the rows whose features are the same, across both sets. It is nil if there are none.
	copies partition
}

// add joins the rows that some links join, unless that leaves the training rows too few groups.
func (g *grouping) add(links partition, reason string) bool {
	next := g.joined(g.apart(links))
	switch {
	case next.count() == g.count():
	case !next[:g.trained].usable():
		return false
	default:
		g.partition, g.reasons = next, append(g.reasons, reason)
	}
	return true
}

// apart cuts the links from test rows to training rows.
func (g *grouping) apart(links partition) partition {
	out, first := slices.Clone(links), map[int32]int32{}
	for i := int32(g.trained); int(i) < len(links); i++ {
		root := links.root(i)
		if _, ok := first[root]; !ok {
			first[root] = i
		}
		out[i] = first[root]
	}
	return out
}

// sharing groups the rows that have one value in a slot.
func (b *builder) sharing(slot int) partition {
	var prints []fingerprint
	for _, piece := range b.pieces {
		c := piece.columns[slot]
		for row, key := range c.Ints {
			if c.IsNull(row) {
				key = ^piece.seq[row]
			}
			prints = append(prints, fingerprint{}.with(uint64(key)))
		}
	}
	return firstAlike(prints)
}

// groupByColumns groups the rows by the column that the user or a dataset table gives, or else by repeated identifiers.
func (b *builder) groupByColumns() (*grouping, error) {
	g := &grouping{partition: singletons(len(b.seq)), trained: len(b.seq)}
	if b.testFrom >= 0 {
		g.trained, _ = slices.BinarySearch(b.seq, b.testFrom)
	}
	if i := b.one(group); i >= 0 {
		g.partition, g.reasons = g.apart(b.sharing(i)), []string{fmt.Sprintf("by %q", b.slots[i].Name)}
		if b.Group != "" && g.partition[:g.trained].count() == 1 {
			return nil, fmt.Errorf("`Group`: %s has the same value on every training row, so none can be held out; name another column, or give `Group` none", b.slots[i].title())
		}
		return g, nil
	}
	for _, i := range b.identifiers() {
		s, links := b.slots[i], b.sharing(i)
		switch values := links[:g.trained].count(); {
		case values == g.trained:
		case g.add(links, fmt.Sprintf("by the repeated identifier %q", s.Name)):
			b.release(s)
		case subjectName.MatchString(s.Name) && values > 2 || values >= fewestGroups:
			b.step.Warnf("rows are not grouped by %s, since that would leave too few groups to hold out; the errors are those on more rows of the same %s",
				s.title(), phrase.Count(values, "value"))
		}
	}
	return g, nil
}

// release stops an identifier that groups the rows from being a feature, unless the user named it as one.
func (p *plan) release(identifier *slot) {
	for _, s := range p.slots {
		if s.field == identifier.field && !s.apart && (s.role == feature && !s.named || s.role == unused) {
			s.role, s.leftOut = unused, ""
		}
	}
}

// groupByFeatures adds copies and near copies, and sets the points' groups.
func (b *builder) groupByFeatures(ctx context.Context, g *grouping, d *schemas.Dataset) error {
	automatic := b.Group == "" && b.one(group) < 0
	if len(b.blocks) > 0 && (automatic || b.Group == GroupNone || g.trained < len(b.seq)) {
		g.copies = b.copies(b.pieces)
	}
	repeats := 0
	if g.copies != nil {
		repeats = g.trained - g.copies[:g.trained].count()
	}
	switch counted := phrase.Count(repeats, "repeated row"); {
	case g.copies == nil:
	case repeats > 0 && b.byChance(b.pieces, g.copies[:g.trained]):
		if g.copies = nil; automatic && g.reasons == nil {
			b.step.Sayf("%s not grouped, since chance gives about as many", counted)
		}
	case (!automatic || !g.add(g.copies, "as copies ("+counted+")")) && repeats > 0 && b.one(group) < 0:
		b.step.Sayf("%s not grouped, which flatters held-out errors", counted)
	}
	if g.copies != nil {
		if n := g.apart(g.copies).count() - g.copies.count(); n > 0 {
			b.step.Sayf("%s with the features of a training row", phrase.Count(n, "test row"))
		}
	}
	if automatic && len(b.blocks) > 0 {
		if err := b.pieces.admit(ctx, d.X.Cols, nearScratchRows(g.trained)); err != nil {
			return err
		}
		near, err := nearCopies(ctx, d.X.View(0, 0, g.trained, d.X.Cols), b.blocks)
		if err != nil {
			return err
		}
		if near != nil {
			g.add(append(near, singletons(len(b.seq))[g.trained:]...), "as near copies")
		}
	}
	b.setGroups(g, d)
	return nil
}

// setGroups names each group by the id of its first row, and says how the rows were grouped.
func (b *builder) setGroups(g *grouping, d *schemas.Dataset) {
	if b.NoFeatures && len(g.reasons) == 0 && b.Group == "" {
		return // only the kernel can tell which rows are copies
	}
	groups := g.partition[:g.trained].count()
	if d.Group = d.ID; g.count() < len(d.ID) {
		d.Group = make([]int64, len(d.ID))
		for i := range d.Group {
			d.Group[i] = d.ID[g.root(int32(i))]
		}
	}
	if b.Group != "" {
		b.step.Set("group", b.Group)
	}
	switch {
	case b.Group == GroupNone:
		b.step.Sayf("rows taken as independent")
	case groups < g.trained || b.Group != "":
		b.step.Sayf("rows grouped %s into %s", english.WordSeries(g.reasons, "and"), phrase.Count(groups, "group"))
	}
}
