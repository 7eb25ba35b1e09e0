package factor

import (
	"context"

	"github.com/krr-toolkit/krr/internal/dense"
)

// TridiagonalEigen is Eigen for a tridiagonal matrix. It leaves its arguments alone.
func TridiagonalEigen(ctx context.Context, diagonal, offDiagonal []float64) (values []float64, vectors dense.Matrix, err error) {
	return tridiagonalEigen(diagonal, offDiagonal, 1, phase(ctx, "eigendecomposition", len(diagonal)))
}

// TridiagonalProject is Project for a tridiagonal matrix. It leaves its arguments alone.
func TridiagonalProject(ctx context.Context, diagonal, offDiagonal []float64, y dense.Matrix) (values []float64, coefficients dense.Matrix, err error) {
	if y.Cols == 0 {
		y.Rows = len(diagonal)
	}
	return tridiagonalProject(diagonal, offDiagonal, 1, y.Transposed(), phase(ctx, "eigendecomposition", len(diagonal)))
}
