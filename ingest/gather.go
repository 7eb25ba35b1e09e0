package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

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
	room        room
	// mixed says that test rows may lie among the training rows.
	mixed bool
}

func newGatherer(p *plan) *gatherer {
	g := &gatherer{plan: p, met: map[string]bool{}, incomplete: make([]int64, len(p.slots)),
		train: newSample(p.Options, p.Head, p.Subsample, 0), test: newSample(p.Options, 0, p.TestSubsample, 1)}
	g.mixed = !p.testApart && p.one(trainWeight) >= 0 && p.one(testWeight) >= 0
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
	for length, bytes := int64(g.screenLength()), 0.0; s.main.read < length && bytes < screenBytes && waiting == nil; {
		var b rows
		if b, waiting = s.next(ctx, g.plan); waiting == nil {
			first, bytes = append(first, b), bytes+b.size()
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
			b = first[0]
			first = slices.Delete(first, 0, 1)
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
	for read := int64(0); !g.enough(into); {
		b, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		read += int64(b.len())
		// Rows still to come count at once, if all that have their values will be kept.
		var coming int64
		if total := s.total(); total > read && into.head == 0 {
			if err := job.Progress(ctx, "reading", float64(read)/float64(total)); err != nil {
				return err
			}
			if into.size == 0 && g.wanted == nil && !g.Unique && !g.mixed {
				coming = total - read
			}
		}
		before := len(g.train.pile)
		if err := g.offer(b, into); err != nil {
			return err
		}
		if err := g.admit(ctx, b, int(coming)); err != nil {
			return err
		}
		if len(g.train.pile) > before {
			g.settle(g.train.pile[before], int(coming))
		}
		for _, sample := range []*sample{g.train, g.test} {
			if sample.crowded() {
				sample.thin()
			}
		}
	}
	return nil
}

// enough reports whether no later row could be kept. A table with its own test rows is read to the end.
func (g *gatherer) enough(into *sample) bool {
	return into.full() && !g.mixed
}

// admit asks for memory each time that the rows held and coming have grown by a tenth. b is the batch in hand.
func (g *gatherer) admit(ctx context.Context, b rows, coming int) error {
	width, n := 0, g.train.held+g.test.held+coming
	for _, s := range g.slots {
		width += s.width
	}
	bytes := max(g.train.bytes+g.test.bytes, job.Doubles(n, width), job.Doubles(b.len(), width)/2)
	if bytes < 1.1*g.admitted+1<<20 {
		return nil
	}
	g.admitted = bytes
	task := fmt.Sprintf("holding %s of %s", phrase.Count(n, "row"), phrase.Count(width, "number"))
	return job.Admit(ctx, job.Need{Task: task, Bytes: 2 * bytes, Remedy: fewerRows})
}

const fewerRows = "take fewer rows with `Subsample` or `Head`"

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
		prints = g.fingerprints(b, g.compared())
	}
	var picks, testPicks []int
	for row := 0; row < b.len() && !g.enough(into); row++ {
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
		case untrained && g.mixed && testWeights[row] > 0:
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
	if g.wanted == nil && len(g.Positive) == 0 || c.IsNull(row) {
		return false
	}
	class := category(c, row)
	if !g.met[class] && (len(g.met) <= maxLevels || g.wanted[class]) {
		g.met[strings.Clone(class)] = true
	}
	return g.wanted != nil && !g.wanted[class]
}

// weights returns the numbers in the slot that has a role, or nil.
func (p *plan) weights(b rows, r role) []float64 {
	if i := p.one(r); i >= 0 {
		values, _ := b.columns[i].Numbers()
		return values
	}
	return nil
}
