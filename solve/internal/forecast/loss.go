package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/krr-toolkit/krr/internal/simd"
)

// Coverage is the chance that an interval is meant to have of holding the true value.
const Coverage = 0.9

// trainingError is the sampling error that the training rows bring, in standard errors of their own mean loss.
const trainingError = 0.66

// Loss is a mean loss on unseen data, which is never negative, with what its sampling error follows from.
type Loss struct {
	Value float64
	// Tested holds each point's influence on log Value, and Trained that which it has by being trained on.
	Tested, Trained []float64
	// Variance is that of log Value from causes that differ from size to size: too few training sets, or a formula's own error.
	// Common is that from causes which move all sizes alike, and so leave the slope as it is.
	Variance, Common float64
}

// Estimate is a forecast with its interval. What is not known is NaN.
type Estimate struct{ Value, Low, High float64 }

// Unknown is the estimate where nothing can be said.
func Unknown() Estimate { return Estimate{math.NaN(), math.NaN(), math.NaN()} }

// Sampling says how the points were sampled: in independent groups.
type Sampling struct {
	// Group numbers each point's group, from 0. Nil stands for independent points.
	Group []int
	// Units is the number of groups that the test measure is in effect spread over, 1/Σq².
	Units float64
}

// NewSampling returns the sampling of points that are tested under the measure q.
func NewSampling(group []int, q []float64) Sampling {
	s := Sampling{Group: group}
	q = s.byGroup(q)
	s.Units = 1 / simd.Dot(q, q)
	return s
}

func (s Sampling) byGroup(values []float64) []float64 {
	if s.Group == nil || len(values) == 0 { // a loss that is not known has no influences
		return values
	}
	sums := make([]float64, len(values))
	for i, g := range s.Group {
		sums[g] += values[i]
	}
	return sums
}

// covariance returns that of the logarithms of two losses, over other samples of the points.
func (s Sampling) covariance(a, b Loss) float64 {
	dot := func(a, b []float64) float64 { return simd.Dot(s.byGroup(a), s.byGroup(b)) }
	return dot(a.Tested, b.Tested) + trainingError*trainingError*dot(a.Trained, b.Trained)
}

func (s Sampling) variance(l Loss) float64 { return s.covariance(l, l) + l.Variance + l.Common }

// TrainingVariance returns the variance of the logarithm of a loss over training sets of M new rows.
func (s Sampling) TrainingVariance(l Loss) float64 {
	trained := s.byGroup(l.Trained)
	return trainingError * trainingError * simd.Dot(trained, trained)
}

// Shift takes Trained under the training measure p to a test measure q: the rows that q favours count for as much in training as in testing.
func (l Loss) Shift(p, q []float64) {
	for i := range p {
		if 0 < p[i] && p[i] < q[i] {
			l.Trained[i] = l.Tested[i]
		}
	}
}

// quantile returns the standard deviations in half an interval. One group gives no interval.
func (s Sampling) quantile() float64 {
	if s.Units < 1.5 {
		return math.NaN()
	}
	return distuv.StudentsT{Sigma: 1, Nu: max(1, s.Units-1)}.Quantile((1 + Coverage) / 2)
}

// logNormal is a loss with the variance of its logarithm.
type logNormal struct{ value, variance float64 }

// interval is symmetric in the logarithm.
func (l logNormal) interval(quantile float64) Estimate {
	factor := math.Exp(quantile * math.Sqrt(l.variance))
	return Estimate{l.value, l.value / factor, l.value * factor}
}

// shareInterval is Wilson's, for a loss from 0 to 1, on as many trials as would give its variance. At 0 or 1 those are the units.
func (l logNormal) shareInterval(quantile, units float64) Estimate {
	p, n := min(l.value, 1), units
	if 0 < p && p < 1 && l.variance > 0 {
		n = (1 - p) / (p * l.variance)
	}
	pull := quantile * quantile / n
	centre, half := (p+pull/2)/(1+pull), math.Sqrt(pull*(p*(1-p)+pull/4))/(1+pull)
	return Estimate{p, max(0, min(p, centre-half)), min(1, max(p, centre+half))}
}

// MeanInfluence sets each point's influence on the logarithm of a weighted mean, w(loss/mean − 1), and returns the mean.
func MeanInfluence(influence, weights, losses []float64) float64 {
	mean := simd.Dot(weights, losses)
	if mean < 1e-300 {
		clear(influence)
		return mean
	}
	simd.Affine(influence, 1/mean, losses, -1)
	simd.Multiply(1, weights, influence)
	return mean
}

// clone returns a loss that shares no memory with l.
func (l Loss) clone() Loss {
	l.Tested, l.Trained = slices.Clone(l.Tested), slices.Clone(l.Trained)
	return l
}
