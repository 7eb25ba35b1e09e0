// Package ingest turns raw columns into a dataset. It chooses the rows and the
// features, codes text and classes, and scales with the training rows' statistics.
//
// It reads a [Source] once, from start to end, so a random sample of any number
// of rows takes only the memory of the sample.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// Dataset reads the inputs into a dataset. A source that is itself a dataset
// table keeps its ids, targets, weights and history, and is scaled or centred only if asked.
func Dataset(ctx context.Context, inputs Inputs, options Options) (schemas.Dataset, error) {
	ctx = job.OrBackground(ctx)
	if err := cmp.Or(options.Validate(), inputs.Validate()); err != nil {
		return schemas.Dataset{}, err
	}
	train, err := openStream(ctx, inputs.Train)
	if err != nil {
		return schemas.Dataset{}, err
	}
	pool, err := openPool(ctx, inputs.Pool, train.main.header, &options)
	if err != nil {
		return schemas.Dataset{}, err
	}
	p, err := newPlan(train, len(inputs.Test.Sources) > 0, options)
	if err != nil {
		return schemas.Dataset{}, err
	}
	g := newGatherer(p)
	b, err := g.gather(ctx, train, pool, inputs.Test)
	if err != nil {
		return schemas.Dataset{}, err
	}
	g.reportRows()
	d, err := b.dataset(ctx)
	if err == nil {
		err = d.Validate()
	}
	if err != nil {
		return schemas.Dataset{}, fmt.Errorf("%s: %w", inputs.name(), err)
	}
	b.reportRest()
	d.SourceRows, d.Numbered = g.train.usable(), b.numbered
	d.History = p.header.History.Then(*p.step)
	return d, nil
}

// Validate returns an error if the inputs cannot make a dataset, whatever they hold.
func (in Inputs) Validate() error {
	switch {
	case len(in.Train.Sources) == 0 && in.Train.Labels == nil && in.Train.Targets == nil, slices.Contains(slices.Concat(in.Train.Sources, in.Test.Sources, in.Pool), nil):
		return errors.New("there is no source to read")
	case len(in.Test.Sources) == 0 && (in.Test.Labels != nil || in.Test.Targets != nil):
		return errors.New("there are test answers but no test rows; give those with `Test`")
	}
	return nil
}

// name names the sources of rows, in the order that their rows are counted.
func (in Inputs) name() string {
	all := slices.Concat(in.Train.Sources, in.Test.Sources)
	if len(in.Train.Sources) == 0 {
		all = slices.Insert(all, 0, cmp.Or(in.Train.Targets, in.Train.Labels))
	}
	if len(all) == 1 {
		return all[0].Name()
	}
	return fmt.Sprintf("%s and the %s after it", all[0].Name(), phrase.Count(len(all)-1, "file"))
}

// gather reads the training rows and then the test rows.
func (g *gatherer) gather(ctx context.Context, train, pool *stream, test Split) (*builder, error) {
	b := &builder{plan: g.plan, testFrom: -1}
	if err := train.bind(g.plan, true); err != nil {
		return nil, err
	}
	if err := g.readTraining(ctx, train); err != nil {
		return nil, err
	}
	if err := train.checkSides(ctx, g.plan); err != nil {
		return nil, err
	}
	g.settleCounters()
	if g.rows == 0 {
		return nil, train.main.blame(errors.New("it has no rows"))
	}
	count := max(train.total(), g.rows)
	if len(test.Sources) > 0 {
		s, err := openStream(ctx, test)
		if err != nil {
			return nil, err
		}
		b.testFrom = count
		if err := g.readApart(ctx, s, g.test, count); err != nil {
			return nil, err
		}
		if g.test.offered > 0 { // unlabelled rows are numbered after the others
			count += s.main.read
		}
	}
	if b.numbered = count; g.train.full() && train.total() == 0 {
		b.numbered = -1
	}
	if g.one(identity) >= 0 { // the ids count the rows of the table's own source
		if _, b.numbered = schemas.OriginFrom(g.header.Metadata); b.testFrom >= 0 {
			b.numbered = 0
		}
	}
	if err := g.settlePool(ctx, pool); err != nil {
		return nil, err
	}
	if err := g.checkClassesMet(); err != nil {
		return nil, train.main.blame(err)
	}
	if err := g.settleUnlabelled(); err != nil {
		return nil, err
	}
	for _, s := range []*sample{g.train, g.test, g.unlabelled} {
		s.thin()
	}
	switch tested := g.test.held + g.unlabelled.held; {
	case g.train.held == 0:
		return nil, train.main.blame(g.noneLeft("training"))
	case tested == 0 && b.testFrom >= 0:
		return nil, fmt.Errorf("%s: %w", test.Sources[0].Name(), g.noneLeft("test"))
	case tested == 0 && g.TestSubsample > 0:
		return nil, errors.New("`TestSubsample` thins test rows, and there are none; give them with `Test`")
	case g.test.held == 0:
		b.testFrom = -1
	}
	b.pieces, b.unlabelled, b.pool = slices.Concat(g.train.pieces, g.test.pieces), g.unlabelled.pieces, g.pool.pieces
	b.seq = b.pieces.seq()
	return b, nil
}

// settleUnlabelled deals with test rows of which only some have answers. A few gaps are dropped, but
// past a tenth the rest may not stand for the whole, so the user must choose.
func (g *gatherer) settleUnlabelled() error {
	without, all := g.unlabelled.offered, g.unlabelled.offered+g.test.offered
	if without == 0 || without == all {
		return nil
	}
	problem := fmt.Sprintf("%s is missing, and the test answers are only partly there: %s of %s had none", g.partial, humanize.Comma(without), phrase.Count(all, "row"))
	switch {
	case g.Missing == MissingDrop:
	case g.Missing == MissingError || 10*without > all:
		return fmt.Errorf("%s; give all or none, or drop those rows with `Missing` drop", problem)
	default:
		g.step.Warnf("%s, and those are dropped", problem)
	}
	g.lacking[max(g.one(target), g.one(label))] += without
	g.unlabelled = &sample{}
	return nil
}
