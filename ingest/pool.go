package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// ApplyToPool is [Apply] for the pool that [Dataset] set aside under PoolSample: the rows of inputs.Pool, or else the
// training rows that lack an answer, under the ids that they would have had. It takes the same options, and the sources afresh.
func ApplyToPool(ctx context.Context, preparation schemas.Preparation, inputs Inputs, options Options, each func(schemas.Dataset) error) (warnings []string, err error) {
	ctx = job.OrBackground(ctx)
	if err := cmp.Or(options.Validate(), inputs.Validate()); err != nil {
		return nil, err
	}
	apart, split := len(inputs.Pool) > 0, inputs.Train
	if apart {
		split = Split{Sources: inputs.Pool}
	}
	s, preparation, err := openToApply(ctx, preparation, split, each)
	if err != nil {
		return nil, err
	}
	if apart {
		return s.applyApart(ctx, preparation, options.Keep, each)
	}
	options.PoolSample = 1
	roles, err := newPlan(s, len(inputs.Test.Sources) > 0, options)
	if err != nil {
		return nil, err
	}
	p, _ := planOf(preparation, s.main.header, nil)
	p.Options, p.strict = roles.Options, roles.strict
	p.slots = append(slices.DeleteFunc(roles.slots, func(s *slot) bool { return !slices.Contains([]role{target, label, identity, kept}, s.role) }), p.slots...)
	if err := s.bind(p, true); err != nil {
		return nil, err
	}
	return s.apply(ctx, p, preparation, p.unanswered, each)
}

// applyApart prepares a pool that has sources of its own, which may lack a column that the training rows keep.
func (s *stream) applyApart(ctx context.Context, preparation schemas.Preparation, keep []string, each func(schemas.Dataset) error) ([]string, error) {
	lacking := absent(s.main.header, keep)
	warnings, err := s.applyToAll(ctx, preparation, without(keep, lacking), each)
	if err == nil && s.main.read == 0 {
		return nil, s.main.blame(errEmptyPool)
	}
	if lacking != nil {
		warnings = append(warnings, fmt.Sprintf("the pool has no %s to `Keep`", listed(lacking, "or")))
	}
	return warnings, err
}

var errEmptyPool = errors.New("the pool is empty: it has no rows to choose from")

// absent returns the names that match no column.
func absent(h Header, names []string) (lacking []string) {
	d := directoryOf(h)
	if _, err := d.findAll("", names); err == nil { // a name may have been split at its commas
		return nil
	}
	for _, name := range names {
		if _, err := d.findAll("", []string{name}); err != nil {
			lacking = append(lacking, name)
		}
	}
	return lacking
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// unanswered returns the rows of a batch that lack an answer and nothing else that they need.
func (p *plan) unanswered(b rows) (rows, error) {
	var picks []int
	flaws := p.flaws(b)
	for row := range b.len() {
		if f, flawed := flaws[row]; flawed && p.lacksAnswer(f) {
			picks = append(picks, row)
		} else if flawed {
			if err := p.refuse(b, row, f); err != nil {
				return b, err
			}
		}
	}
	if picks == nil {
		return rows{}, nil
	}
	return b.take(picks), nil
}

// openPool opens the pool's own sources, if it has any, and leaves out of Keep the columns that only they have.
func openPool(ctx context.Context, sources []Source, train Header, o *Options) (*stream, error) {
	if len(sources) == 0 || o.PoolSample == 0 {
		return nil, nil
	}
	pool, err := openStream(ctx, Split{Sources: sources})
	if err == nil {
		o.Keep = without(o.Keep, without(absent(train, o.Keep), absent(pool.main.header, o.Keep)))
	}
	return pool, err
}

// fewLabelled is the number of labelled rows below which they do not show the features' scales and categories.
const fewLabelled = 200

// settlePool leaves a sample of the pool only beside few labelled rows. Where there are none, the sample takes their place.
func (g *gatherer) settlePool(ctx context.Context, apart *stream) error {
	switch answered := max(g.one(target), g.one(label)) >= 0; {
	case g.PoolSample == 0:
		return nil
	case g.unlabelled.offered > 0:
		return errors.New("the test rows have no answers, and so cannot guide the choice; to choose among them, give them as `Pool` in place of `Test`")
	case g.NoFeatures && g.unanswered > 0 && g.Missing != MissingDrop:
		return errors.New("some rows lack an answer, and a pool needs features, which a precomputed kernel does not give; " +
			"give `Missing` drop to choose among the labelled rows, or leave the answers out to choose among all")
	case apart != nil && !answered:
		return errors.New("the rows beside `Pool` are those already labelled, so name their answers with `Target` or `Label`; if there are no labels yet, give the pool's file alone")
	}
	if apart != nil || g.NoFeatures || g.train.held >= fewLabelled {
		g.pool = newSample(g.Options, 0, g.PoolSample, 3)
	}
	if apart != nil && g.train.held < fewLabelled {
		if err := g.samplePool(ctx, apart); err != nil {
			return err
		}
	}
	if g.pool.thin(); g.train.held == 0 && g.pool.held > 0 {
		g.step.Sayf("no row has an answer yet")
		g.train, g.pool, g.unanswered, g.ownY = g.pool, &sample{}, 0, false
		for _, s := range g.slots {
			if s.role >= target && s.role <= testWeight || apart != nil && s.role == identity {
				s.role = unused
			}
		}
	}
	return nil
}

func (g *gatherer) samplePool(ctx context.Context, pool *stream) error {
	rows, unanswered, lacking := g.rows, g.unanswered, slices.Clone(g.lacking)
	if err := g.readApart(ctx, pool, g.pool, 0); err != nil {
		return err
	}
	if pool.main.read == 0 {
		return pool.main.blame(errEmptyPool)
	}
	if g.unanswered, g.lacking = unanswered, lacking; g.train.held > 0 {
		g.rows = rows
	} else {
		g.rows -= rows
	}
	return nil
}

// featuresWithPool fits the preparation to the labelled rows and the sample of the pool together, which becomes the dataset's Unlabelled.
func (b *builder) featuresWithPool(ctx context.Context, d *schemas.Dataset) error {
	all := *b
	all.pieces = slices.Concat(b.pieces, b.pool)
	n := len(all.pieces.seq())
	all.measure = slices.Repeat([]float64{1 / float64(n)}, n)
	if err := all.features(ctx, d); err != nil {
		return err
	}
	b.blocks = all.blocks
	d.X, d.Unlabelled = d.X.View(0, 0, d.Len(), d.X.Cols), d.X.View(d.Len(), 0, n-d.Len(), d.X.Cols)
	return nil
}
