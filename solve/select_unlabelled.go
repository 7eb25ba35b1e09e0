package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/measure"
)

// selectUnlabelled chooses among the dataset's own rows as [Select] does with no targets, or among a random pilot of them.
func (p Problem) selectUnlabelled(ctx context.Context, o SelectOptions) (none schemas.Table, err error) {
	if o.BestRidge || p.kernel.Searches() {
		return none, errors.New("the best kernel, bandwidth and ridge are found from answers, and there are none to use; name them")
	}
	pool := len(p.data.TrainMeasure().Support())
	all := max(pool, int(p.data.SourceRows))
	pilot := cmp.Or(o.Pilot, DefaultPilot)
	switch {
	case o.Samples > all:
		return none, errSmallPool(o.Samples, all)
	case o.Samples > min(pool, pilot) && pool < all || o.Samples > pilot:
		return none, fmt.Errorf("`Samples` is %d, and only %s are compared; raise `Pilot`, or ask for fewer", o.Samples, phrase.Count(min(pool, pilot), "row"))
	}
	rows := randomRows(p.data.Points, pilot, o.Seed)
	points := p.data.Take(rows)
	points.Y = schemas.Matrix{}
	if err := o.admitSubset(ctx, points, job.Doubles(p.data.Len()+len(rows), p.data.X.Cols+8)); err != nil {
		return none, err
	}
	data := p.kernel.Input(p.data)
	gram, err := kernels.Gram(ctx, schemas.Dataset{Points: points, X: data.X.Take(rows, nil), History: data.History}, p.kernel)
	if err != nil {
		return none, err
	}
	ridge := ridgeFor(gram, o.Ridge)
	order, err := measure.Ranked(ctx, gram, o.Samples, ridge)
	if err != nil {
		return none, err
	}
	step := o.step()
	step.Set("ridge", ridge)
	step.Sayf("ridge %.4g, %s of %s, %s", ridge, whole(o.Samples), phrase.Count(all, "row"), withoutLabels)
	if pool = min(pool, pilot); pool < all {
		step.Set("pilot", pilot)
		step.Sayf("among a shortlist of %s (`Pilot` sets how many)", phrase.Count(pool, "random row"))
	}
	return ranked(gram.Take(order), gram.History.Then(step)), nil
}

// randomRows returns, in order, at most so many rows that may be trained on, and as many of those that are tested.
func randomRows(points schemas.Points, most int, seed uint64) (rows []int) {
	train, test := points.TrainMeasure(), points.TestMeasure()
	trained, tested := 0, 0
	for _, row := range rand.New(rand.NewPCG(seed, 0)).Perm(points.Len()) {
		if train[row] > 0 && trained < most || train[row] == 0 && test[row] > 0 && tested < most || test[row] > 0 && tested == 0 {
			rows = append(rows, row)
			if train[row] > 0 {
				trained++
			}
			if test[row] > 0 {
				tested++
			}
		}
	}
	slices.Sort(rows)
	return rows
}
