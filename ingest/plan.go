package ingest

import (
	"errors"
	"fmt"
	"slices"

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
	group      // rows with one value are held out together
	identifier // it may turn out to group the rows
	joinKey    // it matches answers kept apart to their rows
	kept
)

// slot is one use of one column. Batches hold a column for each slot.
type slot struct {
	Field
	role        role
	field       int  // its place in the header that it was chosen from
	named       bool // the user chose it, so it is not screened
	categorical bool
	array       bool  // it is a raw array
	counter     bool  // so far it has counted the rows
	origin      int64 // what a counter held on the first row
	typed       bool  // a value has been seen, and set text and width
	text        bool
	width       int
	distinct    int                    // an identifier's values in the first rows
	apart       bool                   // it is read from a source of answers
	bits        bool                   // its text is strings of 0 and 1
	warned      bool                   // of categories that training lacks
	leftOut     string                 // why it was screened out
	fitted      *schemas.FeatureColumn // its coding, if that was fitted on other rows
}

// use returns how to ask a source for the column.
func (s *slot) use() Use {
	switch {
	case s.role == unused:
		return Skip
	case s.role == kept:
		return AsWritten
	case s.role == label || s.role == group || s.role == feature && (s.categorical || s.text && s.fitted == nil):
		return AsCategory
	case s.role >= identifier || s.role == feature && !s.named:
		if !s.List && idName.MatchString(s.Name) { // as numbers, long identifiers would lose digits
			return AsCategory
		}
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
	// strict says that the user has not chosen what to do about missing values.
	strict bool
	// testApart says that the test rows have sources of their own.
	testApart bool
	step      *schemas.Step
	// incomplete says that some feature that was read is missing.
	incomplete bool
	// applying says that the features were chosen on other rows.
	applying bool
	// preparedApart says that the sources are dataset tables with different preparations.
	preparedApart bool
	// sampleBy is the slot whose groups are sampled whole, or −1, and sampleCopies says that copies are.
	sampleBy     int
	sampleCopies bool
	// notes tell what the sources passed over.
	notes          []string
	warnedOfExtras bool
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

// note keeps something for the end of the summary, once.
func (p *plan) note(text string) {
	if !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
	}
}

func (p *plan) add(h Header, r role, fields ...int) {
	for _, i := range fields {
		p.slots = append(p.slots, &slot{Field: h.Fields[i], role: r, field: i, array: h.Arrays})
	}
}

// newPlan gives each column of the training rows its role.
func newPlan(train *stream, testApart bool, o Options) (*plan, error) {
	p := &plan{Options: o.withDefaults(), strict: o.Missing == "", header: train.main.header, testApart: testApart, step: &schemas.Step{Command: "ingest"}}
	hasList := func(name string) bool {
		return !p.header.Arrays && slices.ContainsFunc(p.header.Fields, func(f Field) bool { return f.List && f.Name == name })
	}
	if p.passing = hasList("x"); hasList("k") && !p.passing && o.Features == nil {
		return nil, train.main.blame(errors.New("this is a gram table, which has no features; give it to \"krr eigen\", or if k holds features give `Features` k"))
	}
	for _, r := range []role{label, target} {
		if side := train.sides[r]; side != nil {
			if err := p.addApart(side, r, train.main); err != nil {
				return nil, side.blame(err)
			}
		}
	}
	if testApart && o.TestWeight != "" { // which only the test rows need have
		p.slots = append(p.slots, &slot{Field: Field{Name: o.TestWeight}, role: testWeight, apart: true})
	}
	if err := p.addColumns(); err != nil {
		return nil, train.main.blame(err)
	}
	if p.one(label) < 0 && len(o.Classes)+len(o.Positive) > 0 {
		return nil, errors.New("`Classes` and `Positive` need classes; name their column with `Label`, or their file with `Train.Labels`")
	}
	if p.one(target) >= 0 && !p.ownY && len(o.Positive) > 0 {
		return nil, errors.New("`Positive` makes two classes to predict, and there is a target too; give one of them")
	}
	return p, nil
}

// addApart takes the labels or the targets from a source of their own.
func (p *plan) addApart(side *cursor, r role, main *cursor) error {
	h, flag, names := side.header, "`Target`", p.Target
	if r == label {
		flag, names = "`Label`", nonEmpty(p.Label)
	}
	fields, err := directoryOf(h).findAll(flag, names)
	if len(names) == 0 {
		fields = answerFields(h)
		if shared := sharedColumns(main.header, h, nil); side != main && len(fields) > 1 && len(shared) > 0 {
			fields = slices.DeleteFunc(fields, func(i int) bool { return i == shared[0].side })
		}
	}
	if err == nil && (len(fields) == 0 || r == label && len(fields) > 1) {
		err = fmt.Errorf("its columns are %s; choose with %s", listed(directoryOf(h).names, "and"), flag)
	}
	p.add(h, r, fields...)
	for _, i := range p.with(r) {
		p.slots[i].apart = !side.sameFile(main)
	}
	return err
}

// answerFields returns the fields of a file of answers, less any identifier beside them.
func answerFields(h Header) (fields []int) {
	for i, f := range h.Fields {
		if len(h.Fields) == 1 || !identifierName(f.Name) && !subjectName.MatchString(f.Name) {
			fields = append(fields, i)
		}
	}
	return fields
}
