package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/schemas"
)

// addColumns gives roles to the columns of the main source.
func (p *plan) addColumns() error {
	d := directoryOf(p.header)
	var err error
	pick := func(flag string, names ...string) []int {
		fields, failure := d.findAll(flag, names)
		err = cmp.Or(err, failure)
		return fields
	}
	dropped := pick("`Drop`", p.Drop...)
	// own returns a column that the format or the dataset table provides.
	own := func(name string, provided bool) []string {
		if i := slices.Index(d.names, name); provided && name != "" && i >= 0 && !slices.Contains(dropped, i) {
			return []string{name}
		}
		return nil
	}
	unasked := p.one(label) < 0 && p.one(target) < 0 && p.Label == "" && len(p.Target) == 0
	byClass := len(p.Classes)+len(p.Positive) > 0
	p.ownY = unasked && own("y", p.passing) != nil
	for _, c := range []struct {
		role           role
		flag           string
		named, implied []string
	}{
		{target, "`Target`", p.Target, slices.Concat(own("y", p.ownY), own(p.header.Target, unasked))},
		{label, "`Label`", nonEmpty(p.Label), slices.Concat(own(p.header.Label, unasked), own("label", byClass))},
		{trainWeight, "`TrainWeight`", nonEmpty(p.TrainWeight), own("train_weight", p.passing)},
		{testWeight, "`TestWeight`", nonEmpty(p.TestWeight), own("test_weight", p.passing && !p.testApart)},
		{identity, "id", nil, own("id", p.passing)},
		{group, "`Group`", slices.DeleteFunc(nonEmpty(p.Group), func(name string) bool { return name == GroupNone }),
			own(schemas.GroupColumn, p.passing && p.Group == "")},
	} {
		if len(c.named) == 0 {
			c.named = c.implied
		}
		if p.one(c.role) >= 0 {
			continue
		}
		fields := pick(c.flag, c.named...)
		if c.role != target && len(fields) > 1 {
			err = cmp.Or(err, fmt.Errorf("%s takes one column, and %q matches %d", c.flag, c.named[0], len(fields)))
		}
		p.add(p.header, c.role, fields...)
	}
	taken := make([]role, len(d.names))
	for _, s := range p.slots {
		if !s.apart && (taken[s.field] == unused || s.role < taken[s.field]) {
			taken[s.field] = s.role
		}
	}
	if p.testApart && p.TestWeight != "" {
		dropped = append(dropped, d.matches(p.TestWeight)...)
	}
	choice := choice{taken: taken, dropped: dropped, kept: pick("`Keep`", p.Keep...),
		features: pick("`Features`", p.Features...), categorical: pick("`Categorical`", p.Categorical...)}
	by := pick("`By`", nonEmpty(p.By)...)
	if err != nil {
		return err
	}
	for _, s := range p.slots {
		s.categorical = s.role == label && !s.apart && slices.Contains(choice.categorical, s.field)
	}
	if err := p.addRest(d, choice); err != nil {
		return err
	}
	for _, i := range by {
		if !slices.ContainsFunc(p.slots, func(s *slot) bool { return s.field == i && !s.apart && (s.role == kept || s.role == label) }) {
			p.add(p.header, kept, i)
		}
	}
	return nil
}

// choice is the fields that the user's lists pick, and the roles that fields already have.
type choice struct {
	taken                                []role
	dropped, kept, features, categorical []int
}

// addRest makes the remaining columns features, kept or unused.
func (p *plan) addRest(d *directory, c choice) error {
	n := len(p.header.Fields)
	dropped, keep, named, categorical := marks(n, c.dropped), marks(n, c.kept), marks(n, c.features), marks(n, c.categorical)
	order := c.features
	for i, f := range p.header.Fields {
		free := c.taken[i] == unused && !dropped[i]
		if p.Group == "" && p.one(group) < 0 && c.taken[i] == unused && !categorical[i] && !f.List && !f.Unreadable && groupingName(f.Name) {
			p.add(p.header, identifier, i)
		}
		switch {
		case c.features == nil && free && !keep[i] && !f.Answer && (!p.passing || f.Name == "x" || categorical[i]):
			order = append(order, i)
		case p.passing && (free || c.taken[i] == group) && !keep[i] && !schemas.Reserved(f.Name) && !strings.HasPrefix(f.Name, "__index_level_"):
			replaced := f.Name == "label" && p.one(label) >= 0
			if !replaced && !f.Unreadable {
				c.kept = append(c.kept, i)
			}
		}
	}
	for _, i := range order {
		f := p.header.Fields[i]
		// A pattern passes over the columns that have a role. A name can make a weight a feature too.
		byName := c.taken[i] != unused && slices.ContainsFunc(p.Features, func(name string) bool { return slices.Contains(d.matches(name), i) })
		if byName && c.taken[i] <= label {
			return fmt.Errorf("column %q is what is predicted, so it cannot be among `Features`", f.Name)
		}
		if c.taken[i] != unused && !byName || dropped[i] {
			continue
		}
		s := &slot{Field: f, role: feature, field: i, array: p.header.Arrays, named: named[i] || categorical[i], categorical: categorical[i] && (!f.List || f.Untyped)}
		s.Bytes, s.List = s.Bytes && !p.passing, s.List && !s.categorical
		p.slots = append(p.slots, s)
		if reason := cmp.Or(f.Aside, p.amongAnswers(f)); !s.named && reason != "" {
			p.leaveOut(s, reason)
		}
	}
	p.add(p.header, kept, c.kept...)
	return p.needFeatures()
}

// amongAnswers returns the reason to leave out a column that has the name of an answer kept apart, or "".
func (p *plan) amongAnswers(f Field) string {
	for _, s := range p.slots {
		if s.role == feature {
			break
		}
		if s.apart && s.role <= label && !p.header.Nameless && !p.header.Arrays && !f.List && bare(s.Name) == bare(f.Name) {
			return "has the name of what is predicted"
		}
	}
	return ""
}

func marks(n int, fields []int) []bool {
	marked := make([]bool, n)
	for _, i := range fields {
		marked[i] = true
	}
	return marked
}

func nonEmpty(name string) []string {
	if name == "" {
		return nil
	}
	return []string{name}
}
