package fits

import (
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// Score is how one predictor did. What is undefined is NaN.
type Score struct {
	Error         float64 // mean squared error, summed over the outputs
	Misclassified float64 // share of points given the wrong class
}

// Score scores predictions f, a row for each output and a column for each point, under the measure q.
func (t Task) Score(f dense.Matrix, q schemas.Weights) Score { return t.answers().score(f, q) }

// answers holds a task's targets laid out like predictions, to score many of them.
type answers struct {
	y     dense.Matrix
	class []int // nil unless the targets are classes
}

func (t Task) answers() answers {
	a := answers{y: t.Y.Transposed()}
	if t.Classes {
		a.class = make([]int, t.Y.Rows)
		for i := range a.class {
			a.class[i] = Class(a.y, i)
		}
	}
	return a
}

func (a answers) score(f dense.Matrix, q schemas.Weights) Score {
	s := Score{math.NaN(), math.NaN()}
	if q == nil {
		return s
	}
	if s.Error = a.squaredError(f, q); math.IsNaN(s.Error) { // overflow
		s.Error = math.Inf(1)
	}
	if a.class != nil {
		s.Misclassified = 0
		for i, weight := range q {
			if weight > 0 && !gives(f, i, a.class[i]) {
				s.Misclassified += weight
			}
		}
	}
	return s
}

func (a answers) squaredError(f dense.Matrix, q []float64) float64 {
	sum := 0.0
	for c := range f.Rows {
		got, want := f.Row(c)[:len(q)], a.y.Row(c)[:len(q)]
		for i, weight := range q {
			miss := got[i] - want[i]
			sum += weight * miss * miss
		}
	}
	return sum
}

// gives reports whether Class(f, point) is class. It is quicker, as its branches are easy to predict.
func gives(f dense.Matrix, point, class int) bool {
	if f.Rows == 1 {
		return Class(f, point) == class
	}
	own := f.At(class, point)
	for c := range f.Rows {
		if other := f.Data[c*f.Stride+point]; other > own || other == own && c < class {
			return false
		}
	}
	return true
}

// Class returns the class that predictions f give to a point: the largest of
// several outputs, or 1 where a single output is positive and 0 elsewhere.
func Class(f dense.Matrix, point int) int {
	if f.Rows == 1 && f.At(0, point) > 0 {
		return 1
	}
	best := 0
	for c := 1; c < f.Rows; c++ {
		if f.At(c, point) > f.At(best, point) {
			best = c
		}
	}
	return best
}
