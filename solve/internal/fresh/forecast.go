package fresh

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/krr-toolkit/krr/internal/simd"
)

// Reach is the multiple of M up to which forecasts were checked against real fits.
const Reach = 8

// Coverage is the chance that an interval is meant to have of holding the true error.
const Coverage = 0.9

// These set the standard deviation of log(forecast/truth). docs/forecast.md says how they were chosen.
const (
	trainingLuck = 0.66 // the luck of the training rows, in standard errors of their mean error
	leastDoubt   = 0.01 // the formula's own error, at best
	shapeDoubt   = 0.5  // and its growth with the squared share of the error that is added variance
)

// Estimate is a forecast error and its interval.
type Estimate struct {
	Error, Low, High float64
}

// Forecast returns each case's error on unseen data, with an interval for the
// luck of the M points and the doubt of the method. Cases past M are extrapolated.
func (m *Model) Forecast(ctx context.Context, cases []Case) ([]Estimate, error) {
	rows := float64(m.Rows())
	// The anchors of each trend come first in the list to evaluate, and then the cases within the pool.
	var list []Case
	firstAnchor := map[Case]int{}
	for _, c := range cases {
		if _, known := firstAnchor[c.at(rows)]; c.Samples > rows && !known {
			firstAnchor[c.at(rows)] = len(list)
			for _, multiple := range anchors {
				list = append(list, c.at(multiple*rows))
			}
		}
	}
	atAnchors := make([][]float64, len(list))
	for _, c := range cases {
		if c.Samples <= rows {
			list = append(list, c)
		}
	}
	within, quantile := make([]Estimate, len(list)), m.quantile()
	err := m.eachCase(ctx, list, func(i int, s state, byPoint []float64) {
		if i < len(atAnchors) {
			atAnchors[i] = slices.Clone(byPoint)
		}
		share := s.freedom * s.thinning / (1 + s.freedom*s.thinning)
		doubt := math.Hypot(leastDoubt, shapeDoubt*share*share)
		within[i] = around(simd.Dot(m.test, byPoint), quantile, m.luck(byPoint, byPoint)+doubt*doubt)
	})
	if err != nil {
		return nil, err
	}
	trends := map[Case]trend{}
	for c, i := range firstAnchor {
		trends[c] = m.trend(atAnchors[i : i+len(anchors)])
	}
	estimates, next := make([]Estimate, len(cases)), len(atAnchors)
	for i, c := range cases {
		if c.Samples > rows {
			value, variance := trends[c.at(rows)].at(c.Samples / rows)
			estimates[i] = around(value, quantile, variance)
		} else {
			estimates[i] = within[next]
			next++
		}
	}
	return estimates, nil
}

func (c Case) at(samples float64) Case {
	c.Samples = samples
	return c
}

// around returns the interval for a value whose logarithm has the given variance.
func around(value, quantile, variance float64) Estimate {
	factor := math.Exp(quantile * math.Sqrt(variance))
	return Estimate{Error: value, Low: value / factor, High: value * factor}
}

// quantile returns the standard deviations in half an interval. One point gives no interval.
func (m *Model) quantile() float64 {
	if m.Rows() == 1 {
		return math.NaN()
	}
	return distuv.StudentsT{Sigma: 1, Nu: float64(m.Rows() - 1)}.Quantile((1 + Coverage) / 2)
}

// luck returns the covariance, over other draws of the points, between the
// logarithms of two errors, given each by point.
func (m *Model) luck(a, b []float64) float64 {
	tested := relativeCovariance(m.test, a, b)
	trained := tested
	if m.shifted {
		trained = relativeCovariance(m.train, a, b)
	}
	return tested + trainingLuck*trainingLuck*trained
}

// relativeCovariance returns the covariance of two weighted means, over their product.
func relativeCovariance(weights, a, b []float64) float64 {
	meanA, meanB := simd.Dot(weights, a), simd.Dot(weights, b)
	if meanA < 1e-300 || meanB < 1e-300 {
		return 0
	}
	sum, perA, perB := 0.0, 1/meanA, 1/meanB
	for i, w := range weights {
		sum += w * w * (a[i]*perA - 1) * (b[i]*perB - 1)
	}
	return sum
}
