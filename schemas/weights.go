package schemas

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Weights gives each point's share of a measure. They sum to 1.
type Weights []float64

// TrainMeasure returns p, the chance of training on each point.
func (p Points) TrainMeasure() Weights {
	if p.TrainWeight == nil {
		return normalise(slices.Repeat([]float64{1}, p.Len()))
	}
	return normalise(p.TrainWeight)
}

// OriginalMeasure returns the training measure from before any override. Defaults
// follow it, so that two training measures are compared at the same ridge.
func (p Points) OriginalMeasure() Weights {
	if p.Original == nil {
		return p.TrainMeasure()
	}
	return p.Original
}

// TestMeasure returns q, the chance of being tested on each point.
func (p Points) TestMeasure() Weights {
	if p.TestWeight == nil {
		return p.TrainMeasure()
	}
	return normalise(p.TestWeight)
}

// Shifted reports whether the test measure differs from the training measure by more than rounding.
func (p Points) Shifted() bool {
	return p.TestWeight != nil && !slices.EqualFunc(p.TrainMeasure(), p.TestMeasure(), sameWeight)
}

// Support returns the rows that have any weight, in order.
func (w Weights) Support() []int {
	rows := make([]int, 0, len(w))
	for i, v := range w {
		if v > 0 {
			rows = append(rows, i)
		}
	}
	return rows
}

// Uniform reports whether all the rows that have weight have the same.
func (w Weights) Uniform() bool {
	top := floats.Max(w)
	return !slices.ContainsFunc(w, func(v float64) bool { return v > 0 && !sameWeight(v, top) })
}

// ParticipationRatio returns 1/Σw², the number of points that the measure is in effect spread over.
func (w Weights) ParticipationRatio() float64 { return 1 / floats.Dot(w, w) }

func sameWeight(a, b float64) bool { return max(a, b)-min(a, b) <= 1e-12*max(a, b) }

// normalise divides by the largest weight first, so that the sum cannot overflow.
func normalise(weights []float64) Weights {
	w, top := slices.Clone(weights), floats.Max(weights)
	for i := range w {
		w[i] /= top
	}
	floats.Scale(1/floats.Sum(w), w)
	return w
}

// checkWeights accepts nil, or weights that can be normalised.
func checkWeights(name string, weights []float64) error {
	var none error
	if weights != nil && len(Weights(weights).Support()) == 0 {
		none = fmt.Errorf("no row has any %s; give at least one a positive value", name)
	}
	return cmp.Or(checkNonNegative(name, weights...), none)
}
