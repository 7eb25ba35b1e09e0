package search

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
)

// Loss is a held-out loss with each group's influence on it. The influences sum to 0, and their norm is its standard error.
type Loss struct {
	Value     float64
	Influence []float64
}

// NewLoss takes the influence of each point, times a scale. Group numbers the points' groups from 0, or is nil.
func NewLoss(value, scale float64, influence []float64, group []int) Loss {
	l := Loss{value, make([]float64, len(influence))}
	for i, v := range influence {
		if group != nil {
			i = group[i]
		}
		l.Influence[i] += scale * v
	}
	return l
}

// standardError returns that of the difference between two losses on the same groups.
func standardError(a, b Loss) float64 {
	return math.Sqrt(simd.SquaredDistance(1, a.Influence, 1, b.Influence))
}

// Differ reports whether two losses on the same points can be told apart, by a paired t-test over their groups at the level of 5%.
func Differ(a, b forecast.Loss, s forecast.Sampling) bool {
	paired := func(x, y []float64) float64 {
		return standardError(NewLoss(0, a.Value, x, s.Group), NewLoss(0, b.Value, y, s.Group))
	}
	// Held-out fits share their training rows, which adds up to as much variance again. Shared draws cancel part of the trials'.
	variance := math.Pow(paired(a.Tested, b.Tested), 2) + math.Pow(paired(a.Trained, b.Trained), 2)/2 +
		(a.Value*a.Value*a.Variance+b.Value*b.Value*b.Variance)/2
	quantile := distuv.StudentsT{Sigma: 1, Nu: max(1, s.Units-1)}.Quantile(0.975)
	return s.Units >= 1.5 && math.Abs(a.Value-b.Value) > quantile*math.Sqrt(variance)+1e-9*a.Value
}

// rule chooses among candidates: the lowest loss in the metric. A count of mistakes is noisy,
// so if stepped is set, the lowest squared error among those within a standard error of that.
type rule struct {
	candidates []Candidate
	stepped    bool
}

// choose takes each candidate's losses on a share of the groups.
func (r rule) choose(squared, metric []float64, share float64) int {
	lowest := floats.MinIdx(metric)
	best := lowest
	for i, c := range r.candidates {
		if r.stepped && squared[i] < squared[best] && metric[i]-metric[lowest] <= standardError(c.Metric, r.candidates[lowest].Metric)/math.Sqrt(share) {
			best = i
		}
	}
	return best
}

// best returns the choice on all the groups.
func (r rule) best() Candidate {
	squared, metric := make([]float64, len(r.candidates)), make([]float64, len(r.candidates))
	for i, c := range r.candidates {
		squared[i], metric[i] = c.Squared.Value, c.Metric.Value
	}
	return r.candidates[r.choose(squared, metric, 1)]
}

// Optimism holds the factors by which the held-out losses of a choice understate those on new data.
type Optimism struct{ Squared, Metric float64 }

// optimism cross-validates the choice: it chooses on a random half of the groups, and scores that choice on the other half
// (after Tsamardinos, Greasidou and Borboudakis 2018). With a sign s for each group, the halves have the losses L ± Σ s·influence.
func (r rule) optimism(seed uint64) Optimism {
	const splits = 200
	count, rng := len(r.candidates), rand.New(rand.NewPCG(seed, 0))
	signs, squared, metric := make([]float64, len(r.candidates[0].Metric.Influence)), make([]float64, count), make([]float64, count)
	var unseen Optimism
	for range splits {
		for g := range signs {
			signs[g] = float64(2*rng.IntN(2) - 1)
		}
		for range 2 { // each half has its turn
			for i, c := range r.candidates {
				squared[i], metric[i] = c.Squared.Value+simd.Dot(signs, c.Squared.Influence), c.Metric.Value+simd.Dot(signs, c.Metric.Influence)
			}
			i := r.choose(squared, metric, 0.5)
			unseen.Squared += (2*r.candidates[i].Squared.Value - squared[i]) / (2 * splits)
			unseen.Metric += (2*r.candidates[i].Metric.Value - metric[i]) / (2 * splits)
			simd.Scale(-1, signs)
		}
	}
	factor := func(unseen, seen float64) float64 {
		if seen > 0 && unseen > seen {
			return min(unseen/seen, mostOptimism)
		}
		return 1
	}
	best := r.best()
	return Optimism{factor(unseen.Squared, best.Squared.Value), factor(unseen.Metric, best.Metric.Value)}
}

// mostOptimism bounds the factor. Where a loss is near 0, one wrong choice on a half would otherwise multiply it without limit.
const mostOptimism = 2
