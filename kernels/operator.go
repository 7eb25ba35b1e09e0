package kernels

import (
	"context"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// Operator is a kernel's matrix K on some points, whether or not it is stored. [Dense] and [Kernel.On] make one.
// Lists of points hold their numbers, from 0, and nil stands for all of them in order.
type Operator interface {
	// Len returns the number of points.
	Len() int
	// Diagonal returns K(x, x) at every point.
	Diagonal(ctx context.Context) ([]float64, error)
	// Square returns K[rows, rows], as a matrix of the caller's own.
	Square(ctx context.Context, rows []int) (schemas.Matrix, error)
	// Block returns K[rows, cols], as a matrix of the caller's own.
	Block(ctx context.Context, rows, cols []int) (schemas.Matrix, error)
	// Product returns weights · K[rows, :], without holding that block. With a row of weights for each output, that is a fit's predictions.
	Product(ctx context.Context, weights schemas.Matrix, rows []int) (schemas.Matrix, error)
	// Take returns the operator on some of the points.
	Take(rows []int) Operator
}

// Dense returns the operator of a square matrix, which it shares.
func Dense(k schemas.Matrix) Operator { return stored{k} }

type stored struct{ k dense.Matrix }

func (s stored) Len() int { return s.k.Rows }

func (s stored) Diagonal(context.Context) ([]float64, error) {
	diagonal := make([]float64, s.k.Rows)
	for i := range diagonal {
		diagonal[i] = s.k.At(i, i)
	}
	return diagonal, nil
}

func (s stored) Square(ctx context.Context, rows []int) (schemas.Matrix, error) {
	return s.Block(ctx, rows, rows)
}

func (s stored) Block(ctx context.Context, rows, cols []int) (schemas.Matrix, error) {
	return s.k.Take(rows, cols), ctx.Err()
}

func (s stored) Product(ctx context.Context, weights schemas.Matrix, rows []int) (schemas.Matrix, error) {
	product := dense.New(weights.Rows, s.k.Cols)
	if rows == nil {
		dense.Mul(product, 1, weights, s.k, 0)
	} else {
		dense.MulTaken(product, weights, s.k, rows, 0)
	}
	return product, ctx.Err()
}

func (s stored) Take(rows []int) Operator { return stored{s.k.Take(rows, rows)} }

// On returns the kernel's operator on the rows of x, which it shares. Entries are evaluated as they are asked for.
func (k Kernel) On(x schemas.Matrix) Operator { return evaluated{k, x} }

type evaluated struct {
	kernel Kernel
	x      dense.Matrix
}

func (e evaluated) Len() int { return e.x.Rows }

func (e evaluated) features(rows []int) dense.Matrix {
	if rows == nil {
		return e.x
	}
	return e.x.Take(rows, nil)
}

func (e evaluated) Diagonal(ctx context.Context) ([]float64, error) {
	const batch = 32
	diagonal := make([]float64, e.x.Rows)
	for first := 0; first < e.x.Rows; first += batch {
		k, err := e.kernel.Matrix(ctx, e.x.View(first, 0, min(batch, e.x.Rows-first), e.x.Cols))
		if err != nil {
			return nil, err
		}
		for i := range k.Rows {
			diagonal[first+i] = k.At(i, i)
		}
	}
	return diagonal, nil
}

func (e evaluated) Square(ctx context.Context, rows []int) (schemas.Matrix, error) {
	return e.kernel.Matrix(ctx, e.features(rows))
}

func (e evaluated) Block(ctx context.Context, rows, cols []int) (schemas.Matrix, error) {
	return e.kernel.Between(ctx, e.features(rows), e.features(cols))
}

func (e evaluated) Product(ctx context.Context, weights schemas.Matrix, rows []int) (schemas.Matrix, error) {
	const batch = 1024
	trained, product := e.features(rows), dense.New(weights.Rows, e.x.Rows)
	for first := 0; first < e.x.Rows; first += batch {
		count := min(batch, e.x.Rows-first)
		k, err := e.kernel.Between(ctx, trained, e.x.View(first, 0, count, e.x.Cols))
		if err != nil {
			return dense.Matrix{}, err
		}
		dense.Mul(product.View(0, first, product.Rows, count), 1, weights, k, 0)
	}
	return product, nil
}

func (e evaluated) Take(rows []int) Operator { return evaluated{e.kernel, e.features(rows)} }
