package mercer

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
)

// Reduced is the modes without their vectors, and the reduction of K that gave them.
type Reduced struct {
	Modes
	Reduction *factor.Reduction // of K on the support, with the targets √p y
	Others    dense.Matrix      // the rows of K, on the support, of the points outside it

	pool     Pool
	smallest float64 // of the eigenvalues of K
	rounding float64 // their error: a few ε times the largest, and the mean of what was set to zero
}

// Reduce is [Project] for a measure that is uniform on its support.
func Reduce(ctx context.Context, pool Pool) (*Reduced, error) {
	m := newMeasure(pool.Weight)
	r := &Reduced{pool: pool, Others: m.lightRows(pool.K)}
	k, err := m.weighKernel(ctx, pool.K, pool.Keep)
	if err != nil {
		return nil, err
	}
	if r.Reduction, err = factor.Reduce(ctx, k, m.weighTargets(pool.Y)); err != nil {
		return nil, err
	}
	computed, coefficient, err := r.Reduction.Project(ctx)
	if err != nil {
		return nil, err
	}
	values := slices.Clone(computed)
	if err := ZeroRounding(values, pool.Single); err != nil {
		return nil, err
	}
	r.smallest, r.rounding = values[len(values)-1], 32*epsilon*values[0]+floats.Distance(computed, values, 1)/float64(len(values))
	r.Modes = m.modes(values, coefficient)
	return r, nil
}

// Accurate reports whether solving with the reduction, at this ridge and above, gives what
// the modes give to six digits. Nearer to rounding only the modes treat noise as zero.
func (r *Reduced) Accurate(ridge float64) bool {
	return r.rounding > 0 && r.smallest+ridge > 4e6*r.rounding
}

// Decompose goes on to the modes with their vectors. It uses the reduction up.
func (r *Reduced) Decompose(ctx context.Context) (Modes, error) {
	pool, others, reduction := r.pool, r.Others, r.Reduction
	*r = Reduced{}
	values, u, err := reduction.Eigen(ctx)
	if err != nil {
		return Modes{}, err
	}
	return newMeasure(pool.Weight).withVectors(ctx, pool, values, u, others)
}
