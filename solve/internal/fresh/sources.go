package fresh

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/chebyshev"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/schemas"
)

// These bound the relative error of each 1/(s + μ) between the shifts. It changes sign from mode to mode, so a sum has far less.
const (
	reductionError = 2e-7
	vectorsError   = 1e-11
)

// shiftsFrom returns the shifts for ridges from least up. The lowest panel's nodes lie below that.
func (m *Model) shiftsFrom(least, tolerance float64, squares bool) shifts {
	least = m.bounded(least)
	return chooseShifts(m.eigenvalues, min(least, slices.Min(panelRule.Nodes(chebyshev.PanelOf(least)))), tolerance, squares)
}

// fromVectors sums over the modes at each ridge, until the training points have been asked for at more ridges than there are shifts.
func (m *Model) fromVectors(s schemas.Spectrum) source {
	c, asked := m.shiftsFrom(0, vectorsError, false), 0
	interpolated := sync.OnceValue(func() source {
		solutions, moments := dense.New(len(c.mu)*m.outputs, len(m.train)), dense.New(2*len(c.mu), len(m.train))
		m.overModes(s, c.mu, func(s, mu float64) float64 { return 1 / (s + mu) })(solutions, moments, 0)
		return m.fromShifts(c, everyNth(moments, 0, 2), solutions)
	})
	return func(mus []float64, trained bool) summer {
		if !trained {
			return m.overModes(s, mus, func(s, mu float64) float64 { return s / (s + mu) })
		}
		if asked += len(mus); asked > len(c.mu) && len(c.mu)*m.outputs <= shiftFits {
			return interpolated()(mus, true)
		}
		return m.overModes(s, mus, func(s, mu float64) float64 { return mu / (s + mu) })
	}
}

// shiftFits bounds the (shift, output) pairs that are kept for every point.
const shiftFits = 1200

// overModes gives the fit Σφaf and the moments Σφ²f/M and Σφ²f²/M of a filter f, for 2M(C + 2) flops a ridge and point.
func (m *Model) overModes(s schemas.Spectrum, mus []float64, filter func(s, mu float64) float64) summer {
	coefficients := s.Coefficient.Transposed()
	powers, filtered := dense.New(2*len(mus), m.Rows()), dense.New(len(mus)*m.outputs, m.Rows())
	parallel.Rows(len(mus), m.Rows()*(m.outputs+4), func(k int) {
		f := powers.Row(2 * k)
		for i, eigenvalue := range m.eigenvalues {
			f[i] = filter(eigenvalue, mus[k])
		}
		floats.MulTo(powers.Row(2*k+1), f, f)
		for c := range m.outputs {
			floats.MulTo(filtered.Row(k*m.outputs+c), f, coefficients.Row(c))
		}
	})
	return func(fits, moments dense.Matrix, first int) {
		dense.MulWithSquares(fits, filtered, moments, 1/float64(m.Rows()), powers, s.Vector.View(0, first, m.Rows(), fits.Cols))
	}
}

// FromReduction returns the model of a valid spectrum with no vectors, for ridges from least up. The training
// points have equal weights, and r has reduced their K, with their targets over √M. others has the kernel
// rows of the other points. The model is nil when the outputs are so many that eigenvectors would cost less.
func FromReduction(ctx context.Context, s schemas.Spectrum, r *factor.Reduction, others dense.Matrix, least float64) (*Model, error) {
	m := newModel(s)
	c := m.shiftsFrom(least, reductionError, s.Shifted)
	if 4*len(c.mu)*m.outputs > m.Rows() {
		return nil, nil
	}
	inverses, err := r.Inverses(ctx, c.mu, others)
	if err != nil {
		return nil, err
	}
	floats.Scale(math.Sqrt(float64(m.Rows())), inverses.Solution.Data)
	column := make([]int, len(m.train))
	for j, point := range slices.Concat(m.pool, m.others) {
		column[point] = j
	}
	m.source = m.fromShifts(c, inverses.Diagonal.Take(nil, column), inverses.Solution.Take(nil, column))
	return m, nil
}

// fromShifts combines the diagonals and the solutions at the shifts.
func (m *Model) fromShifts(c shifts, diagonals, solutions dense.Matrix) source {
	count, points := len(c.mu), diagonals.Cols
	solutions = dense.Wrap(count, m.outputs*points, solutions.Data)
	return func(mus []float64, trained bool) summer {
		weights := dense.New(2*len(mus), count)
		parallel.Rows(len(mus), 16*count*count, func(k int) {
			unit := 1.0
			if trained {
				unit = mus[k]
			}
			c.weigh(weights.Row(2*k), weights.Row(2*k+1), mus[k], unit)
		})
		return func(fits, moments dense.Matrix, first int) {
			dense.Mul(moments, 1, weights, diagonals.View(0, first, count, fits.Cols), 0)
			parallel.For(m.outputs, func(c int) {
				dense.Mul(everyNth(fits, c, m.outputs), 1, everyNth(weights, 0, 2), solutions.View(0, c*points+first, count, fits.Cols), 0)
			})
		}
	}
}

// everyNth returns a view of every nth row of a, from the first given.
func everyNth(a dense.Matrix, first, n int) dense.Matrix {
	return dense.Matrix{Rows: a.Rows / n, Cols: a.Cols, Data: a.Data[first*a.Stride:], Stride: n * a.Stride}
}
