// Package metric scores predictions as scikit-learn does. Each metric is held as a loss, which is
// never negative and is better when lower, and is made of terms at each point that can be averaged over trials.
package metric

import (
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
)

// Metric names a way to score predictions.
type Metric string

// The metrics. Over several outputs, RMSE, MAE and R² are the mean of each output's.
const (
	Accuracy         Metric = "accuracy"
	BalancedAccuracy Metric = "balanced-accuracy"
	AUC              Metric = "auc" // of each class against the rest, and then their mean
	RMSE             Metric = "rmse"
	MAE              Metric = "mae"
	R2               Metric = "r2"
	// Squared is the squared error, summed over the outputs.
	Squared Metric = "squared"
)

// OfClasses reports whether the metric is for classes. Its loss is then a share.
func (m Metric) OfClasses() bool { return m == Accuracy || m == BalancedAccuracy || m == AUC }

// Rises reports whether a higher score is better.
func (m Metric) Rises() bool { return m.OfClasses() || m == R2 }

// Score turns a loss into the metric's score, and a score into its loss.
func (m Metric) Score(loss float64) float64 {
	if m.Rises() {
		return math.Round((1-loss)*1e13)/1e13 + 0 // so that a sum of weights does not miss 0 or 1
	}
	return loss
}

// Scorer compares predictions with the targets of some points.
type Scorer struct {
	metric  Metric
	y       dense.Matrix // outputs × points, like predictions
	classes []float64
	weights []float64
	parts   [][]int
}

// Scorer returns the scorer of targets y, a row for each point. AUC ranks the points of each part apart, under the test weights.
func (m Metric) Scorer(y dense.Matrix, weights []float64, parts [][]int) Scorer {
	s := Scorer{metric: m, y: y.Transposed(), weights: weights, parts: parts}
	if m.OfClasses() {
		s.classes = Classify(make([]float64, y.Rows), make([]float64, y.Rows), s.y)
	}
	return s
}

// Terms returns the number of terms at each point.
func (s Scorer) Terms() int {
	switch s.metric {
	case RMSE, R2:
		return s.y.Rows
	case AUC:
		return 2
	}
	return 1
}

// Fill sets the terms of predictions f, which has a row for each output. Both have a column for each point.
func (s Scorer) Fill(terms, f dense.Matrix) {
	terms.Clear()
	first := terms.Row(0)
	switch s.metric {
	case Squared:
		SquaredGaps(first, f, s.y)
	case RMSE, R2:
		for c := range f.Rows {
			simd.AddSquaredGaps(terms.Row(c), f.Row(c), s.y.Row(c))
		}
	case MAE:
		for c := range f.Rows {
			for i, y := range s.y.Row(c) {
				first[i] += math.Abs(f.At(c, i)-y) / float64(f.Rows)
			}
		}
	case AUC:
		for _, part := range s.parts {
			s.fillRanks(terms, f, part)
		}
	default:
		for i, class := range Classify(first, make([]float64, f.Cols), f) {
			first[i] = min(1, math.Abs(class-s.classes[i]))
		}
	}
}

// Loss returns the loss on some points, whose weights sum to 1, and adds each one's influence on it
// to its entry of influence, unless that is nil. It is NaN where the metric is not defined.
func (s Scorer) Loss(terms dense.Matrix, points []int, weights, influence []float64) (loss float64) {
	p := sample{points, weights, influence}
	switch s.metric {
	case RMSE:
		for c := range terms.Rows {
			square := p.mean(terms.Row(c))
			if loss += math.Sqrt(square) / float64(terms.Rows); square > 0 {
				p.addInfluence(terms.Row(c), square, 0.5/math.Sqrt(square)/float64(terms.Rows))
			}
		}
	case R2:
		for c := range terms.Rows {
			loss += p.unexplained(terms.Row(c), s.y.Row(c), 1/float64(terms.Rows))
		}
	case BalancedAccuracy, AUC:
		loss = s.meanOverClasses(terms, p)
	default:
		loss = p.mean(terms.Row(0))
		p.addInfluence(terms.Row(0), loss, 1)
	}
	return loss
}

// sample is weighted points. The weights are in their order, and influence is indexed by point.
type sample struct {
	points             []int
	weights, influence []float64
}

func (p sample) mean(values []float64) (sum float64) {
	for k, i := range p.points {
		sum += p.weights[k] * values[i]
	}
	return sum
}

// addInfluence adds the influence on a mean, times the loss's slope in that mean.
func (p sample) addInfluence(values []float64, mean, slope float64) {
	if p.influence == nil {
		return
	}
	for k, i := range p.points {
		p.influence[i] += slope * p.weights[k] * (values[i] - mean)
	}
}

// unexplained returns a share of 1 − R², the mean squared error over the target's variance.
func (p sample) unexplained(squares, y []float64, share float64) float64 {
	centre, variance := p.mean(y), 0.0
	for k, i := range p.points {
		variance += p.weights[k] * (y[i] - centre) * (y[i] - centre)
	}
	if variance <= 1e-24*centre*centre {
		return math.NaN()
	}
	ratio := p.mean(squares) / variance
	for k, i := range p.points {
		if p.influence != nil {
			p.influence[i] += share * p.weights[k] * (squares[i] - ratio*(y[i]-centre)*(y[i]-centre)) / variance
		}
	}
	return share * ratio
}

// SquaredGaps fills dst with the squared distance between two predictions at each point, and returns it.
func SquaredGaps(dst []float64, f, g dense.Matrix) []float64 {
	clear(dst)
	for c := range f.Rows {
		simd.AddSquaredGaps(dst, f.Row(c), g.Row(c))
	}
	return dst
}
