package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

var nan = math.NaN()

// gatherer passes rows through the filters into the training and test samples.
type gatherer struct {
	*plan
	train, test *sample
	wanted      map[string]bool // the classes to keep, or nil for all
	met         map[string]bool // the classes met, as far as a message or a check needs them
	rows        int64           // rows looked at
	otherClass  int64
	incomplete  []int64 // rows dropped, by the slot that lacked a value
	admitted    float64
}

func newGatherer(p *plan) *gatherer {
	g := &gatherer{plan: p, met: map[string]bool{}, incomplete: make([]int64, len(p.slots)),
		train: newSample(p.Options, p.Head, p.Subsample, 0), test: newSample(p.Options, 0, p.TestSubsample, 1)}
	if len(p.Classes) > 0 {
		g.wanted = categorySet(p.Classes)
	}
	return g
}

// readTraining screens the columns on the first rows, then gathers until it has enough.
func (g *gatherer) readTraining(ctx context.Context, s *stream) error {
	// An error among the first rows waits its turn, since --head may stop short of it.
	var first []rows
	var waiting error
	for length := int64(g.screenLength()); s.main.read < length && waiting == nil; {
		var b rows
		if b, waiting = s.next(ctx, g.plan); waiting == nil {
			first = append(first, b)
		}
	}
	if err := g.screen(first); err != nil {
		if waiting != nil && !errors.Is(waiting, io.EOF) {
			return waiting
		}
		return s.main.blame(err)
	}
	return g.drain(ctx, s, g.train, func() (b rows, err error) {
		switch {
		case len(first) > 0:
			b, first = first[0], first[1:]
		case waiting != nil:
			return b, waiting
		default:
			if b, err = s.next(ctx, g.plan); err != nil {
				return b, err
			}
		}
		return b, g.followCounters(b)
	})
}

// readTest gathers the test rows, numbering them from after the training rows.
func (g *gatherer) readTest(ctx context.Context, split Split, after int64) error {
	s, err := openStream(ctx, split)
	if err != nil {
		return err
	}
	if err := s.bind(g.plan, false); err != nil {
		return err
	}
	return g.drain(ctx, s, g.test, func() (rows, error) {
		b, err := s.next(ctx, g.plan)
		for i := range b.seq {
			b.seq[i] += after
		}
		b.start += after
		return b, err
	})
}

func (g *gatherer) drain(ctx context.Context, s *stream, into *sample, next func() (rows, error)) error {
	for !g.enough(into) {
		b, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = g.offer(b, into)
		}
		if err == nil {
			err = g.admit(ctx)
		}
		if total := s.total(); err == nil && total > 0 && into.head == 0 {
			err = job.Progress(ctx, "reading", float64(s.main.read)/float64(total))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// enough reports whether no later row could be kept. A table with its own test rows is read to the end.
func (g *gatherer) enough(into *sample) bool {
	return into.full() && (g.one(trainWeight) < 0 || g.one(testWeight) < 0)
}

// admit asks for memory each time that the rows held have grown by a tenth.
func (g *gatherer) admit(ctx context.Context) error {
	bytes := g.train.bytes + g.test.bytes
	if bytes < 1.1*g.admitted+1<<20 {
		return nil
	}
	g.admitted = bytes
	return job.Admit(ctx, job.Need{Task: "reading the first " + count(g.rows, "row"), Bytes: 2 * bytes, Remedy: fewerRows})
}

const fewerRows = "take fewer rows with --subsample or --head"

// offer filters a batch, in the order of its rows.
func (g *gatherer) offer(b rows, into *sample) error {
	for i, s := range g.slots {
		if s.role == unused {
			b.columns[i] = schemas.Column{}
		}
	}
	flaws, classes := g.flaws(b), g.one(label)
	trainWeights, testWeights := g.weights(b, trainWeight), g.weights(b, testWeight)
	var prints []fingerprint
	if g.Unique {
		prints = g.fingerprints(b)
	}
	var picks, testPicks []int
	for row := 0; row < b.len() && (!into.full() || g.enough(into) != into.full()); row++ {
		g.rows++
		if classes >= 0 && g.excludes(b.columns[classes], row) {
			g.otherClass++
			continue
		}
		if f, ok := flaws[row]; ok {
			if err := g.drop(b, row, f); err != nil {
				return err
			}
			continue
		}
		var f fingerprint
		if prints != nil {
			f = prints[row]
		}
		// A row of no training weight is a test row if it has test weight, and otherwise fills no quota.
		switch untrained := into == g.train && trainWeights != nil && trainWeights[row] == 0; {
		case untrained && testWeights != nil && testWeights[row] > 0:
			if g.test.wants(f) {
				testPicks = append(testPicks, row)
			}
		case untrained && into.head+into.size > 0:
		case into.wants(f):
			picks = append(picks, row)
		}
	}
	into.hold(b, picks)
	g.test.hold(b, testPicks)
	return nil
}

// excludes reports whether --classes rules a row out.
func (g *gatherer) excludes(c schemas.Column, row int) bool {
	if g.wanted == nil && g.Positive == nil || c.IsNull(row) {
		return false
	}
	class := category(c, row)
	if !g.met[class] && (len(g.met) <= maxLevels || g.wanted[class]) {
		g.met[string([]byte(class))] = true
	}
	return g.wanted != nil && !g.wanted[class]
}

// weights returns the numbers in the slot that has a role, or nil.
func (g *gatherer) weights(b rows, r role) []float64 {
	if i := g.one(r); i >= 0 {
		values, _ := b.columns[i].Numbers()
		return values
	}
	return nil
}

// flaw is a value that rules its row out: missing if NaN, and otherwise not allowed.
type flaw struct {
	slot  int
	value float64
}

// flaws returns the first flaw of each row that has one.
func (g *gatherer) flaws(b rows) map[int]flaw {
	flaws := map[int]flaw{}
	for i, s := range g.slots {
		if s.role == unused || s.role == kept {
			continue
		}
		c, filled := b.columns[i], s.role == feature && g.Missing == MissingMean
		mark := func(row int, v float64) {
			if _, ok := flaws[row]; !ok && (!filled || !math.IsNaN(v)) {
				flaws[row] = flaw{i, v}
			}
		}
		for row, null := range c.Null {
			if null {
				mark(row, nan)
			}
		}
		eachNonFinite(c.Floats, mark)
		for row := range c.Lists.Rows {
			eachNonFinite(c.Lists.Row(row), func(_ int, v float64) { mark(row, v) })
		}
		if s.role == trainWeight || s.role == testWeight {
			for row, v := range g.weights(b, s.role) {
				if v < 0 {
					mark(row, v)
				}
			}
		}
	}
	return flaws
}

func eachNonFinite(values []float64, do func(i int, v float64)) {
	const exponent = 0x7ff << 52
	for i, v := range values {
		if math.Float64bits(v)&exponent == exponent {
			do(i, v)
		}
	}
}

// drop counts a row that lacks a value, or refuses it.
func (g *gatherer) drop(b rows, row int, f flaw) error {
	var problem string
	switch {
	case math.IsInf(f.value, 0):
		problem = "is infinite; give it a finite value, or leave it empty to count as missing"
	case f.value < 0:
		problem = fmt.Sprintf("is %g, and a weight cannot be negative", f.value)
	case g.Missing == MissingError:
		problem = "has a missing value; fill it in, or give --missing drop or --missing mean"
	default:
		g.incomplete[f.slot]++
		return nil
	}
	return fmt.Errorf("%s: row %d: %s %s", b.source, b.seq[row]-b.start+1, g.slots[f.slot].title(), problem)
}

// dropped returns the count of incomplete rows, and the column that most of them lacked.
func (g *gatherer) dropped() (total int64, worst *slot) {
	for _, n := range g.incomplete {
		total += n
	}
	return total, g.slots[slices.Index(g.incomplete, slices.Max(g.incomplete))]
}
