package factor

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
)

// ErrNotFinite reports NaN or Inf in a matrix.
var ErrNotFinite = errors.New("the matrix holds NaN or Inf")

// Eigen returns the eigenvalues of the symmetric matrix a, largest first, and
// their eigenvectors, one a row. It destroys a.
func Eigen(ctx context.Context, a dense.Matrix) (values []float64, vectors dense.Matrix, err error) {
	n := a.Rows
	if n == 0 {
		return nil, dense.Matrix{}, nil
	}
	var e mat.EigenSym
	if !e.Factorize(mat.NewSymDense(n, a.Clone().Data), true) {
		return nil, dense.Matrix{}, ErrNotFinite
	}
	var u mat.Dense
	e.VectorsTo(&u)
	values, vectors = e.Values(nil), dense.New(n, n)
	slices.Reverse(values)
	for i := range n {
		mat.Col(vectors.Row(i), n-1-i, &u)
	}
	return values, vectors, ctx.Err()
}

// Project returns the eigenvalues of the symmetric matrix a, largest first,
// and Uᵀy for its eigenvectors U, which it never forms. It destroys a and leaves y alone.
func Project(ctx context.Context, a, y dense.Matrix) (values []float64, coefficients dense.Matrix, err error) {
	values, vectors, err := Eigen(ctx, a)
	if err != nil {
		return nil, dense.Matrix{}, err
	}
	coefficients = dense.New(a.Rows, y.Cols)
	if y.Cols > 0 {
		dense.Mul(coefficients, 1, vectors, y, 0)
	}
	return values, coefficients, nil
}

// TridiagonalEigen is Eigen for a tridiagonal matrix. It leaves its arguments alone.
func TridiagonalEigen(ctx context.Context, diagonal, offDiagonal []float64) (values []float64, vectors dense.Matrix, err error) {
	return Eigen(ctx, expand(diagonal, offDiagonal))
}

// TridiagonalProject is Project for a tridiagonal matrix. It leaves its arguments alone.
func TridiagonalProject(ctx context.Context, diagonal, offDiagonal []float64, y dense.Matrix) (values []float64, coefficients dense.Matrix, err error) {
	return Project(ctx, expand(diagonal, offDiagonal), y)
}

func expand(diagonal, offDiagonal []float64) dense.Matrix {
	a := dense.New(len(diagonal), len(diagonal))
	for i, d := range diagonal {
		a.Set(i, i, d)
		if i > 0 {
			a.Set(i, i-1, offDiagonal[i-1])
			a.Set(i-1, i, offDiagonal[i-1])
		}
	}
	return a
}

// EigenBytes returns the peak memory of Eigen on n rows, the input included.
func EigenBytes(n int) float64 { return 8 * float64(n) * (2.3*float64(n) + 1000) }

// ProjectBytes returns the peak memory of Project on n rows and a y of so many
// columns, the inputs included.
func ProjectBytes(n, columns int) float64 { return 8 * float64(n) * float64(n+4*columns+1000) }

// ShiftedSolver solves (a + λI)x = y for many λ at the cost of one reduction of a.
type ShiftedSolver struct{ a dense.Matrix }

// NewShiftedSolver reduces the symmetric matrix a, which it overwrites and keeps.
func NewShiftedSolver(ctx context.Context, a dense.Matrix) (*ShiftedSolver, error) {
	return &ShiftedSolver{a}, ctx.Err()
}

// Solve returns the solutions side by side: with C columns in y, that for
// shifts[s] is in columns sC to (s+1)C of x. Where a + λI is not positive
// definite, definite[s] is false and the solution is zero.
func (s *ShiftedSolver) Solve(ctx context.Context, shifts []float64, y dense.Matrix) (x dense.Matrix, definite []bool, err error) {
	x, definite = dense.New(y.Rows, len(shifts)*y.Cols), make([]bool, len(shifts))
	for k, shift := range shifts {
		l := s.a.Clone()
		for i := range l.Rows {
			l.Row(i)[i] += shift
		}
		if definite[k] = Cholesky(ctx, l) == nil; definite[k] {
			part := x.View(0, k*y.Cols, y.Rows, y.Cols)
			dense.Copy(part, y)
			CholeskySolve(l, part)
		}
	}
	return x, definite, ctx.Err()
}
