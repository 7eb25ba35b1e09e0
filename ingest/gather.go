package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// gatherer passes rows through the filters into the training and test samples.
type gatherer struct {
	*plan
	train, test, unlabelled *sample
	pool                    *sample // of the rows set aside, as many as were unanswered
	unanswered              int64
	wanted                  map[string]bool // the classes to keep, or nil for all
	met                     map[string]bool // the classes met, as far as a message or a check needs them
	rows                    int64           // rows looked at
	otherClass              int64
	lacking                 []int64 // rows dropped, by the slot that lacked a value
	admitted                float64
	// partial is where the first test row with no answer is.
	partial string
	// mixed says that test rows may lie among the training rows.
	mixed bool
}

func newGatherer(p *plan) *gatherer {
	g := &gatherer{plan: p, met: map[string]bool{}, lacking: make([]int64, len(p.slots)), train: newSample(p.Options, p.Head, p.Subsample, 0),
		test: newSample(p.Options, 0, p.TestSubsample, 1), unlabelled: newSample(p.Options, 0, p.TestSubsample, 2), pool: newSample(p.Options, 0, p.PoolSample, 3)}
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
	for length, bytes := int64(max(g.screenLength(), min(g.MaxRows, screenRows))), 0.0; s.main.read < length && bytes < screenBytes && waiting == nil; {
		var b rows
		if b, waiting = s.next(ctx, g.plan, math.MaxInt); waiting == nil {
			first, bytes = append(first, b), bytes+b.size()
		}
	}
	if err := g.screen(first); err != nil {
		if waiting != nil && !errors.Is(waiting, io.EOF) {
			return waiting
		}
		return s.main.blame(err)
	}
	g.chooseSampling(first, s.total())
	return g.drain(ctx, s, g.train, func() (b rows, err error) {
		switch {
		case len(first) > 0:
			b = first[0]
			first = slices.Delete(first, 0, 1)
		case waiting != nil:
			return b, waiting
		default:
			if b, err = s.next(ctx, g.plan, math.MaxInt); err != nil {
				return b, err
			}
		}
		return b, g.followCounters(b)
	})
}

// readApart gathers the test rows or the pool, numbering them from after so many.
func (g *gatherer) readApart(ctx context.Context, s *stream, into *sample, after int64) error {
	if err := s.bind(g.plan, false); err != nil {
		return err
	}
	return g.drain(ctx, s, into, func() (rows, error) {
		b, err := s.next(ctx, g.plan, math.MaxInt)
		for i := range b.seq {
			b.seq[i] += after
		}
		b.start, b.testSource = b.start+after, true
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
			if into.size == 0 && g.wanted == nil && !g.Unique && !g.mixed && g.unanswered == 0 && (g.PoolSample == 0 || g.rows > 0) {
				coming = total - read
			}
		}
		if err := g.offer(b, into); err != nil {
			return err
		}
		if err := g.admit(ctx, b, int(coming)); err != nil {
			return err
		}
		for _, sample := range []*sample{g.train, g.test, g.unlabelled, g.pool} {
			if sample.crowded() {
				sample.thin()
			}
		}
	}
	return nil
}

// enough reports whether no later row could be kept. A table with its own test rows is read to the end.
func (g *gatherer) enough(into *sample) bool {
	return into.full() && !g.mixed && (!g.ownY || g.one(trainWeight) < 0)
}

// admit asks for memory each time that the rows held and coming have grown by a tenth. b is the batch in hand.
func (g *gatherer) admit(ctx context.Context, b rows, coming int) error {
	width, n := 0, g.train.held+g.test.held+g.unlabelled.held+g.pool.held+coming
	for _, s := range g.slots {
		width += s.width
	}
	bytes := max(g.train.bytes+g.test.bytes+g.unlabelled.bytes+g.pool.bytes, job.Doubles(n, width), job.Doubles(b.len(), width)/2)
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
		switch s.role {
		case unused, joinKey:
			b.columns[i] = schemas.Column{}
		case group, identifier:
			b.columns[i] = keysOf(b.columns[i])
		}
	}
	flaws, classes, keys := g.flaws(b), g.one(label), g.sampleKeys(b)
	trainWeights, testWeights := g.weights(b, trainWeight), g.weights(b, testWeight)
	picks := map[*sample]*[]int{g.train: {}, g.test: {}, g.unlabelled: {}, g.pool: {}}
	usual, plain := picks[into], len(flaws) == 0 && classes < 0 && trainWeights == nil
	for row := 0; row < b.len() && !g.enough(into); row++ {
		g.rows++
		if plain {
			if into.wants(&keys, row) {
				*usual = append(*usual, row)
			}
			continue
		}
		if classes >= 0 && g.excludes(&b.columns[classes], row) {
			g.otherClass++
			continue
		}
		// A row of no training weight is a test row if it has test weight or no answer, and otherwise fills no quota.
		to, untrained := into, into == g.train && trainWeights != nil && trainWeights[row] == 0
		f, flawed := flaws[row]
		switch {
		case flawed && g.lacksAnswer(f) && g.PoolSample > 0 && into != g.test:
			if to, g.unanswered = g.pool, g.unanswered+1; g.train.held >= fewLabelled {
				continue
			}
		case flawed && g.lacksAnswer(f) && (b.testSource || untrained && g.ownY):
			if to = g.unlabelled; g.partial == "" {
				g.partial = fmt.Sprintf("%s: row %d: %s", b.source, b.seq[row]-b.start+1, g.slots[f.slot].title())
			}
		case flawed:
			if err := g.refuse(b, row, f); err != nil {
				return err
			}
			g.lacking[f.slot]++
			continue
		case untrained && g.mixed && testWeights[row] > 0:
			to = g.test
		case untrained && into.head+into.size > 0 && !into.capped:
			continue
		}
		if to.wants(&keys, row) {
			*picks[to] = append(*picks[to], row)
		}
	}
	for to, picked := range picks {
		to.hold(b, *picked)
	}
	return nil
}

// excludes reports whether the choice of classes rules a row out.
func (g *gatherer) excludes(c *schemas.Column, row int) bool {
	if g.wanted == nil && len(g.Positive) == 0 || c.IsNull(row) {
		return false
	}
	class := category(*c, row)
	if bare := strings.TrimSuffix(class, "."); g.wanted[bare] && !g.wanted[class] {
		class = bare
	}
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
