// Package fits runs real kernel ridge regression on random training sets and
// measures its error, to set beside what the theory predicts.
package fits

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// Task is what any learner is trained and tested on.
type Task struct {
	Y           dense.Matrix    // a row of targets for each point
	Train, Test schemas.Weights // p and q
	// Group numbers the points that are held out together, from 0. It is nil when each stands alone.
	Group []int
	// Noise is the variance of the Gaussian noise on each training label. Test labels have none.
	Noise float64
	// Classes says that Y codes classes, as ±1 or one-hot.
	Classes bool
	// Holdout trains on distinct points and tests on the other groups. Without it, the
	// training points are independent draws from p, and all of q is tested.
	Holdout bool
}

// NewTask returns the task of learning the points' targets from independent draws with no noise.
func NewTask(points schemas.Points) Task {
	return Task{Y: points.Y, Train: points.TrainMeasure(), Test: points.TestMeasure(), Classes: points.HasClasses(), Group: numberGroups(points.Group)}
}

// MaxHoldout returns the most distinct points that can be trained on with some point left to test.
func (t Task) MaxHoldout() int {
	trainable := len(t.Train.Support())
	for i, q := range t.Test {
		if q > 0 && t.Train[i] == 0 {
			return trainable
		}
	}
	return trainable - 1
}

// TestWeights returns the measure under which a fit on the given rows is scored.
// Under Holdout the test weight of their groups passes to the trainable points that were not
// drawn. The result is nil when nothing is left to test, and must not be changed.
func (t Task) TestWeights(trained []int) schemas.Weights {
	if !t.Holdout {
		return t.Test
	}
	q := append(schemas.Weights(nil), t.Test...)
	drawn := 0.0
	seen := make([]bool, len(q))
	for _, i := range trained {
		seen[t.GroupOf(i)] = true
	}
	for i := range q {
		if seen[t.GroupOf(i)] {
			drawn, q[i] = drawn+q[i], 0
		}
	}
	if slices.Contains(t.Train, 0) { // otherwise normalising does the same
		t.passOn(drawn, q)
	}
	total := floats.Sum(q)
	if total == 0 {
		return nil
	}
	floats.Scale(1/total, q)
	return q
}

// passOn shares a weight among the trainable points, in proportion to q.
func (t Task) passOn(weight float64, q schemas.Weights) {
	left := 0.0
	for i, p := range t.Train {
		if p > 0 {
			left += q[i]
		}
	}
	for i, p := range t.Train {
		if p > 0 && left > 0 {
			q[i] += weight * (q[i] / left)
		}
	}
}
