package holdout

import (
	"context"
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// KernelOf gives K = Σ η φφᵀ back from its modes, a row of vectors each. Entries between two points without training weight are not K's.
func KernelOf(ctx context.Context, eigenvalues []float64, vectors dense.Matrix) (dense.Matrix, error) {
	const batch = 480
	k, space := dense.New(vectors.Cols, vectors.Cols), dense.New(min(batch, vectors.Rows), vectors.Cols)
	for first := 0; first < vectors.Rows && eigenvalues[first] > 0; first += batch {
		if err := job.Progress(ctx, "kernel", float64(first)/float64(vectors.Rows)); err != nil {
			return dense.Matrix{}, err
		}
		scaled := space.View(0, 0, min(batch, vectors.Rows-first), vectors.Cols)
		parallel.Rows(scaled.Rows, scaled.Cols, func(i int) {
			simd.Affine(scaled.Row(i), math.Sqrt(eigenvalues[first+i]), vectors.Row(first+i), 0)
		})
		dense.MulLower(k, 1, scaled.T(), scaled, 1)
	}
	dense.MirrorLower(k)
	return k, nil
}
