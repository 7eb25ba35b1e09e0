package search

import (
	"slices"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/holdout"
)

// Sample returns the points that a search uses, those that it trains on first, and their rows. It trains on up to
// so many rows, in whole groups drawn from the training measure. Where the test measure is another, as many more test it.
func Sample(points schemas.Points, most int, seed uint64) (schemas.Points, []int) {
	task := fits.NewTask(points)
	task.Holdout = true
	train := head(task, task.Draw(len(task.Train.Support()), seed, 0).Rows, most)
	var apart []int
	if !slices.Equal(task.Train, task.Test) {
		trained, tested := make([]bool, len(task.Train)), task
		for _, row := range train {
			trained[row] = true
		}
		// They keep their weights, so they are drawn evenly.
		tested.Train = make([]float64, len(trained))
		for _, row := range task.Test.Support() {
			if !trained[row] {
				tested.Train[row] = 1
			}
		}
		apart = head(task, tested.Draw(len(tested.Train.Support()), seed, 1).Rows, most)
	}
	sample, rows := holdout.Subset{Train: train, Test: slices.Concat(train, apart)}.Of(points)
	weights := sample.TrainMeasure()
	order := weights.Support()
	for i, weight := range weights {
		if weight == 0 && (rows != nil || task.Test[i] > 0) {
			order = append(order, i)
		}
	}
	sample = sample.Take(order)
	for k := 0; k < len(order) && rows != nil; k++ {
		order[k] = rows[order[k]]
	}
	return sample, order
}

// head returns up to so many of some rows, which come group by group. It keeps groups whole, unless too few would then fit.
func head(task fits.Task, rows []int, most int) (kept []int) {
	const fewestGroups = 20
	if len(rows) <= most {
		return rows
	}
	var groups [][]int
	for first, end := 0, 1; end <= len(rows); end++ {
		if end == len(rows) || task.GroupOf(rows[end]) != task.GroupOf(rows[first]) {
			groups, first = append(groups, rows[first:end]), end
		}
	}
	largest := max(1, most/min(len(groups), fewestGroups))
	for _, group := range groups {
		if group = group[:min(len(group), largest)]; len(kept)+len(group) > most {
			break
		}
		kept = append(kept, group...)
	}
	return kept
}
