package fits

import (
	"math"
	"math/rand/v2"

	"github.com/krr-toolkit/krr/internal/dense"
)

// Sample is a training set. Its first P entries are a training set of size P.
type Sample struct {
	Rows []int        // the points, in the order drawn
	Y    dense.Matrix // their labels, noise included
}

// Sample returns the training set made of the given rows, with their true labels.
func (t Task) Sample(rows []int) Sample { return Sample{rows, t.Y.Take(rows, nil)} }

// Draw returns a trial's training set. Under Holdout, size is at most the number of
// trainable points, and groups are drawn whole. A larger size only adds to the rows.
func (t Task) Draw(size int, seed uint64, trial int) Sample {
	rng, draw := rand.New(rand.NewPCG(seed, uint64(trial))), t.drawPoints
	if t.Holdout && t.Group != nil {
		draw = t.drawGroups
	}
	sample := t.Sample(draw(size, rng))
	if t.Noise > 0 {
		for i := range sample.Y.Data {
			sample.Y.Data[i] += math.Sqrt(t.Noise) * rng.NormFloat64()
		}
	}
	return sample
}

// drawPoints has each point arrive at the times of a Poisson process of rate p, and takes the first to arrive.
// The processes depend on the generator alone, so that similar measures draw mostly the same points.
func (t Task) drawPoints(size int, rng *rand.Rand) []int {
	queue := make(arrivals, 0, len(t.Train))
	for row, p := range t.Train {
		if first := rng.ExpFloat64(); p > 0 {
			queue = append(queue, arrival{time: min(first/p, math.MaxFloat64), row: row})
		}
	}
	for i := len(queue)/2 - 1; i >= 0; i-- {
		queue.sink(i)
	}
	rows, again := make([]int, size), rng.Uint64()
	for i := range rows {
		next := &queue[0]
		rows[i] = next.row
		if t.Holdout {
			next.time = math.Inf(1)
		} else {
			next.time += next.gap(again) / t.Train[next.row]
		}
		queue.sink(0)
	}
	return rows
}

// arrival is the next time at which a point is drawn.
type arrival struct {
	time float64
	row  int
	own  *rand.Rand
}

// gap returns the point's next exponential waiting time, from a stream of its own.
func (a *arrival) gap(seed uint64) float64 {
	if a.own == nil {
		a.own = rand.New(rand.NewPCG(seed, uint64(a.row)))
	}
	return a.own.ExpFloat64()
}

// arrivals is a heap of fixed size, earliest first.
type arrivals []arrival

// sink moves arrival i down to its place.
func (a arrivals) sink(i int) {
	for child := 2*i + 1; child < len(a); i, child = child, 2*child+1 {
		if child+1 < len(a) && a[child+1].time < a[child].time {
			child++
		}
		if !(a[child].time < a[i].time) {
			return
		}
		a[i], a[child] = a[child], a[i]
	}
}
