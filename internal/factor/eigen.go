package factor

import (
	"context"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
)

// Eigen returns the eigenvalues of the symmetric matrix that has a's lower triangle,
// largest first, and their eigenvectors, one a row. It destroys a.
func Eigen(ctx context.Context, a dense.Matrix) (values []float64, vectors dense.Matrix, err error) {
	n := a.Rows
	scale, err := normaliseLower(ctx, a)
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	band, err := reduceToBand(a, dense.New(0, n), phase(ctx, n, 0, 0.22))
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	diagonal, offDiagonal, err := chase{band: band, record: a}.run(phase(ctx, n, 0.22, 0.25))
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	values, vectors, err = tridiagonalEigen(diagonal, offDiagonal, scale, phase(ctx, n, 0.25, 0.42))
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	if err := applyChaseReflections(vectors, a, false, phase(ctx, n, 0.42, 0.72)); err != nil {
		return nil, dense.Matrix{}, err
	}
	return values, vectors, applyBandReflections(vectors, a, false, phase(ctx, n, 0.72, 1))
}

const manyTargets = 20

// Project returns the eigenvalues of the symmetric matrix a, largest first,
// and Uᵀy for its eigenvectors U, which it never forms. It destroys a and leaves y alone.
func Project(ctx context.Context, a, y dense.Matrix) (values []float64, coefficients dense.Matrix, err error) {
	n := a.Rows
	scale, err := normaliseLower(ctx, a)
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	// The chase carries a few targets along. Many go quicker through its record.
	var targets dense.Matrix
	var sweeps chase
	if y.Cols < manyTargets {
		sweeps.carried = dense.New(y.Cols, (n+width+7)&^7|8) // an odd number of cache lines a row
		targets = sweeps.carried.View(0, 0, y.Cols, n)
	} else {
		targets, sweeps.record = dense.New(y.Cols, n), a
	}
	if y.Cols > 0 {
		dense.Transpose(targets, y)
	}
	if sweeps.band, err = reduceToBand(a, targets, phase(ctx, n, 0, 0.85)); err != nil {
		return nil, dense.Matrix{}, err
	}
	diagonal, offDiagonal, err := sweeps.run(phase(ctx, n, 0.85, 0.94))
	if err == nil && y.Cols >= manyTargets {
		err = applyChaseReflections(targets, a, true, phase(ctx, n, 0.94, 0.95))
	}
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	return tridiagonalProject(diagonal, offDiagonal, scale, targets, phase(ctx, n, 0.95, 1))
}

// Doubles of scratch for each row, counted as if none were ever collected.
const (
	bandScratch   = 9*width + 1 // the band and the reduction to it
	divideScratch = 500         // the lists of all the merges
	backScratch   = 16 * width  // the two back-transforms
)

// EigenBytes returns the peak memory of Eigen on n rows, the input included.
func EigenBytes(n int) float64 {
	return job.Doubles(n, 2*n+n/16+bandScratch+mergeScratch(n, n)+divideScratch+backScratch)
}

// ProjectBytes returns the peak memory of Project on n rows and a y of so many
// columns, the inputs included.
func ProjectBytes(n, columns int) float64 {
	return job.Doubles(n, n+4*columns+bandScratch+mergeScratch(n, columns+2)+divideScratch+backScratch)
}
