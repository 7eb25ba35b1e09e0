package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/schemas"
)

// role is what a column is for.
type role int

const (
	unused role = iota
	feature
	target
	label
	trainWeight
	testWeight
	identity
	kept
)

// slot is one use of one column. Batches hold a column for each slot.
type slot struct {
	Field
	role        role
	field       int  // its place in the header that it was chosen from
	named       bool // the user chose it, so it is not screened
	categorical bool
	counter     bool  // so far it has counted the rows
	origin      int64 // what a counter held on the first row
	typed       bool  // a value has been seen, and set text and width
	text        bool
	width       int
}

// use returns how to ask a source for the column.
func (s *slot) use() Use {
	switch {
	case s.role == unused:
		return Skip
	case s.role == kept:
		return AsWritten
	case s.role == label || s.role == feature && (s.categorical || s.text):
		return AsCategory
	}
	return AsValues
}

// plan is the columns that make the dataset.
type plan struct {
	Options
	slots []*slot
	// header is that of the first training source.
	header Header
	// passing says that the source is a dataset table, and ownY that its y is the target.
	passing, ownY bool
	step          *schemas.Step
	// leftOut names each column that was screened out, with the reason.
	leftOut []string
	// notes tell what the sources passed over.
	notes []string
}

// with returns the slots that have a role, by number.
func (p *plan) with(r role) (slots []int) {
	for i, s := range p.slots {
		if s.role == r {
			slots = append(slots, i)
		}
	}
	return slots
}

// one returns the number of the slot that has a role, or −1.
func (p *plan) one(r role) int {
	return slices.IndexFunc(p.slots, func(s *slot) bool { return s.role == r })
}

func (p *plan) add(h Header, r role, fields ...int) {
	for _, i := range fields {
		p.slots = append(p.slots, &slot{Field: h.Fields[i], role: r, field: i})
	}
}

// newPlan gives each column of the training rows its role.
func newPlan(train *stream, o Options, step *schemas.Step) (*plan, error) {
	p := &plan{Options: o, header: train.main.header, step: step}
	hasList := func(name string) bool {
		return !p.header.Arrays && slices.ContainsFunc(p.header.Fields, func(f Field) bool { return f.List && f.Name == name })
	}
	if p.passing = hasList("x"); hasList("k") && !p.passing {
		return nil, train.main.blame(errors.New(`this is a gram table, which has no features; give it to "krr eigen"`))
	}
	for _, r := range []role{label, target} {
		if side := train.sides[r]; side != nil {
			if err := p.addApart(side.header, r); err != nil {
				return nil, side.blame(err)
			}
		}
	}
	if err := p.addColumns(); err != nil {
		return nil, train.main.blame(err)
	}
	if p.one(label) < 0 && len(o.Classes)+len(o.Positive) > 0 {
		return nil, errors.New("--classes and --positive need classes; name their column with --label, or their file with --label-file")
	}
	return p, nil
}

// addApart takes the labels or the targets from a source of their own.
func (p *plan) addApart(h Header, r role) error {
	flag, names := "--target", p.Target
	if r == label {
		flag, names = "--label", nonEmpty(p.Label)
	}
	fields, err := directoryOf(h).findAll(flag, names)
	if len(names) == 0 {
		fields = answerFields(h)
	}
	if err == nil && (len(fields) == 0 || r == label && len(fields) > 1) {
		err = fmt.Errorf("its columns are %s; choose with %s", listed(directoryOf(h).names, "and"), flag)
	}
	p.add(h, r, fields...)
	return err
}

// answerFields returns the fields of a file of answers, less any identifier beside them.
func answerFields(h Header) (fields []int) {
	for i, f := range h.Fields {
		if len(h.Fields) == 1 || !identifierName(f.Name) {
			fields = append(fields, i)
		}
	}
	return fields
}

// addColumns gives roles to the columns of the main source.
func (p *plan) addColumns() error {
	d, apart := directoryOf(p.header), len(p.slots)
	var err error
	pick := func(flag string, names ...string) []int {
		fields, failure := d.findAll(flag, names)
		err = cmp.Or(err, failure)
		return fields
	}
	dropped := pick("--drop", p.Drop...)
	// own returns a column that the format or the dataset table provides.
	own := func(name string, provided bool) []string {
		if i := slices.Index(d.names, name); provided && name != "" && i >= 0 && !slices.Contains(dropped, i) {
			return []string{name}
		}
		return nil
	}
	unasked := apart == 0 && p.Label == "" && len(p.Target) == 0
	byClass := len(p.Classes)+len(p.Positive) > 0
	p.ownY = unasked && own("y", p.passing) != nil
	for _, c := range []struct {
		role           role
		flag           string
		named, implied []string
	}{
		{target, "--target", p.Target, slices.Concat(own("y", p.ownY), own(p.header.Target, unasked))},
		{label, "--label", nonEmpty(p.Label), slices.Concat(own(p.header.Label, unasked), own("label", byClass))},
		{trainWeight, "--train-weight", nonEmpty(p.TrainWeight), own("train_weight", p.passing)},
		{testWeight, "--test-weight", nonEmpty(p.TestWeight), own("test_weight", p.passing)},
		{identity, "id", nil, own("id", p.passing)},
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
	for _, s := range p.slots[apart:] {
		taken[s.field] = s.role
	}
	choice := choice{taken: taken, dropped: dropped, kept: pick("--keep", p.Keep...),
		features: pick("--features", p.Features...), categorical: pick("--categorical", p.Categorical...)}
	if err != nil {
		return err
	}
	for _, s := range p.slots[apart:] {
		s.categorical = slices.Contains(choice.categorical, s.field)
	}
	return p.addRest(choice)
}

// choice is the fields that the user's lists pick, and the roles that fields already have.
type choice struct {
	taken                                []role
	dropped, kept, features, categorical []int
}

// addRest makes the remaining columns features, kept or unused.
func (p *plan) addRest(c choice) error {
	n := len(p.header.Fields)
	dropped, keep, named, categorical := marks(n, c.dropped), marks(n, c.kept), marks(n, c.features), marks(n, c.categorical)
	order := c.features
	for i, f := range p.header.Fields {
		free := c.taken[i] == unused && !dropped[i]
		switch {
		case c.features == nil && free && !keep[i] && !f.Answer && (!p.passing || f.Name == "x" || categorical[i]):
			order = append(order, i)
		case p.passing && free && !keep[i] && !schemas.Reserved(f.Name) && !strings.HasPrefix(f.Name, "__index_level_"):
			replaced := f.Name == "label" && p.one(label) >= 0
			if !replaced && !f.Unreadable {
				c.kept = append(c.kept, i)
			}
		}
	}
	for _, i := range order {
		f := p.header.Fields[i]
		if c.taken[i] != unused && slices.Contains(p.Features, f.Name) && c.taken[i] <= label {
			return fmt.Errorf("column %q is what is predicted, so it cannot be among --features", f.Name)
		}
		if c.taken[i] != unused || dropped[i] {
			continue
		}
		s := &slot{Field: f, role: feature, field: i, named: named[i] || categorical[i], categorical: categorical[i] && !f.List}
		if !s.named && f.Aside != "" {
			p.leaveOut(s, f.Aside)
			continue
		}
		p.slots = append(p.slots, s)
	}
	p.add(p.header, kept, c.kept...)
	return p.needFeatures()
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
