package measure

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Objective is an error that depends on a measure.
type Objective interface {
	// Evaluate returns the error at the weights, which are positive and sum to
	// 1, and its gradient in their logits. It may keep the weights.
	Evaluate(ctx context.Context, weights []float64) (float64, []float64, error)
}

// Testing is the error as a function of the test measure: the mean of these errors, one a point.
type Testing []float64

// Evaluate returns q·e and its gradient q∘(e − q·e).
func (e Testing) Evaluate(_ context.Context, q []float64) (float64, []float64, error) {
	eg := floats.Dot(q, e)
	gradient := make([]float64, len(q))
	for i := range q {
		gradient[i] = q[i] * (e[i] - eg)
	}
	return eg, gradient, nil
}

// Adam moves the logits of a measure (Kingma and Ba 2015, with their constants).
type Adam struct {
	rate, power          float64
	logits, mean, square []float64
	steps                float64
}

// NewAdam starts at the given positive weights. A positive rate descends and a
// negative one climbs. Power is the scale of the objective, so that the path
// does not depend on the targets' unit.
func NewAdam(weights []float64, rate, power float64) *Adam {
	n := len(weights)
	a := &Adam{rate: rate, power: cmp.Or(power, 1),
		logits: make([]float64, n), mean: make([]float64, n), square: make([]float64, n)}
	for i, w := range weights {
		a.logits[i] = math.Log(w)
	}
	return a
}

// Step makes one update.
func (a *Adam) Step(gradient []float64) {
	const keepMean, keepSquare, floor = 0.9, 0.999, 1e-8
	a.steps++
	meanShare, squareShare := 1-math.Pow(keepMean, a.steps), 1-math.Pow(keepSquare, a.steps)
	for i, g := range gradient {
		g /= a.power
		a.mean[i] = keepMean*a.mean[i] + (1-keepMean)*g
		a.square[i] = keepSquare*a.square[i] + (1-keepSquare)*g*g
		a.logits[i] -= a.rate * a.mean[i] / meanShare / (math.Sqrt(a.square[i]/squareShare) + floor)
	}
}

// Weights returns the present measure.
func (a *Adam) Weights() []float64 { return softmax(a.logits) }

// softmax keeps each weight above 1e-60 of the largest, where products of four are still normal numbers.
func softmax(logits []float64) []float64 {
	weights, top := make([]float64, len(logits)), floats.Max(logits)
	for i, z := range logits {
		weights[i] = max(math.Exp(z-top), 1e-60)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
