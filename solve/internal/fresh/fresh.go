// Package fresh predicts the error of kernel ridge regression on unseen data
// from one eigendecomposition of M training points, or from one reduction to a band.
//
// Training on P of the M points at ridge λ acts like training on all of them at
// a larger ridge μ, plus extra variance. With s the eigenvalues of K,
//
//	(μ − λ) mean 1/(s + μ) = 1 − P/M
//	df₂ = M (1 − (mean 1/(s+μ))² / mean 1/(s+μ)²)
//	error = loo(μ) (1 − df₂/M)/(1 − df₂/P)
//
// where loo is the leave-one-out error, which the formula equals at P = M. It is
// kin to the known equivalences between subsampling and ridge.
package fresh

import (
	"context"
	"errors"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/chebyshev"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// The reasons why a spectrum says nothing of unseen data.
var (
	ErrExact     = errors.New("the spectrum is a model's, so eg is already the error on unseen data")
	ErrNoVectors = errors.New("it needs the eigenvectors, which `ValuesOnly` leaves out")
	ErrNoPoints  = errors.New(`it needs the points, which travel in the metadata of the file that "krr eigen" wrote`)
	ErrNoTargets = errors.New("it needs the targets and their coefficients")
	ErrWeighted  = errors.New("it needs all training rows to have the same weight")
)

// hugeRidge and its reciprocal bound the ridge, far outside any kernel's scale, so that nothing overflows.
const hugeRidge = 1e250

// Model predicts from one spectrum, which it shares and leaves unchanged. It is
// not safe for concurrent use.
type Model struct {
	modes
	source       source
	outputs      int
	heldOut      dense.Matrix // a row for each output: the targets, with zeros at the training points
	pool, others []int        // the points that are trained on, and the rest
	train, test  schemas.Weights
	leastRidge   float64
	panels       map[chebyshev.Panel]*terms // the terms at the nodes of each panel that was interpolated
	visits       map[chebyshev.Panel]int    // the calls that have needed each panel
	blendSpaces  sync.Pool
}

// New returns the model of a valid spectrum, or the reason why it has none.
func New(s schemas.Spectrum) (*Model, error) {
	switch {
	case s.Exact:
		return nil, ErrExact
	case s.Vector.Empty():
		return nil, ErrNoVectors
	case s.Points == nil:
		return nil, ErrNoPoints
	case s.Coefficient.Empty():
		return nil, ErrNoTargets
	case !s.Points.TrainMeasure().Uniform():
		return nil, ErrWeighted
	}
	m := newModel(s)
	m.source = m.fromVectors(s)
	return m, nil
}

func newModel(s schemas.Spectrum) *Model {
	y := s.Points.Y
	m := &Model{outputs: y.Cols, heldOut: dense.New(y.Cols, y.Rows),
		train: s.Points.TrainMeasure(), test: s.Points.TestMeasure(),
		panels: map[chebyshev.Panel]*terms{}, visits: map[chebyshev.Panel]int{}}
	m.blendSpaces.New = func() any { return m.newTerms(blendCases) }
	for i, p := range m.train {
		if p > 0 {
			m.pool = append(m.pool, i)
			continue
		}
		m.others = append(m.others, i)
		for c, target := range y.Row(i) {
			m.heldOut.Set(c, i, target)
		}
	}
	rows := float64(len(m.pool))
	m.modes = newModes(floats.ScaleTo(make([]float64, s.Len()), rows, s.Eigenvalue))
	m.leastRidge = max(rows*0x1p-52*m.eigenvalues[0], 1/hugeRidge)
	return m
}

// bounded returns the ridge that stands for the given one.
func (m *Model) bounded(ridge float64) float64 { return min(max(ridge, m.leastRidge), hugeRidge) }

// Rows returns M, the number of training points.
func (m *Model) Rows() int { return len(m.pool) }

// Errors returns each setting's squared error under the test measure. None may have more
// than M samples. A ridge below the rounding level of K counts as that level.
func (m *Model) Errors(ctx context.Context, settings []schemas.Setting) ([]float64, error) {
	means := make([]float64, len(settings))
	return means, m.ByPoint(ctx, settings, func(i int, byPoint []float64, _ float64) { means[i] = simd.Dot(m.test, byPoint) })
}

// ByPoint hands visit each setting's error at every point, as if that point were unseen, and the
// share of the error that is added variance. Their mean under the test measure is what Errors returns.
// It calls visit from many goroutines, with a slice that is valid during the call.
func (m *Model) ByPoint(ctx context.Context, settings []schemas.Setting, visit func(i int, byPoint []float64, added float64)) error {
	states, err := m.states(ctx, settings)
	if err != nil {
		return err
	}
	return m.eachTerms(ctx, states, func(i int, residual, spread []float64) {
		s := states[i]
		m.addVariance(s, settings[i].Noise, residual, spread)
		visit(i, residual, s.freedom*s.thinning/(1+s.freedom*s.thinning))
	})
}

// Tested returns, for the fit to all M points at each ridge μ, the means under the
// test measure of its squared residual and of ‖Gk‖². A training point is left out of its own fit.
func (m *Model) Tested(ctx context.Context, mus []float64) (residuals, spreads []float64, err error) {
	residuals, spreads = make([]float64, len(mus)), make([]float64, len(mus))
	states := make([]state, len(mus))
	for i, mu := range mus {
		states[i].mu = min(max(mu, 1/hugeRidge), hugeRidge)
	}
	return residuals, spreads, m.eachTerms(ctx, states, func(i int, residual, spread []float64) {
		residuals[i], spreads[i] = simd.Dot(m.test, residual), simd.Dot(m.test, spread)
	})
}

// addVariance turns the squared residuals of the fit at ridge μ into errors, by
// adding a multiple of each point's spread. Label noise enters as the mean of
// the formula over that noise, less the noise on the test label.
func (m *Model) addVariance(s state, noise float64, residual, spread []float64) {
	loo, meanSpread := simd.Dot(m.train, residual), simd.Dot(m.train, spread)
	noise *= float64(m.outputs)
	excess := (loo + noise*(1+meanSpread)) * s.thinning
	addSpread(m.others, noise+excess*(1-s.freedom), spread, residual)
	if meanSpread > 0 {
		addSpread(m.pool, noise+excess*s.freedom/meanSpread, spread, residual)
	}
}

// addSpread adds a multiple of the spread at the given points, which ascend.
func addSpread(points []int, multiple float64, spread, residual []float64) {
	if n := len(points); n > 0 && points[n-1]-points[0] == n-1 {
		simd.Axpy(multiple, spread[points[0]:][:n], residual[points[0]:])
		return
	}
	for _, i := range points {
		residual[i] += multiple * spread[i]
	}
}
