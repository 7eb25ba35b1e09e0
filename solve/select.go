package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/measure"
)

// SelectOptions are the options of [Select] and [Problem.Select]. Only Samples has no default.
type SelectOptions struct {
	Samples int
	// Ridge is that of the fit to come. It defaults to a thousandth of the kernel's mean diagonal.
	Ridge *float64
	// IgnoreLabels chooses as if no answer were known.
	IgnoreLabels bool
	// Seed draws the shortlist, or the random rows that the choice is compared with.
	Seed uint64

	// The rest are for [Problem.Select].

	// BestRidge chooses the ridge by the labelled rows' held-out error, in place of Ridge.
	BestRidge bool
	// Metric is what a search for the best kernel goes by.
	Metric string
	// Pilot is the most rows that are compared when none has a label. The default is [DefaultPilot].
	Pilot int
}

// Validate returns the first thing wrong with the options.
func (o SelectOptions) Validate() error {
	return cmp.Or(checkSamples(o.Samples), o.fit().Validate(), SearchOptions{Metric: o.Metric, Pilot: o.Pilot}.Validate())
}

func (o SelectOptions) fit() FitOptions {
	return FitOptions{Ridge: o.Ridge, BestRidge: o.BestRidge, Seed: o.Seed}
}

// Select chooses rows of a gram table to train on, among those with training weight, so that
// one fit on them has a low error under the test measure. Without targets it
// chooses the rows to have labelled: those that leave the least posterior
// variance. The rows come in the table's order. [Problem.Select] chooses from a pool.
func Select(ctx context.Context, gram schemas.Gram, options SelectOptions) (schemas.Result[schemas.SelectedRow], error) {
	ctx = job.OrBackground(ctx)
	var result schemas.Result[schemas.SelectedRow]
	ctx = job.OrBackground(ctx)
	if err := cmp.Or(options.Validate(), gram.Validate()); err != nil {
		return result, err
	}
	if options.BestRidge {
		return result, errors.New("`BestRidge` is found on rows that are already labelled, and a gram table has no pool beside them; give `Ridge` a number")
	}
	if options.IgnoreLabels {
		gram.Y = schemas.Matrix{}
	}
	ridge := ridgeFor(gram, options.Ridge)
	step := options.step()
	step.Set("ridge", ridge)
	trainable := len(gram.TrainMeasure().Support())
	if err := options.admitSubset(ctx, gram.Points, 0); err != nil {
		return result, err
	}
	if err := checkChoosable(ctx, gram); err != nil {
		return result, err
	}
	subset, err := measure.BestSubset(ctx, gram, options.Samples, ridge, options.Seed)
	if err != nil {
		return result, err
	}
	switch step.Sayf("%s of %s, ridge %.4g", whole(options.Samples), phrase.Count(trainable, "row"), ridge); {
	case gram.Y.Empty():
		step.Sayf(withoutLabels)
	case subset.Random:
		step.Sayf("the best of %d random sets did better than the search: error %.4g, against %.4g on average", measure.RandomSets, subset.Error, subset.RandomError)
	default:
		step.Sayf("one fit has error %.4g on the rows that guided the choice, against %.4g for random rows", subset.Error, subset.RandomError)
	}
	chosen := gram.Take(subset.Rows)
	for _, id := range chosen.ID {
		result.Rows = append(result.Rows, schemas.SelectedRow{ID: id})
	}
	result.Carried, result.History = chosen.Carried, gram.History.Then(step)
	return result, nil
}

const withoutLabels = "chosen without labels, for the least posterior variance"

// step returns the stage's step, with its options.
func (o SelectOptions) step() schemas.Step {
	step := schemas.Step{Command: "select"}
	if o.IgnoreLabels {
		step.Set("ignore-labels", true)
	}
	step.Set("samples", o.Samples)
	step.Set("seed", o.Seed)
	return step
}

// admitSubset checks that the points have enough rows to choose from, and asks for the memory beside the bytes held.
func (o SelectOptions) admitSubset(ctx context.Context, points schemas.Points, held float64) error {
	trainable := len(points.TrainMeasure().Support())
	if o.Samples > trainable {
		return fmt.Errorf("`Samples` is %d, but only %d rows may be trained on; ask for at most that many", o.Samples, trainable)
	}
	need := measure.SubsetNeed(points, o.Samples)
	need.Task, need.Remedy = "selecting among "+phrase.Count(trainable, "row"), "try `Subsample` when ingesting"
	need.Bytes += held
	return job.Admit(ctx, need)
}
