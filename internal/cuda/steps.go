package cuda

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
)

// Mul sets c = ab, where c may share its memory with a or b. No side of a matrix is 0, here or in the other steps.
func (g *GPU) Mul(ctx context.Context, c dense.Matrix, a, b dense.Operand) error {
	left, opLeft := stored(a)
	right, opRight := stored(b)
	depth := left.Rows * left.Cols / c.Rows
	same := &left.Data[0] == &right.Data[0] && left.Rows == right.Rows && left.Cols == right.Cols && left.Stride == right.Stride
	bytes := job.Doubles(c.Rows, c.Cols+depth)
	if !same {
		bytes += job.Doubles(depth, c.Cols)
	}
	return g.run(ctx, "a product of "+phrase.Count(c.Rows, "row"), bytes, func(s *step) {
		product, x := s.newMatrix(c.Rows, c.Cols), s.put(left)
		y, one, zero := x, 1.0, 0.0
		if !same {
			y = s.put(right)
		}
		if s.ok() { // cᵀ = bᵀaᵀ
			s.err = check(&gemm, gemm(g.blas, opRight, opLeft, int64(c.Cols), int64(c.Rows), int64(depth),
				&one, y.at, int64(y.cols), x.at, int64(x.cols), &zero, product.at, int64(c.Cols)))
		}
		s.download(product, func(i int, row []float64) { copy(c.Row(i), row) })
	})
}

func stored(o dense.Operand) (m dense.Matrix, op int32) {
	m, isTranspose := dense.Stored(o)
	if isTranspose {
		return m, transposed
	}
	return m, plain
}

// Cholesky overwrites the lower triangle of a with the L of a = LLᵀ, and leaves the rest alone.
// It returns the number of pivots before the first that is not positive. Unless that is all, L is of no use.
func (g *GPU) Cholesky(ctx context.Context, a dense.Matrix) (positive int, err error) {
	n, failed := int64(a.Rows), 0
	err = g.run(ctx, "the Cholesky factorisation of "+phrase.Count(a.Rows, "row"), job.Doubles(a.Rows, a.Rows), func(s *step) {
		m := s.newMatrix(a.Rows, a.Rows)
		failed = s.solve(m, a, func(w *workspace) error {
			return check(&potrfSize, potrfSize(g.solver, g.params, upper, n, double, m.at, n, double, &w.bytes, &w.hostBytes))
		}, func(w *workspace) error {
			return check(&potrf, potrf(g.solver, g.params, upper, n, double, m.at, n, double, w.at, w.bytes, w.host, w.hostBytes, w.info))
		})
		if failed == 0 {
			s.getLower(a, m)
		}
	})
	if failed > 0 {
		return failed - 1, err
	}
	for positive < a.Rows && a.At(positive, positive) > 0 { // the library may let NaN through
		positive++
	}
	return positive, err
}

// InvertLower overwrites l with the inverse of its lower triangle, and zeros above the diagonal.
func (g *GPU) InvertLower(ctx context.Context, l dense.Matrix) error {
	n := int64(l.Rows)
	return g.run(ctx, "the triangular inverse of "+phrase.Count(l.Rows, "row"), job.Doubles(l.Rows, l.Rows), func(s *step) {
		m := s.newMatrix(l.Rows, l.Rows)
		if s.solve(m, l, func(w *workspace) error {
			return check(&trtriSize, trtriSize(g.solver, upper, nonUnit, n, double, m.at, n, &w.bytes, &w.hostBytes))
		}, func(w *workspace) error {
			return check(&trtri, trtri(g.solver, upper, nonUnit, n, double, m.at, n, w.at, w.bytes, w.host, w.hostBytes, w.info))
		}) > 0 {
			s.fail(errors.New("the matrix is singular"))
		}
		s.download(m, func(i int, row []float64) { clear(l.Row(i)[copy(l.Row(i), row[:i+1]):]) })
	})
}

// Eigen returns the eigenvalues of the symmetric matrix that has a's lower triangle, largest first.
// It writes their eigenvectors to the rows of vectors, which may be a itself, or empty if none are wanted.
func (g *GPU) Eigen(ctx context.Context, a, vectors dense.Matrix) ([]float64, error) {
	const matrices = 5 // the workspace is four, with or without vectors
	n, mode, values := int64(a.Rows), int32(withVectors), make([]float64, a.Rows)
	if vectors.Empty() {
		mode = noVectors
	}
	err := g.run(ctx, "the eigendecomposition of "+phrase.Count(a.Rows, "row"), matrices*job.Doubles(a.Rows, a.Rows), func(s *step) {
		m, rising := s.newMatrix(a.Rows, a.Rows), s.newMatrix(1, a.Rows)
		if s.solve(m, a, func(w *workspace) error {
			return check(&syevdSize, syevdSize(g.solver, g.params, mode, upper, n, double, m.at, n, double, rising.at, double, &w.bytes, &w.hostBytes))
		}, func(w *workspace) error {
			return check(&syevd, syevd(g.solver, g.params, mode, upper, n, double, m.at, n, double, rising.at, double, w.at, w.bytes, w.host, w.hostBytes, w.info))
		}) > 0 {
			s.fail(errors.New("cuSOLVER did not converge"))
		}
		s.download(rising, func(_ int, row []float64) { copy(values, row) })
		if mode == withVectors {
			s.download(m, func(i int, row []float64) { copy(vectors.Row(a.Rows-1-i), row) })
		}
	})
	slices.Reverse(values)
	return values, err
}

// workspace is what a routine of cuSOLVER needs beside its matrix.
type workspace struct {
	at, info         address
	host             *byte
	bytes, hostBytes uintptr
}

// solve runs a routine of cuSOLVER on m, set to a's lower triangle, in the workspace that size asks for.
// It returns the routine's info, which is positive if the matrix defeated it.
func (s *step) solve(m matrix, a dense.Matrix, size, routine func(*workspace) error) int {
	var w workspace
	if s.ok() {
		s.err = size(&w)
	}
	w.at, w.info = s.allocate(w.bytes), s.allocate(4)
	if s.putLower(m, a); !s.ok() {
		return 0
	}
	w.host = &make([]byte, w.hostBytes+1)[0]
	var info int32
	if s.err = routine(&w); s.err == nil {
		s.err = check(&copyOut, copyOut(unsafe.Pointer(&info), w.info, 4, toHost))
	}
	runtime.KeepAlive(w.host) // the routine may run on until that copy returns
	if info < 0 {
		s.fail(fmt.Errorf("cuSOLVER refuses argument %d", -info))
	}
	return int(info)
}
