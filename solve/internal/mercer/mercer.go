// Package mercer finds the modes of a kernel under a measure on a pool of points.
package mercer

import (
	"context"
	"math"
	"runtime"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/device"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// Pool is a kernel, targets and a measure on some points.
type Pool struct {
	K      dense.Matrix
	Y      dense.Matrix // may be empty
	Weight []float64    // p, which sums to 1 and may hold zeros
	Single bool         // K was made in single precision
	Keep   bool         // leave K as it is, at the cost of a second matrix
}

// Modes holds one mode for each point with p > 0, largest first, where √p K √p = U diag(η) Uᵀ.
type Modes struct {
	Eigenvalue  []float64    // η, exactly zero at the level of rounding
	Coefficient dense.Matrix // a = Uᵀ(√p y): modes × outputs
	Vector      dense.Matrix // φ = U/√p: modes × points
}

// Project returns the modes without their vectors. It destroys K, unless told to keep it.
func Project(ctx context.Context, pool Pool) (Modes, error) {
	m := newMeasure(pool.Weight)
	k, err := m.weighKernel(ctx, pool.K, pool.Keep)
	if err != nil {
		return Modes{}, err
	}
	values, coefficient, err := factor.Project(ctx, k, m.weighTargets(pool.Y))
	if err != nil {
		return Modes{}, err
	}
	if err := ZeroRounding(values, pool.Single); err != nil {
		return Modes{}, err
	}
	return m.modes(values, coefficient), nil
}

// Decompose returns the modes with their vectors at every point. It destroys K, unless told to keep it.
func Decompose(ctx context.Context, pool Pool) (Modes, error) {
	m := newMeasure(pool.Weight)
	light := m.lightRows(pool.K)
	k, err := m.weighKernel(ctx, pool.K, pool.Keep)
	if err != nil {
		return Modes{}, err
	}
	values, u, err := factor.Eigen(ctx, k)
	if err != nil {
		return Modes{}, err
	}
	return m.withVectors(ctx, pool, values, u, light)
}

// lightRows returns a copy of the light points' rows of K, on the support.
func (m measure) lightRows(k dense.Matrix) dense.Matrix {
	if len(m.light) == 0 {
		return dense.Matrix{}
	}
	return k.Take(m.light, m.support)
}

// withVectors returns the modes for an eigensystem of the weighed kernel.
func (m measure) withVectors(ctx context.Context, pool Pool, values []float64, u, light dense.Matrix) (Modes, error) {
	if err := ZeroRounding(values, pool.Single); err != nil {
		return Modes{}, err
	}
	coefficient := dense.New(u.Rows, pool.Y.Cols)
	dense.Mul(coefficient, 1, u, m.weighTargets(pool.Y), 0)
	vector, err := m.vectors(ctx, values, u, light)
	modes := m.modes(values, coefficient)
	modes.Vector = vector
	return modes, err
}

// vectors turns U into φ. At the light points, whose rows of K are given, it
// uses φ = K √p U/η, which does not divide by p. A mode with η = 0 has no value
// where p = 0, and gets zero.
func (m measure) vectors(ctx context.Context, values []float64, u, light dense.Matrix) (dense.Matrix, error) {
	phi, psi := u, dense.Matrix{}
	if len(m.light) > 0 {
		runtime.GC() // so that what follows takes the place of the eigensolver's workspace
		parallel.Rows(light.Rows, light.Cols, func(i int) { floats.Mul(light.Row(i), m.root) })
		phi, psi = dense.New(u.Rows, m.points), dense.New(u.Rows, light.Rows)
		if err := device.Mul(ctx, psi, u, light.T()); err != nil {
			return dense.Matrix{}, err
		}
	}
	inverse := make([]float64, len(m.root))
	for j, root := range m.root {
		inverse[j] = 1 / (root * math.Sqrt(m.heaviest))
	}
	return phi, parallel.TryRows(ctx, u.Rows, m.points, func(mode int) {
		from, to := u.Row(mode), phi.Row(mode)
		for j, point := range m.support {
			to[point] = from[j] * inverse[j]
		}
		if values[mode] > 0 {
			for j, point := range m.light {
				to[point] = psi.At(mode, j) / (values[mode] * math.Sqrt(m.heaviest))
			}
		}
	})
}

// ProjectBytes returns the peak memory of [Project], K included.
func ProjectBytes(weight []float64, outputs int) float64 {
	n, m := len(weight), len(newMeasure(weight).support)
	return job.Doubles(n, n) - job.Doubles(m, m) + factor.ProjectBytes(m, outputs)
}

// DecomposeBytes returns the peak memory of [Decompose], K included.
func DecomposeBytes(weight []float64) float64 {
	measure := newMeasure(weight)
	n, m := len(weight), len(measure.support)
	light, peak := job.Doubles(len(measure.light), m), factor.EigenBytes(m)
	if light > 0 {
		peak = light + max(peak, 2*job.Doubles(m, m)+light+job.Doubles(m, n))
	}
	return job.Doubles(n, n) - job.Doubles(m, m) + peak
}
