package fits

import (
	"context"
	"errors"
	"fmt"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/solve/internal/mercer"
)

// zeroRounding applies the theory's own rule to the eigenvalues of a block of K.
func (k Kernel) zeroRounding(values []float64) error {
	err := mercer.ZeroRounding(values, k.Single)
	if err != nil && len(values) < k.K.Rows {
		return fmt.Errorf("on %d of its rows, %w", len(values), err)
	}
	return err
}

// leastNorm solves a system at the given ridges by its eigenvectors. It leaves
// out those whose eigenvalue is rounding, as every kernel row is orthogonal to them.
func (v *solver) leastNorm(ctx context.Context, s int, ridges []int) error {
	if len(ridges) == 0 {
		return nil
	}
	sys := v.systems[s]
	values, vectors, err := factor.Eigen(ctx, v.weighted(sys))
	if err != nil {
		return err
	}
	if err := v.zeroRounding(values); err != nil {
		return err
	}
	n, rank := len(values), 0
	for rank < n && values[rank] > 0 {
		rank++
	}
	if rank == 0 {
		return nil
	}
	vectors = vectors.View(0, 0, rank, n)
	along, alpha := dense.New(rank, sys.y.Cols), dense.New(n, sys.y.Cols)
	dense.Mul(along, 1, vectors, sys.timesRootCounts(sys.y.Clone()), 0)
	for _, r := range ridges {
		shrunk := along.Clone()
		for i := range rank {
			simd.Scale(1/(values[i]+v.ridges[r]), shrunk.Row(i))
		}
		dense.Mul(alpha, 1, vectors.T(), shrunk, 0)
		v.store(s, r, sys.timesRootCounts(alpha))
	}
	return nil
}

// CheckDefinite returns a mercer.IndefiniteError if a block of at most limit evenly spread
// rows has a negative eigenvalue, which a fit with a larger ridge would not notice.
func (k Kernel) CheckDefinite(ctx context.Context, limit int) error {
	rows, trace := make([]int, min(limit, k.K.Rows)), 0.0
	for i := range rows {
		rows[i] = i * k.K.Rows / len(rows)
		trace += k.K.At(rows[i], rows[i])
	}
	a, rounding := k.K.Take(rows, rows), Precision(len(rows), k.Single)*trace
	for i := range rows {
		a.Row(i)[i] += rounding
	}
	err := factor.Cholesky(ctx, a)
	if _, pivot := errors.AsType[*factor.PivotError](err); !pivot {
		return err
	}
	values, _, err := factor.Project(ctx, k.K.Take(rows, rows), dense.New(len(rows), 1))
	if err != nil {
		return err
	}
	return k.zeroRounding(values)
}
