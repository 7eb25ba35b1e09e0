// Package boundary solves the one-dimensional model of Tomasini, Sclocchi and
// Wyart (2022) under the Laplace kernel exp(−|x − x′|/σ). On sorted points that
// kernel's inverse is tridiagonal, so a fit costs O(P).
package boundary

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/solve/papers"
)

// Draw returns independent points of the model, sorted. Those nearest the
// boundary are drawn first, as order statistics, so that generators in the same
// state give every size the same pattern there, at its own scale. The sampling error of
// that pattern then cancels from comparisons between sizes.
func Draw(model papers.Boundary, size int, rng *rand.Rand) []float64 {
	x := make([]float64, 0, size)
	var logBeyond, reached float64
	for len(x) < min(64, size/2) {
		logBeyond -= rng.ExpFloat64() / float64(size-len(x))
		reached = model.Distance(-math.Expm1(logBeyond))
		x = append(x, math.Copysign(reached, rng.Float64()-0.5))
	}
	for len(x) < size {
		if next := model.First(rng); math.Abs(next) > reached {
			x = append(x, next)
		}
	}
	slices.Sort(x)
	return x
}

// Fit returns the predictions of kernel ridge regression on the points x with
// labels y: a row for each ridge, and a column for each point of at. Both x and at are sorted.
//
// The fit is the posterior mean of an Ornstein–Uhlenbeck process seen through
// noise of variance λ. So one Kalman filter from each side gives it, with no subtraction that could cancel.
func Fit(x, y, at, ridges []float64, bandwidth float64) dense.Matrix {
	left, right := newFilter(ridges, bandwidth), newFilter(ridges, bandwidth)
	fromLeft, next := make([]belief, 0, len(at)*len(ridges)), 0
	for _, place := range at {
		for ; next < len(x) && x[next] <= place; next++ {
			left.observe(x[next], y[next])
		}
		fromLeft = append(fromLeft, left.moveTo(place)...)
	}
	f, next := dense.New(len(ridges), len(at)), len(x)-1
	for j, place := range slices.Backward(at) {
		for ; next >= 0 && x[next] > place; next-- {
			right.observe(x[next], y[next])
		}
		for r, b := range right.moveTo(place) {
			a := fromLeft[j*len(ridges)+r]
			f.Set(r, j, (a.mean*b.variance+b.mean*a.variance)/(a.variance+b.variance-a.variance*b.variance))
		}
	}
	return f
}

// belief is the posterior at one place, given the points on one side of it.
type belief struct{ mean, variance, ridge float64 }

// filter holds a belief for each ridge.
type filter struct {
	beliefs          []belief
	place, bandwidth float64
}

func newFilter(ridges []float64, bandwidth float64) *filter {
	const leastRidge = 1e-100 // averages the labels of points that coincide
	f := &filter{place: math.Inf(1), bandwidth: bandwidth}
	for _, ridge := range ridges {
		f.beliefs = append(f.beliefs, belief{0, 1, max(ridge, leastRidge)})
	}
	return f
}

// step moves the filter, and returns the correlation ρ with its last place, and 1 − ρ².
func (f *filter) step(place float64) (kept, fresh float64) {
	lost := -math.Expm1(-math.Abs(place-f.place) / f.bandwidth)
	f.place = place
	return 1 - lost, lost * (2 - lost)
}

func (f *filter) moveTo(place float64) []belief {
	kept, fresh := f.step(place)
	for r := range f.beliefs {
		b := &f.beliefs[r]
		b.mean, b.variance = kept*b.mean, kept*kept*b.variance+fresh
	}
	return f.beliefs
}

func (f *filter) observe(place, y float64) {
	kept, fresh := f.step(place)
	beliefs := f.beliefs
	for r := range beliefs {
		b := &beliefs[r]
		mean, variance := kept*b.mean, kept*kept*b.variance+fresh
		gain := variance / (variance + b.ridge)
		b.mean, b.variance = mean+gain*(y-mean), gain*b.ridge
	}
}
