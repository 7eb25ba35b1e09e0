package kernels

import (
	"context"
	"math"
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
	all, err := newPoints(x)
	if err != nil {
		return 0, err
	}
	ctx, metric := job.Silent(job.OrBackground(ctx)), euclidean
	if l1 {
		metric = manhattan
	}
	groups := deal(rows)
	size := len(groups[0])
	found := dense.New(len(groups), size*(size-1)/2) // a short group leaves zeros, which do not count
	type space struct{ rows, distances dense.Matrix }
	spaces := sync.Pool{New: func() any { return &space{distances: dense.New(size, size)} }}
	err = parallel.Try(ctx, len(groups), func(g int) error {
		room, n := spaces.Get().(*space), len(groups[g])
		defer spaces.Put(room)
		group := all.part(0, n)
		if len(groups) > 1 || rows[len(rows)-1] >= len(rows) { // they are not simply the first rows
			if room.rows.Empty() {
				room.rows = dense.New(size, x.Cols)
			}
			group = points{Matrix: room.rows.View(0, 0, n, x.Cols), squares: make([]float64, n)}
			for i, row := range groups[g] {
				copy(group.Row(i), x.Row(row))
				group.squares[i] = all.squares[row]
			}
		}
		d, distances := room.distances.View(0, 0, n, n), found.Row(g)[:0]
		err := metric(ctx, pairs{a: group, b: group, out: d, symmetric: true})
		for i := range n {
			distances = append(distances, d.Row(i)[:i]...)
		}
		return err
	})
	if m := positiveMedian(found.Data); m > 0 || err != nil {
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
	for {
		a, b, c := values[0], values[k], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		below := moveBelow(values, pivot)
		if k < below {
			values = values[:below]
			continue
		}
		if below == 0 { // only then need the values that equal the pivot be set apart
			if below = moveBelow(values, math.Nextafter(pivot, math.Inf(1))); k < below {
				return
			}
		}
		values, k = values[below:], k-below
	}
}

// moveBelow moves the values under a bound to the front, and counts them. It has no branch to mispredict.
func moveBelow(values []float64, bound float64) (count int) {
	for i, v := range values {
		values[i], values[count] = values[count], v
		var under int
		if v < bound {
			under = 1
		}
		count += under
	}
	return count
}
