package measure

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

const (
	epsilon = 0x1p-52
	// scaleTolerance is the relative error allowed in t. It is that of the
	// gradient too; the value is corrected to first order, and keeps its square.
	scaleTolerance = 1e-5
	// The trace of H stays under these, so that I + H keeps the I through rounding.
	maxTrace, maxTraceSingle = 0x1p34, 0x1p21
)

// RoundingError reports a ridge so small that rounding would decide the result.
type RoundingError struct {
	Ridge float64 // a ridge that is large enough
}

func (e *RoundingError) Error() string {
	return fmt.Sprintf("the ridge is too small for this many samples, which reach the rank of the kernel "+
		"or its eigenvalues that are lost in rounding; use fewer `Samples`, or `Ridge` %.0e or more", e.Ridge)
}

// smoother holds B = H(I + H)⁻¹, with H = √W K √W and w = tp, at the scale t = P/κ that solves
//
//	λt + tr B = P    (Canatar et al. 2021, Eq. 7).
//
// A point that is only tested has the column (I + H)⁻¹√W k in B, and counts as having w = 1.
type smoother struct {
	pool
	samples, ridge, maxTrace float64

	p       []float64    // the training measure
	t       float64      // 0 until the first solve
	root    []float64    // √w
	b       dense.Matrix // B, but for its diagonal
	squared dense.Matrix // B², once the caller has formed it
	own     []float64    // Bᵢᵢ
	rest    []float64    // 1 − Bᵢᵢ
	slopes  []float64    // ∂(λt + tr B)/∂ log wᵢ = λwᵢ + (B − B²)ᵢᵢ

	miss     float64 // P − λt − tr B
	slope    float64 // the sum of the slopes
	rounding float64 // the rounding error of tr B
	lag      float64 // the share by which the last root lay past its prediction
	capped   bool    // the root lies past maxTrace, where t has stopped
}

// solve moves to the training measure p.
func (s *smoother) solve(ctx context.Context, p []float64) error {
	predicted := s.predictScale(p)
	s.p = p
	if err := s.search(ctx, predicted*(1+s.lag)); err != nil {
		return err
	}
	// What predictScale leaves out changes little from one step to the next.
	if s.lag = s.t*(1+s.miss/s.slope)/predicted - 1; !(math.Abs(s.lag) < 0.01) {
		s.lag = 0
	}
	return nil
}

// search finds the scale, from a first guess.
func (s *smoother) search(ctx context.Context, t float64) error {
	trace := s.trace()
	limit := s.maxTrace / trace
	low, high := s.samples/(s.ridge+trace), min(limit, s.samples/s.ridge)
	t = min(max(t, low), high)
	for tries, bracketed := 0, false; tries < 100; tries++ {
		if err := s.invert(ctx, t); err != nil {
			if _, rounded := errors.AsType[*factor.PivotError](err); rounded {
				break
			}
			return err
		}
		s.capped = t == limit && s.miss > 0
		if s.capped || math.Abs(s.miss) <= max(scaleTolerance*s.slope, 4*s.rounding) {
			return nil
		}
		if s.miss > 0 {
			low = t
		} else {
			high, bracketed = t, true
		}
		// Newton's step in the logarithms, where the equation is nearly straight.
		reached := s.samples - s.miss
		t *= math.Pow(s.samples/reached, reached/max(s.slope, s.rounding))
		if t > high && !bracketed {
			t = high
		} else if !(t > low && t < high) {
			t = math.Sqrt(low) * math.Sqrt(high)
		}
	}
	return s.roundingError()
}

// trace returns Σ pᵢKᵢᵢ.
func (s *smoother) trace() float64 { return simd.Dot(s.p, s.diagonal) }

// roundingError names a power of ten past the ridge at which t ≤ P/λ cannot reach its cap.
func (s *smoother) roundingError() error {
	s.t = 0
	enough := max(s.samples*s.trace()/s.maxTrace, s.ridge)
	return &RoundingError{math.Pow(10, math.Ceil(math.Log10(2*enough)))}
}

// predictScale guesses the scale for p from the last measure's. As w becomes w∘(1 + d), λt + tr B grows by
//
//	slopes·d − dᵀ(B∘(B − B²))d + O(d³).
//
// After a step of Adam the prediction is most often within tolerance, so that one inverse serves the step.
func (s *smoother) predictScale(p []float64) float64 {
	switch {
	case s.t == 0:
		return 0
	case s.capped:
		return math.Inf(1)
	}
	n := len(p)
	ratio := floats.DivTo(make([]float64, n), p, s.p)
	rate := floats.Dot(s.slopes, ratio)
	growth := (s.slope + s.miss) / rate
	d, bends := make([]float64, n), make([]float64, n)
	for range 2 {
		floats.AddConst(-1, floats.ScaleTo(d, growth, ratio))
		parallel.Rows(n, n, func(i int) {
			sum, squared := 0.0, s.squared.Row(i)[:n]
			for j, b := range s.b.Row(i)[:n] {
				sum += b * (b - squared[j]) * d[j]
			}
			bends[i] = sum
		})
		growth = (s.slope + s.miss + floats.Dot(bends, d)) / rate
	}
	if !(growth > 0.25 && growth < 4) {
		return s.t
	}
	return s.t * growth
}

// invert sets the smoother at scale t, whether or not that solves the equation.
func (s *smoother) invert(ctx context.Context, t float64) error {
	n, m := s.k.Rows, s.k.Cols
	s.t = t
	for i, p := range s.p {
		s.root[i] = math.Sqrt(t * p)
	}
	parallel.Rows(n, m, func(i int) {
		row, k, root := s.b.Row(i), s.k.Row(i), s.root[i]
		floats.MulTo(row[:i+1], k[:i+1], s.root[:i+1])
		simd.Scale(root, row[:i+1])
		row[i]++
		floats.ScaleTo(row[n:], root, k[n:])
	})
	square := s.b.View(0, 0, n, n)
	if err := factor.Cholesky(ctx, square); err != nil {
		return err
	}
	if m > n { // A product with the inverse would lose what a large H leaves of these columns.
		factor.CholeskySolve(square, s.b.View(0, n, n, m-n))
	}
	if err := factor.CholeskyInverse(ctx, square); err != nil {
		return err
	}
	condition := make([]float64, n)
	parallel.Rows(n, n, func(i int) { condition[i] = s.finishRow(i) })
	s.miss = s.samples - s.ridge*t - floats.Sum(s.own)
	s.slope, s.rounding = floats.Sum(s.slopes), epsilon*floats.Sum(condition)
	return nil
}

// finishRow turns row i of G = (I + H)⁻¹ into that of B = I − G. It returns
// (1 + Hᵢᵢ)Gᵢᵢ, the factor by which the row has magnified rounding.
func (s *smoother) finishRow(i int) float64 {
	row, k, root := s.b.Row(i)[:s.k.Rows], s.k.Row(i), s.root[i]
	s.rest[i], row[i] = row[i], 0
	simd.Scale(-1, row)
	h := root * root * k[i]
	s.own[i] = 1 - s.rest[i]
	if s.own[i] < 1e-4 && h < 1 { // That cancelled; B(I + H) = H does not.
		sum := 0.0
		for j, b := range row {
			sum += b * s.root[j] * k[j]
		}
		s.own[i] = (h - root*sum) / (1 + h)
	}
	s.slopes[i] = s.ridge*root*root + s.own[i]*s.rest[i] - simd.Dot(row, row)
	return (1 + h) * s.rest[i]
}
