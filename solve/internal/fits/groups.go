package fits

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/schemas"
)

// numberGroups numbers each point's group from 0, and returns nil when every point has its own.
func numberGroups(groups []int64) []int {
	numbers, numberOf := make([]int, len(groups)), make(map[int64]int, len(groups))
	for i, group := range groups {
		if _, seen := numberOf[group]; !seen {
			numberOf[group] = len(numberOf)
		}
		numbers[i] = numberOf[group]
	}
	if len(numberOf) == len(groups) {
		return nil
	}
	return numbers
}

// GroupOf returns a point's group.
func (t Task) GroupOf(point int) int {
	if t.Group == nil {
		return point
	}
	return t.Group[point]
}

// Members returns the points of each group that have weight under a measure. It leaves out the groups with none.
func (t Task) Members(w schemas.Weights) [][]int {
	members := make([][]int, len(w))
	for _, point := range w.Support() {
		members[t.GroupOf(point)] = append(members[t.GroupOf(point)], point)
	}
	return slices.DeleteFunc(members, func(points []int) bool { return points == nil })
}

// drawGroups returns the first rows of a shuffle of whole groups, each of which arrives at the rate of its mean training weight.
func (t Task) drawGroups(size int, rng *rand.Rand) []int {
	type arrival struct {
		time   float64
		points []int
	}
	var queue []arrival
	for _, points := range t.Members(t.Train) {
		rate := 0.0
		for _, point := range points {
			rate += t.Train[point] / float64(len(points))
		}
		rng.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
		queue = append(queue, arrival{rng.ExpFloat64() / rate, points})
	}
	slices.SortFunc(queue, func(a, b arrival) int { return cmp.Compare(a.time, b.time) })
	rows := make([]int, 0, size)
	for i := 0; len(rows) < size; i++ {
		rows = append(rows, queue[i].points[:min(len(queue[i].points), size-len(rows))]...)
	}
	return rows
}

// Duplicates groups the training points that a kernel cannot tell apart. With d² = K(a, a) + K(b, b) − 2K(a, b), those have a d²
// at the level of rounding, and far below that to any other point. As few as chance leaves, a hundredth, are not grouped.
func Duplicates(k dense.Matrix, train schemas.Weights) []int64 {
	const rounding, gap = 1e-6, 1e-6
	first, diagonal := schemas.Sequence(k.Rows), make([]float64, k.Rows)
	for i := range diagonal {
		diagonal[i] = k.At(i, i)
	}
	parallel.Rows(k.Rows, k.Cols, func(i int) {
		own, row := diagonal[i], k.Row(i)
		near, nearest := rounding*math.Abs(own), math.Inf(1)
		var candidates []int
		for j, v := range row[:i] {
			if own+diagonal[j]-2*v <= near && train[i] > 0 && train[j] > 0 {
				candidates = append(candidates, j)
			}
		}
		for j := 0; j < len(row) && candidates != nil; j++ {
			if d := own + diagonal[j] - 2*row[j]; d > near {
				nearest = min(nearest, d)
			}
		}
		for _, j := range candidates {
			if math.Abs(own+diagonal[j]-2*row[j]) <= gap*min(nearest, math.Abs(own)) {
				first[i] = int64(j)
				break
			}
		}
	})
	repeats := 0
	for i, j := range first {
		if first[i] = first[j]; int(j) != i {
			repeats++
		}
	}
	if 100*repeats <= k.Rows {
		return schemas.Sequence(k.Rows)
	}
	return first
}
