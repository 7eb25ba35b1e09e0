package holdout

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
)

// These share out the rows of a long file.
const (
	// PilotReach is how many times the pilot's rows real fits go on to.
	PilotReach = 8
	// MostTested rows leave little sampling error for more to remove.
	MostTested = 20_000
	// Up to exactRows, one factor predicts every row. Past them a fifth of the rows, or heldRows, are held out
	// for testing, sizes up to factoredRows share a factor, and each larger one is fitted by conjugate gradients.
	exactRows, factoredRows, heldRows = 12_000, 8000, 10_000
)

// Subset is some points to train on and some to test on, which may overlap.
type Subset struct{ Train, Test []int }

// Split is the use of a task's points: a pilot for the theory, and more for real fits. Groups stay whole.
type Split struct {
	Pilot, Fits Subset
	// Large says that the fits are too many rows to factorise, and so are tested only on rows that none trains on.
	Large bool
}

// NewSplit gives the pilot at most so many training rows. A kernel that is stored is small enough to factorise whole.
func NewSplit(task fits.Task, pilot int, stored bool, seed uint64) Split {
	trainable := task.Train.Support()
	pilot = min(pilot, len(trainable))
	even := task
	even.Holdout, even.Noise, even.Train = true, 0, slices.Repeat([]float64{1}, len(task.Train))
	var order, apart []int
	for _, row := range even.Draw(len(even.Train), seed, math.MaxInt).Rows {
		if task.Train[row] > 0 {
			order = append(order, row)
		} else if task.Test[row] > 0 {
			apart = append(apart, row)
		}
	}
	tested := func(rows []int) []int {
		return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return task.Test[row] == 0 })
	}
	// head returns about so many of the first rows. It ends with a whole group, unless the first is too long.
	head := func(rows []int, count int) []int {
		end := min(count, len(rows))
		for 0 < end && end < len(rows) && task.GroupOf(rows[end]) == task.GroupOf(rows[end-1]) {
			end--
		}
		return rows[:cmp.Or(end, min(count, len(rows)))]
	}
	subset := func(train []int, more, moreApart int) Subset {
		return Subset{train, slices.Concat(train, head(tested(order[len(train):]), more), head(apart, moreApart))}
	}

	s := Split{Pilot: subset(order, 0, max(2*pilot, MostTested))}
	if pilot < len(order) {
		more := 0
		if !slices.Equal(task.Train, task.Test) {
			more = max(pilot/4, 250)
		}
		s.Pilot = subset(head(order, pilot), more, more)
	}
	fitted := head(order, PilotReach*pilot)
	if stored {
		fitted = order
	}
	if s.Large = !stored && len(fitted) > max(exactRows, pilot); !s.Large {
		s.Fits = subset(fitted, min(MostTested, 3*pilot), max(2*pilot, MostTested))
		return s
	}
	last := tested(order)
	slices.Reverse(last)
	held := head(last, min(max(len(order)-len(fitted), min(len(order)/5, heldRows)), MostTested))
	s.Fits.Test = slices.Concat(held, head(apart, MostTested))
	isHeld := make([]bool, len(task.Train))
	for _, row := range s.Fits.Test {
		isHeld[task.GroupOf(row)] = true
	}
	s.Fits.Train = head(slices.DeleteFunc(slices.Clone(order), func(row int) bool { return isHeld[task.GroupOf(row)] }), len(fitted))
	return s
}

// Of returns the subset's points, and their rows: ascending, or nil if none is left out. Each row keeps its weight for the use that it has.
// The tested rows that could be trained on keep their share of the test measure, and so do the others.
func (s Subset) Of(points schemas.Points) (schemas.Points, []int) {
	p, q := points.TrainMeasure(), points.TestMeasure()
	train, test := make([]float64, len(p)), make([]float64, len(p))
	for _, row := range s.Train {
		train[row] = p[row]
	}
	var whole, kept [2]float64
	kind := func(row int) int { return int(math.Ceil(p[row])) }
	for row, weight := range q {
		whole[kind(row)] += weight
	}
	for _, row := range s.Test {
		kept[kind(row)] += q[row]
	}
	for _, row := range s.Test {
		if q[row] > 0 {
			test[row] = q[row] * (whole[kind(row)] / kept[kind(row)])
		}
	}
	if len(schemas.Weights(train).Support()) == len(p.Support()) && len(schemas.Weights(test).Support()) == len(q.Support()) {
		return points, nil
	}
	rows := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Train, s.Test))))
	if points.Original != nil && floats.Sum(points.Take(rows).Original) == 0 {
		points.Original = nil
	}
	points.TrainWeight, points.TestWeight = train, test
	points = points.Take(rows)
	if points.Original != nil {
		floats.Scale(1/floats.Sum(points.Original), points.Original)
	}
	return points, rows
}
