package fits

import (
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// Score is how one predictor did. What is undefined is NaN.
type Score struct {
	Error         float64 // mean squared error, summed over the outputs
	Misclassified float64 // share of points given the wrong class
}

// Score scores predictions f, a row for each output and a column for each point, under the measure q.
func (t Task) Score(f dense.Matrix, q schemas.Weights) Score { return t.Scorer().score(f, q) }

// Scorer compares predictions with a task's targets, point by point. It is not safe for concurrent use.
type Scorer struct {
	y       dense.Matrix // laid out like predictions
	classes []float64    // nil unless the targets are classes
	scratch []float64
}

// Scorer returns a scorer for many predictions.
func (t Task) Scorer() Scorer {
	m := Scorer{y: t.Y.Transposed(), scratch: make([]float64, 2*t.Y.Rows)}
	if t.Classes {
		m.classes = m.Classify(make([]float64, t.Y.Rows), m.y)
	}
	return m
}

func (m Scorer) score(f dense.Matrix, q schemas.Weights) Score {
	s := Score{math.NaN(), math.NaN()}
	if q == nil {
		return s
	}
	byPoint := m.scratch[m.y.Cols:]
	if s.Error = simd.Dot(q, m.Errors(byPoint, f)); math.IsNaN(s.Error) { // overflow
		s.Error = math.Inf(1)
	}
	if m.classes != nil {
		s.Misclassified = 0
		for i, class := range m.Classify(byPoint, f) {
			wrong := 0
			if class != m.classes[i] {
				wrong = 1
			}
			s.Misclassified += q[i] * float64(wrong) // a branch here could not be predicted
		}
	}
	return s
}

// Errors fills dst with each point's squared error, and returns it.
func (m Scorer) Errors(dst []float64, f dense.Matrix) []float64 {
	return metric.SquaredGaps(dst, f, m.y)
}

// Classify fills dst with the class that f gives to each point, and returns it.
func (m Scorer) Classify(dst []float64, f dense.Matrix) []float64 {
	return metric.Classify(dst, m.scratch[:len(dst)], f)
}
