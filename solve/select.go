package solve

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/measure"
)

// SelectOptions are the options of [Select]. Only Samples has no default.
type SelectOptions struct {
	Samples int
	// Ridge is that of the fit to come. It defaults to a thousandth of the kernel's mean diagonal.
	Ridge *float64
	// IgnoreLabels chooses as if the table had no targets.
	IgnoreLabels bool
	// Seed draws the random rows that the choice is compared with.
	Seed uint64
}

// Validate returns the first thing wrong with the options.
func (o SelectOptions) Validate() error { return checkBudget(o.Samples, o.Ridge) }

// randomSets is the number of random sets of rows that a choice is compared with.
const randomSets = 20

// Select chooses rows to train on, among those with training weight, so that
// one fit on them has a low error under the test measure. Without targets it
// chooses the rows to have labelled: those that leave the least posterior
// variance. The rows come in the table's order.
func Select(ctx context.Context, gram schemas.Gram, options SelectOptions) (schemas.Result[schemas.SelectedRow], error) {
	var result schemas.Result[schemas.SelectedRow]
	if err := cmp.Or(options.Validate(), gram.Validate()); err != nil {
		return result, err
	}
	trainable := len(gram.TrainMeasure().Support())
	if options.Samples > trainable {
		return result, fmt.Errorf("`Samples` is %d, but only %d rows may be trained on; ask for at most that many", options.Samples, trainable)
	}
	step := schemas.Step{Command: "select"}
	if options.IgnoreLabels {
		gram.Y = schemas.Matrix{}
		step.Set("ignore-labels", true)
	}
	s := selector{gram: gram, step: &step, design: fits.Design{Samples: []int{options.Samples},
		Ridges: []float64{ridgeFor(gram, options.Ridge)}, Trials: randomSets, Seed: options.Seed}}
	step.Set("samples", options.Samples)
	step.Set("ridge", s.design.Ridges)
	step.Set("seed", options.Seed)
	step.Sayf("%s of %s, ridge %.4g", whole(options.Samples), phrase.Count(trainable, "row"), s.design.Ridges[0])
	if err := job.Admit(ctx, s.need(trainable)); err != nil {
		return result, err
	}
	rows, err := s.choose(ctx)
	if err != nil {
		return result, err
	}
	chosen := gram.Take(rows)
	for _, id := range chosen.ID {
		result.Rows = append(result.Rows, schemas.SelectedRow{ID: id})
	}
	result.Carried, result.History = chosen.Carried, gram.History.Then(step)
	return result, nil
}

// selector chooses as many rows as its design has samples. The design's trials are the random sets.
type selector struct {
	gram   schemas.Gram
	design fits.Design
	step   *schemas.Step
}

func (s selector) need(trainable int) Need {
	points, outputs := s.gram.Len(), s.gram.Y.Cols
	return Need{
		Task:   "selecting among " + phrase.Count(trainable, "row"),
		Bytes:  measure.Bytes(s.gram.Points) + s.design.Bytes(points, outputs),
		Flops:  float64(trainable) * float64(points) * (float64(trainable)/3 + 5*float64(s.design.Samples[0])*float64(6+2*outputs)),
		Remedy: "try `Subsample` when ingesting",
	}
}

func (s selector) choose(ctx context.Context) ([]int, error) {
	if err := checkChoosable(ctx, s.gram); err != nil {
		return nil, err
	}
	if s.gram.Y.Empty() {
		s.step.Sayf("chosen without labels, for the least posterior variance")
		return s.improve(ctx, nil)
	}
	sets, scores, err := s.random(ctx)
	if err != nil {
		return nil, err
	}
	luckiest, mean := floats.MinIdx(scores), stat.Mean(scores, nil)
	// Exchanges can stall, as between repeated rows whose labels disagree. From the luckiest random set they can only gain.
	for _, start := range [][]int{nil, sets[luckiest]} {
		rows, err := s.improve(ctx, start)
		if err != nil {
			return nil, err
		}
		score, err := s.score(ctx, rows)
		if err != nil {
			return nil, err
		}
		if score <= scores[luckiest] {
			s.step.Sayf("one fit has error %.4g on the rows that guided the choice, against %.4g for random rows", score, mean)
			return rows, nil
		}
	}
	s.step.Sayf("the best of %d random sets did better than the search: error %.4g, against %.4g on average", randomSets, scores[luckiest], mean)
	return sets[luckiest], nil
}

func (s selector) improve(ctx context.Context, start []int) ([]int, error) {
	return measure.Select(ctx, s.gram, s.design.Samples[0], s.design.Ridges[0], start)
}

// score returns the test error of one fit on the rows.
func (s selector) score(ctx context.Context, rows []int) (float64, error) {
	score, err := kernelOf(s.gram).FitRows(ctx, fits.NewTask(s.gram.Points), rows, s.design.Ridges[0])
	return score.Error, err
}

// random returns random sets of distinct rows, and their errors.
func (s selector) random(ctx context.Context) (sets [][]int, scores []float64, err error) {
	distinct := fits.NewTask(s.gram.Points)
	distinct.Holdout = true
	sets, scores = make([][]int, randomSets), make([]float64, randomSets)
	err = fits.Each(ctx, randomSets, s.design.Bytes(s.gram.Len(), s.gram.Y.Cols), func(ctx context.Context, i int) (err error) {
		sets[i] = distinct.Draw(s.design.Samples[0], s.design.Seed, i).Rows
		slices.Sort(sets[i])
		scores[i], err = s.score(ctx, sets[i])
		return err
	})
	return sets, scores, err
}
