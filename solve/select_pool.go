package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/active"
	"github.com/krr-toolkit/krr/solve/internal/iterative"
)

// Pool hands the rows that have no answers yet to each, in batches, as ingest.Apply and ingest.ApplyToPool do.
// A batch needs X, prepared as it is told, and ID. It may carry columns, and its memory may be used again.
type Pool func(preparation schemas.Preparation, each func(schemas.Dataset) error) (warnings []string, err error)

var errNoPool = errors.New("the pool is empty, since every row has its answer; leave empty the answers of the rows to choose from, or give those rows as `Pool`. " +
	"To choose rows to train on among these, use a gram table: krr ingest … | krr gram | krr select")

// Select chooses the rows of a pool to have labelled next, with the problem's training rows taken as labelled already.
// With classes it goes by margin, and passes over near copies. With targets it goes by posterior variance, weighted by
// the errors nearby. It reads the pool once, and keeps only a shortlist. The table has the columns id, rank and the carried ones.
//
// A dataset with no answers is its own pool, and gets the rows that [Select] chooses, ranked. A gram table gets that stage's table.
func (p Problem) Select(ctx context.Context, pool Pool, options SelectOptions) (schemas.Table, error) {
	ctx = job.OrBackground(ctx)
	if p.gram != nil {
		result, err := Select(ctx, *p.gram, options)
		return result.Table(), err
	}
	if err := cmp.Or(options.Validate(), p.data.Validate(), p.kernel.ValidateSearch()); err != nil {
		return schemas.Table{}, err
	}
	if p.data.Y.Empty() {
		return p.selectUnlabelled(ctx, options)
	}
	table, err := schemas.Table{}, errNoPool
	if pool != nil {
		table, err = p.selectFromPool(ctx, pool, options)
	}
	if errors.Is(err, errNoPool) && options.IgnoreLabels {
		return p.selectUnlabelled(ctx, options)
	}
	return table, err
}

func (p Problem) selectFromPool(ctx context.Context, pool Pool, o SelectOptions) (none schemas.Table, err error) {
	labelled := p.data.TrainMeasure().Support()
	informative := !o.IgnoreLabels && checkTargets(p.data.Points) == nil
	byMargin := informative && (p.data.Prepared().Classes != nil || p.data.HasClasses())
	need := active.Need(len(labelled), p.data.X.Cols, p.data.Y.Cols, o.Samples, byMargin)
	need.Task = fmt.Sprintf("choosing %s beside %s labelled", phrase.Count(o.Samples, "row"), whole(len(labelled)))
	need.Bytes += job.Doubles(p.data.Len()+2*p.data.Unlabelled.Rows, p.data.X.Cols+p.data.Y.Cols+8)
	need.Bytes += 3 * min(job.Doubles(1<<22, 1), job.Doubles(1<<14, p.data.X.Cols)) // a batch, and the next as read and as prepared
	need.Remedy = "ask for fewer `Samples` at a time, or take fewer labelled rows with `Subsample`"
	choice, err := p.settleSelection(ctx, o, need)
	if err != nil {
		return none, err
	}
	data, training := choice.Data, choice.Data.Take(labelled)
	problem := active.Problem{Problem: iterative.Problem{X: rowsOf(data.X, labelled), Weights: sampleWeights(training)}}
	if informative {
		problem.Y = training.Y
	}
	if center := data.Prepared().Center; byMargin {
		problem.Margin = func(outputs []float64) float64 { return margin(outputs, center) }
	}
	// A few labelled rows do not show the distances in the data, and a sample of the pool then does.
	if problem.Typical = problem.X; !p.data.Unlabelled.Empty() {
		problem.Typical = dense.Stack(problem.X, choice.Kernel.Input(p.data).Unlabelled)
	}
	typical := schemas.NewDataset(problem.Typical, schemas.Matrix{})
	if problem.Kernel, err = kernels.Resolve(ctx, typical, choice.Kernel); err != nil {
		return none, err
	}
	step, fit := o.step(), o.fit()
	problem.Kernel.Record(&step)
	fit.BestRidge = choice.BestRidge
	if problem.Ridge, err = fit.ridge(ctx, problem.Problem, FromData(data, choice.Kernel), &step); err != nil {
		return none, err
	}
	var warnings []string
	chosen, err := active.Choose(ctx, problem, func(each func(schemas.Dataset) error) (err error) {
		warnings, err = pool(data.Prepared(), checkedBatches(data.X.Cols, each))
		return err
	}, o.Samples, o.Seed)
	switch {
	case err != nil:
		return none, err
	case chosen.Pool == 0:
		return none, errNoPool
	case chosen.Pool < o.Samples:
		return none, errSmallPool(o.Samples, chosen.Pool)
	}
	step.Warnings = append(step.Warnings, warnings...)
	step.Sayf("%s of a pool of %s, beside %s labelled", whole(o.Samples), phrase.Count(chosen.Pool, "row"), whole(len(labelled)))
	sayMethod(&step, problem, chosen)
	if !informative && !o.IgnoreLabels {
		step.Warnf("the labelled rows all have the same answer, so only their places guide the choice")
	}
	if data.TestWeight != nil && data.Original == nil && !p.kernel.Searches() {
		step.Warnf("the choice serves the pool, so test rows and test weights play no part in it")
	}
	return ranked(pointsOf(chosen.Rows), data.History.Then(step)), nil
}

func errSmallPool(samples, pool int) error {
	return fmt.Errorf("`Samples` is %d, but the pool has only %s; ask for at most that many", samples, phrase.Count(pool, "row"))
}

// settleSelection admits a need, and searches for the kernel if the options ask for that.
func (p Problem) settleSelection(ctx context.Context, o SelectOptions, need Need) (Choice, error) {
	search := SearchOptions{Metric: o.Metric, BestRidge: o.BestRidge, Seed: o.Seed}
	if o.Ridge != nil {
		search.Ridges = []float64{*o.Ridge}
	}
	if o.IgnoreLabels && (o.BestRidge || p.kernel.Searches()) {
		return Choice{}, errors.New("the best kernel, bandwidth and ridge are found from the answers; name them, or leave out `IgnoreLabels`")
	}
	p.data.Unlabelled = schemas.Matrix{} // the search would take them for test rows
	return settleKernel(ctx, p.data, p.kernel, search, need)
}

// checkedBatches keeps a caller's mistakes from each.
func checkedBatches(features int, each func(schemas.Dataset) error) func(schemas.Dataset) error {
	var first *schemas.Table
	return func(batch schemas.Dataset) error {
		if batch.Len() == 0 && batch.X.Rows == 0 {
			return nil
		}
		if err := cmp.Or(batch.Points.Validate(), schemas.CheckMatrix(batch.X)); err != nil {
			return fmt.Errorf("a batch of the pool: %w", err)
		}
		if batch.X.Rows != batch.Len() || batch.X.Cols != features {
			return fmt.Errorf("a batch of the pool has %s of %s, and needs %d of the labelled rows' %d",
				phrase.Count(batch.X.Rows, "row"), phrase.Count(batch.X.Cols, "feature"), batch.Len(), features)
		}
		carried := schemas.Table{Columns: batch.Carried}
		if first = cmp.Or(first, &carried); !slices.Equal(first.Names(), carried.Names()) {
			return errors.New("the batches of the pool carry different columns")
		}
		return each(batch)
	}
}

func sayMethod(step *schemas.Step, p active.Problem, c active.Choice) {
	among := ""
	if c.Candidates < c.Pool {
		among = " among a random " + whole(c.Candidates)
	}
	switch {
	case p.Margin != nil:
		step.Sayf("chosen by margin and posterior variance among %s of margin up to %.4g", phrase.Count(c.Candidates, "distinct row"), c.Margin)
	case p.Y.Empty():
		step.Sayf("%s%s", withoutLabels, among)
	default:
		step.Sayf("chosen%s by posterior variance, weighted by the errors nearby", among)
	}
	if c.Copies > 0 {
		step.Warnf("the pool has only %s, so the last %s are near copies", phrase.Count(c.Candidates, "distinct row"), whole(c.Copies))
	}
}

func pointsOf(rows []active.Row) schemas.Points {
	points := make([]schemas.Points, len(rows))
	for i, row := range rows {
		points[i] = schemas.Points{ID: []int64{row.ID}, Carried: row.Carried}
	}
	return schemas.Joined(points)
}

func ranked(points schemas.Points, history schemas.History) schemas.Table {
	result := schemas.Result[schemas.RankedRow]{Carried: points.Carried, History: history}
	for i, id := range points.ID {
		result.Rows = append(result.Rows, schemas.RankedRow{ID: id, Rank: i + 1})
	}
	return result.Table()
}
