package papers

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/mercer"
)

const epsilon = 0x1p-52

// exact marks a spectrum as a model's, and records the step.
func exact(s schemas.Spectrum, step schemas.Step) (schemas.Spectrum, error) {
	step.Set("exact", true)
	step.Sayf("exact spectrum in %s", phrase.Count(s.Len(), "row"))
	s.Exact, s.History = true, schemas.History{step}
	return s, overflowed(s.Validate())
}

// decomposition returns the eigenvalues of wwᵀ, largest first and zero where
// rounding made them, and its eigenvectors, one a row.
type decomposition func(ctx context.Context, w dense.Matrix) ([]float64, dense.Matrix, error)

// poolSpectrum returns the modes of the kernel FFᵀ, for features F at points
// whose weights integrate the model exactly. The training points come first.
// Unlike Overlap, such a pool can hold modes that the test measure mixes.
func poolSpectrum(ctx context.Context, points schemas.Points, features dense.Matrix, decompose decomposition) (schemas.Spectrum, error) {
	p := points.TrainMeasure()
	n := len(p.Support())
	weighted, target := features.View(0, 0, n, features.Cols).Clone(), dense.New(n, 1)
	for i := range n {
		simd.Scale(math.Sqrt(p[i]), weighted.Row(i))
		target.Data[i] = math.Sqrt(p[i]) * points.Y.At(i, 0)
	}
	eta, u, err := decompose(ctx, weighted)
	if err != nil {
		return schemas.Spectrum{}, err
	}
	s := schemas.Spectrum{Eigenvalue: eta, Power: make([]float64, n), Coefficient: dense.New(n, 1),
		Vector: dense.New(n, points.Len()), Points: &points, Shifted: points.Shifted()}
	loadings := dense.New(n, features.Cols)
	dense.Mul(s.Coefficient, 1, u, target, 0)
	dense.Mul(loadings, 1, u, weighted, 0)
	dense.Mul(s.Vector, 1, loadings, features.T(), 0) // ηφ
	for mode, a := range s.Coefficient.Data {
		s.Power[mode] = a * a
		phi := s.Vector.Row(mode)
		if eta[mode] > 0 {
			simd.Scale(1/eta[mode], phi[n:])
		} else {
			clear(phi[n:])
		}
		for i, v := range u.Row(mode) {
			phi[i] = v / math.Sqrt(p[i])
		}
	}
	return s, nil
}

// byEigenvalues is the quick decomposition.
func byEigenvalues(ctx context.Context, w dense.Matrix) ([]float64, dense.Matrix, error) {
	k := dense.New(w.Rows, w.Rows)
	dense.Mul(k, 1, w, w.T(), 0)
	eta, u, err := factor.Eigen(ctx, k)
	if err != nil {
		return nil, u, err
	}
	return eta, u, mercer.ZeroRounding(eta, false)
}

// bySingularValues resolves eigenvalues over twice as many decades.
func bySingularValues(_ context.Context, w dense.Matrix) ([]float64, dense.Matrix, error) {
	var svd mat.SVD
	var in, u mat.Dense
	in.SetRawMatrix(blas64.General(w))
	if !svd.Factorize(&in, mat.SVDFullU) {
		return nil, dense.Matrix{}, errors.New("the singular value decomposition did not converge")
	}
	svd.UTo(&u)
	eta := make([]float64, w.Rows)
	copy(eta, svd.Values(nil))
	err := mercer.ZeroRounding(eta, false)
	for i, v := range eta {
		eta[i] = v * v
	}
	return eta, dense.Matrix(u.RawMatrix()).Transposed(), err
}
