package fresh

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/chebyshev"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/schemas"
)

// fromVectors sums over the modes, for 2M(C + 2) flops a ridge and point. The fit is Σφaf and the moments are
// Σφ²f/M and Σφ²f²/M, with f = μ/(s + μ) at a training point and s/(s + μ) at another.
func (m *Model) fromVectors(s schemas.Spectrum) source {
	coefficients := s.Coefficient.Transposed()
	return func(mus []float64, trained bool) func(fits, moments dense.Matrix, first int) {
		powers, filtered := dense.New(2*len(mus), m.Rows()), dense.New(len(mus)*m.outputs, m.Rows())
		parallel.Rows(len(mus), m.Rows()*(m.outputs+4), func(k int) {
			f := powers.Row(2 * k)
			for i, eigenvalue := range m.eigenvalues {
				if f[i] = eigenvalue / (eigenvalue + mus[k]); trained {
					f[i] = mus[k] / (eigenvalue + mus[k])
				}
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
}

// FromReduction returns the model of a valid spectrum with no vectors, for ridges from least up. The training
// points have equal weights, and r has reduced their K, with their targets over √M. others has the kernel
// rows of the other points. The model is nil when the outputs are so many that eigenvectors would cost less.
func FromReduction(ctx context.Context, s schemas.Spectrum, r *factor.Reduction, others dense.Matrix, least float64) (*Model, error) {
	m := newModel(s)
	// Interpolation asks for the whole of the lowest panel.
	least = m.bounded(least)
	c := chooseShifts(m.eigenvalues, min(least, slices.Min(panelRule.Nodes(chebyshev.PanelOf(least)))), s.Shifted)
	if 4*len(c.mu)*m.outputs > m.Rows() {
		return nil, nil
	}
	inverses, err := r.Inverses(ctx, c.mu, others)
	if err != nil {
		return nil, err
	}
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
	return func(mus []float64, trained bool) func(fits, moments dense.Matrix, first int) {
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
				dense.Mul(everyNth(fits, c, m.outputs), math.Sqrt(float64(m.Rows())), everyNth(weights, 0, 2),
					solutions.View(0, c*points+first, count, fits.Cols), 0)
			})
		}
	}
}

// everyNth returns a view of every nth row of a, from the first given.
func everyNth(a dense.Matrix, first, n int) dense.Matrix {
	return dense.Matrix{Rows: a.Rows / n, Cols: a.Cols, Data: a.Data[first*a.Stride:], Stride: n * a.Stride}
}
