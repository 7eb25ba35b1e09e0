package fits

import (
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// Score is how one predictor did. What is undefined is NaN.
type Score struct {
	Error         float64 // mean squared error, summed over the outputs
	Misclassified float64 // share of points given the wrong class
}

// Score scores predictions f, a row for each output and a column for each point, under the measure q.
func (t Task) Score(f dense.Matrix, q schemas.Weights) Score { return t.Marker().score(f, q) }

// Marker compares predictions with a task's targets, point by point. It is not safe for concurrent use.
type Marker struct {
	y       dense.Matrix // laid out like predictions
	classes []float64    // nil unless the targets are classes
	scratch []float64
}

// Marker returns a marker for many predictions.
func (t Task) Marker() Marker {
	m := Marker{y: t.Y.Transposed(), scratch: make([]float64, 2*t.Y.Rows)}
	if t.Classes {
		m.classes = m.Classify(make([]float64, t.Y.Rows), m.y)
	}
	return m
}

func (m Marker) score(f dense.Matrix, q schemas.Weights) Score {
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
func (m Marker) Errors(dst []float64, f dense.Matrix) []float64 { return SquaredGaps(dst, f, m.y) }

// SquaredGaps fills dst with the squared distance between two predictions at each point, and returns it.
func SquaredGaps(dst []float64, f, g dense.Matrix) []float64 {
	clear(dst)
	for c := range f.Rows {
		simd.AddSquaredGaps(dst, f.Row(c), g.Row(c))
	}
	return dst
}

// Classify fills dst with the class that f gives to each point, and returns it. That
// is the largest of several outputs, or 1 where a single output is positive and 0 elsewhere.
func (m Marker) Classify(dst []float64, f dense.Matrix) []float64 {
	best := m.scratch[:len(dst)]
	clear(dst)
	if f.Rows == 1 {
		clear(best)
		simd.Overtake(best, dst, f.Row(0), 1)
		return dst
	}
	copy(best, f.Row(0))
	for c := 1; c < f.Rows; c++ {
		simd.Overtake(best, dst, f.Row(c), float64(c))
	}
	return dst
}
