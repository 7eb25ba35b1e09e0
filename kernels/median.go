package kernels

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// The median is exact up to exactRows rows. More are dealt into groups, and
// only pairs within a group count: that hears every row, at little cost.
const exactRows, groupRows, maxGroups = 1000, 48, 256

// medianDistance returns the median distance over the pairs of the given rows
// that differ, or 0 if there are none. The rows come in order, and are shuffled.
func medianDistance(ctx context.Context, x dense.Matrix, rows []int, l1 bool) (float64, error) {
	if _, err := newPoints(x); err != nil { // here, while the rows have their own numbers
		return 0, err
	}
	ctx, metric := job.Silent(ctx), euclidean
	if l1 {
		metric = manhattan
	}
	groups := deal(rows)
	found := make([][]float64, len(groups))
	spaces := sync.Pool{New: func() any { return new(dense.New(len(groups[0]), x.Cols)) }}
	err := parallel.Try(ctx, len(groups), func(g int) error {
		group := x.View(0, 0, len(groups[g]), x.Cols)
		if len(groups) > 1 || rows[len(rows)-1] >= len(rows) { // they are not simply the first rows
			space := spaces.Get().(*dense.Matrix)
			defer spaces.Put(space)
			group = space.View(0, 0, group.Rows, x.Cols)
			for i, row := range groups[g] {
				copy(group.Row(i), x.Row(row))
			}
		}
		d, err := evaluate(ctx, metric, group, group, true)
		found[g] = d.Data[:0]
		for i := range d.Rows {
			found[g] = append(found[g], d.Row(i)[:i]...)
		}
		return err
	})
	if m := positiveMedian(slices.Concat(found...)); m > 0 || err != nil {
		return m, err
	}
	// Nearly all the rows are one row, so its distances are the pairs that differ.
	d, err := evaluate(ctx, metric, x.Take(rows[:1], nil), x, false)
	if err != nil {
		return 0, err
	}
	return positiveMedian(d.Take(nil, rows).Data), nil
}

func deal(rows []int) [][]int {
	if len(rows) <= exactRows {
		return [][]int{rows}
	}
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return slices.Collect(slices.Chunk(rows[:min(len(rows), groupRows*maxGroups)], groupRows))
}

// positiveMedian returns the median of the values that are not 0, and overwrites them.
func positiveMedian(values []float64) float64 {
	values = slices.DeleteFunc(values, func(v float64) bool { return v == 0 })
	if len(values) == 0 {
		return 0
	}
	middle := len(values) / 2
	partitionAt(values, middle)
	if len(values)%2 == 1 {
		return values[middle]
	}
	return (slices.Max(values[:middle]) + values[middle]) / 2
}

// partitionAt moves the k smallest values to the front, and the next to index k (Hoare's selection).
func partitionAt(values []float64, k int) {
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[k], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
}
