package fits

import (
	"context"
	"errors"
	"fmt"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/simd"
)

// IndefiniteError reports a matrix that is no kernel's.
type IndefiniteError struct {
	Rows       int     // the size of the block that was factorised
	Eigenvalue float64 // its least eigenvalue
}

func (e *IndefiniteError) Error() string {
	return fmt.Sprintf("the matrix is not a kernel's: a block of %d of its rows has the eigenvalue %.6g, and a kernel has none below 0; "+
		"check that it holds similarities, not distances, at full precision", e.Rows, e.Eigenvalue)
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
	n, rank := len(values), 0
	if values[n-1] < -sys.rounding {
		return &IndefiniteError{n, values[n-1]}
	}
	for rank < n && values[rank] > sys.rounding {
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

// CheckDefinite returns an *IndefiniteError if a block of at most limit evenly spread
// rows has a negative eigenvalue, which a fit with a larger ridge would not notice.
func (k Kernel) CheckDefinite(ctx context.Context, limit int) error {
	rows, trace := make([]int, min(limit, k.K.Rows)), 0.0
	for i := range rows {
		rows[i] = i * k.K.Rows / len(rows)
		trace += k.K.At(rows[i], rows[i])
	}
	a, rounding := k.K.Take(rows, rows), k.precision(len(rows))*trace
	for i := range rows {
		a.Row(i)[i] += rounding
	}
	err := factor.Cholesky(ctx, a)
	if _, pivot := errors.AsType[*factor.PivotError](err); !pivot {
		return err
	}
	values, _, err := factor.Project(ctx, k.K.Take(rows, rows), dense.New(len(rows), 1))
	if err == nil && values[len(rows)-1] < -max(0, rounding) {
		return &IndefiniteError{len(rows), values[len(rows)-1]}
	}
	return err
}
