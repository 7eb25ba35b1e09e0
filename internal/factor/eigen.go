package factor

import (
	"context"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/device"
	"github.com/krr-toolkit/krr/internal/job"
)

// Eigen returns the eigenvalues of the symmetric matrix that has a's lower triangle,
// largest first, and their eigenvectors, one a row. It destroys a.
func Eigen(ctx context.Context, a dense.Matrix) (values []float64, vectors dense.Matrix, err error) {
	if gpu := device.For(ctx, a.Rows); gpu != nil {
		return eigenOn(ctx, gpu, a, dense.New(a.Rows, a.Rows))
	}
	whole := phase(ctx, "eigendecomposition", a.Rows)
	r, err := reduce(ctx, a, dense.Matrix{}, whole.part(0, 0.22))
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	return r.eigen(whole.part(0.22, 1))
}

// Project returns the eigenvalues of the symmetric matrix a, largest first,
// and Uᵀy for its eigenvectors U, which it never forms. It destroys a and leaves y alone.
func Project(ctx context.Context, a, y dense.Matrix) (values []float64, coefficients dense.Matrix, err error) {
	if gpu := device.For(ctx, a.Rows); gpu != nil {
		return projectOn(ctx, gpu, a, y)
	}
	whole := phase(ctx, "eigendecomposition", a.Rows)
	r, err := reduce(ctx, a, y, whole.part(0, 0.85))
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	return r.project(r.band, whole.part(0.85, 1))
}

// Reduction is a symmetric matrix A as QBQᵀ, with B a band, and some targets y. It costs about four
// Cholesky factorisations, and gives the spectrum, or (A + μI)⁻¹y for many shifts μ.
type Reduction struct {
	reflections dense.Matrix // Q, above the diagonal
	band        band         // B/scale
	scale       float64
	targets     dense.Matrix // yᵀQ
}

// Reduce reduces the symmetric matrix that has a's lower triangle. It overwrites a and keeps it, and leaves y alone.
func Reduce(ctx context.Context, a, y dense.Matrix) (*Reduction, error) {
	return reduce(ctx, a, y, phase(ctx, "reduction to a band", a.Rows))
}

func reduce(ctx context.Context, a, y dense.Matrix, report reporter) (r *Reduction, err error) {
	r = &Reduction{reflections: a, targets: dense.New(y.Cols, a.Rows)}
	if r.scale, err = normaliseLower(ctx, a); err != nil {
		return nil, err
	}
	if y.Cols > 0 {
		dense.Transpose(r.targets, y)
	}
	r.band, err = reduceToBand(a, r.targets, report)
	return r, err
}

// Eigen is [Eigen] of the reduced matrix. It uses the reduction up.
func (r *Reduction) Eigen(ctx context.Context) (values []float64, vectors dense.Matrix, err error) {
	return r.eigen(phase(ctx, "eigenvectors", r.band.n))
}

// Project is [Project] of the reduced matrix and its targets.
func (r *Reduction) Project(ctx context.Context) (values []float64, coefficients dense.Matrix, err error) {
	return r.project(r.band.clone(), phase(ctx, "eigenvalues", r.band.n))
}

func (r *Reduction) eigen(report reporter) (values []float64, vectors dense.Matrix, err error) {
	diagonal, offDiagonal, err := chase{band: r.band, record: r.reflections}.run(report.part(0, 0.04))
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	values, vectors, err = tridiagonalEigen(diagonal, offDiagonal, r.scale, report.part(0.04, 0.25))
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	if err := applyChaseReflections(vectors, r.reflections, false, report.part(0.25, 0.64)); err != nil {
		return nil, dense.Matrix{}, err
	}
	return values, vectors, applyBandReflections(vectors, r.reflections, false, report.part(0.64, 1))
}

const manyTargets = 20

// project destroys b, which is the band or a copy of it.
func (r *Reduction) project(b band, report reporter) (values []float64, coefficients dense.Matrix, err error) {
	n, count := b.n, r.targets.Rows
	// The chase carries a few targets along. Many go quicker through its record.
	var targets dense.Matrix
	sweeps := chase{band: b}
	if count < manyTargets {
		sweeps.carried = dense.New(count, (n+width+7)&^7|8) // an odd number of cache lines a row
		targets = sweeps.carried.View(0, 0, count, n)
	} else {
		targets, sweeps.record = dense.New(count, n), r.reflections
	}
	dense.Copy(targets, r.targets)
	diagonal, offDiagonal, err := sweeps.run(report.part(0, 0.6))
	if err == nil && count >= manyTargets {
		err = applyChaseReflections(targets, r.reflections, true, report.part(0.6, 0.7))
	}
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	return tridiagonalProject(diagonal, offDiagonal, r.scale, targets, report.part(0.7, 1))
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
	return job.Doubles(n, n+5*columns+bandScratch+mergeScratch(n, columns+2)+divideScratch+backScratch)
}
