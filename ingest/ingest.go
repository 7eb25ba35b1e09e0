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

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// Dataset reads the inputs into a dataset. A source that is itself a dataset
// table keeps its ids, targets, weights and history, and is scaled or centred only if asked.
func Dataset(ctx context.Context, inputs Inputs, options Options) (schemas.Dataset, error) {
	if err := cmp.Or(options.Validate(), inputs.Validate()); err != nil {
		return schemas.Dataset{}, err
	}
	train, err := openStream(ctx, inputs.Train)
	if err != nil {
		return schemas.Dataset{}, err
	}
	p, err := newPlan(train, len(inputs.Test.Sources) > 0, options)
	if err != nil {
		return schemas.Dataset{}, err
	}
	g := newGatherer(p)
	b, err := g.gather(ctx, train, inputs.Test)
	if err != nil {
		return schemas.Dataset{}, err
	}
	g.reportRows()
	repeats := b.repeats(b.pile, len(b.seq)) // before the room is scaled
	d, err := b.dataset(ctx)
	if err == nil {
		err = d.Validate()
	}
	if err != nil {
		return schemas.Dataset{}, fmt.Errorf("%s: %w", inputs.name(), err)
	}
	b.reportRest(repeats)
	d.History = p.header.History.Then(*p.step)
	return d, nil
}

// Validate returns an error if the inputs cannot make a dataset, whatever they hold.
func (in Inputs) Validate() error {
	switch {
	case len(in.Train.Sources) == 0:
		return errors.New("there is no source to read")
	case len(in.Test.Sources) == 0 && (in.Test.Labels != nil || in.Test.Targets != nil):
		return errors.New("there are test answers but no test rows; give those with `Test`")
	case len(in.Test.Sources) > 0 && in.Train.Labels != nil && in.Test.Labels == nil:
		return errors.New("the test rows need labels too; give them with `Test.Labels`")
	case len(in.Test.Sources) > 0 && in.Train.Targets != nil && in.Test.Targets == nil:
		return errors.New("the test rows need targets too; give them with `Test.Targets`")
	}
	return nil
}

// name names the sources of rows, in the order that their rows are counted.
func (in Inputs) name() string {
	all := slices.Concat(in.Train.Sources, in.Test.Sources)
	if len(all) == 1 {
		return all[0].Name()
	}
	return fmt.Sprintf("%s and the %s after it", all[0].Name(), phrase.Count(len(all)-1, "file"))
}

// gather reads the training rows and then the test rows.
func (g *gatherer) gather(ctx context.Context, train *stream, test Split) (*builder, error) {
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
	if len(test.Sources) > 0 {
		b.testFrom = max(train.total(), g.rows)
		if err := g.readTest(ctx, test, b.testFrom); err != nil {
			return nil, err
		}
	}
	if err := g.checkClassesMet(); err != nil {
		return nil, train.main.blame(err)
	}
	g.train.thin()
	g.test.thin()
	switch {
	case g.train.held == 0:
		return nil, train.main.blame(g.noneLeft("training"))
	case g.test.held == 0 && b.testFrom >= 0:
		return nil, fmt.Errorf("%s: %w", test.Sources[0].Name(), g.noneLeft("test"))
	case g.test.held == 0 && g.TestSubsample > 0:
		return nil, errors.New("`TestSubsample` thins test rows, and there are none; give them with `Test`")
	}
	b.pile, b.bytes = slices.Concat(g.train.pile, g.test.pile), g.train.bytes+g.test.bytes
	b.seq, b.room = b.pile.seq(), g.room
	return b, nil
}
