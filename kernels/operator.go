package kernels

import (
	"cmp"
	"context"
	"fmt"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// Operator is a kernel's matrix K on some points, whether or not it is stored. [Dense] and [Kernel.On] make one.
// Lists of points hold their numbers, from 0, and nil stands for all of them in order.
// A mistake in making an operator is reported when it is used.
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
func Dense(k schemas.Matrix) Operator {
	if err := schemas.CheckMatrix(k); err != nil {
		return checked{err: fmt.Errorf("the kernel's matrix: %w", err)}
	}
	if k.Rows != k.Cols {
		return checked{err: fmt.Errorf("the kernel's matrix has %d rows and %d columns, so it is not square", k.Rows, k.Cols)}
	}
	return checked{inner: stored{k}}
}

// On returns the kernel's operator on the rows of x, which it shares. Entries are evaluated as they are asked for.
func (k Kernel) On(x schemas.Matrix) Operator { return checked{evaluated{k, x}, checkFeatures(x)} }

// checked keeps a caller's mistakes from an operator.
type checked struct {
	inner Operator
	err   error
}

func (c checked) Len() int {
	if c.err != nil {
		return 0
	}
	return c.inner.Len()
}

func (c checked) check(rows []int) error {
	for _, row := range rows {
		if c.err == nil && (row < 0 || row >= c.Len()) {
			return fmt.Errorf("there is no point %d among the %d, which count from 0", row, c.Len())
		}
	}
	return c.err
}

func (c checked) Diagonal(ctx context.Context) ([]float64, error) {
	if c.err != nil {
		return nil, c.err
	}
	return c.inner.Diagonal(job.OrBackground(ctx))
}

func (c checked) Square(ctx context.Context, rows []int) (schemas.Matrix, error) {
	if err := c.check(rows); err != nil {
		return dense.Matrix{}, err
	}
	return c.inner.Square(job.OrBackground(ctx), rows)
}

func (c checked) Block(ctx context.Context, rows, cols []int) (schemas.Matrix, error) {
	if err := cmp.Or(c.check(rows), c.check(cols)); err != nil {
		return dense.Matrix{}, err
	}
	return c.inner.Block(job.OrBackground(ctx), rows, cols)
}

func (c checked) Product(ctx context.Context, weights schemas.Matrix, rows []int) (schemas.Matrix, error) {
	count := len(rows)
	if rows == nil {
		count = c.Len()
	}
	if err := cmp.Or(c.check(rows), checkWeights(weights, count)); err != nil {
		return dense.Matrix{}, err
	}
	if weights.Empty() {
		return dense.New(weights.Rows, c.Len()), nil
	}
	return c.inner.Product(job.OrBackground(ctx), weights, rows)
}

func checkWeights(weights dense.Matrix, points int) error {
	if err := schemas.CheckMatrix(weights); err != nil {
		return fmt.Errorf("the matrix of weights: %w", err)
	}
	if weights.Cols != points {
		return fmt.Errorf("each row of weights has %d numbers, for %d points", weights.Cols, points)
	}
	return nil
}

func (c checked) Take(rows []int) Operator {
	if err := c.check(rows); err != nil || rows == nil {
		return checked{c.inner, err}
	}
	return checked{inner: c.inner.Take(rows)}
}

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
	const batch = 8
	all, err := newPoints(e.x)
	if err != nil {
		return nil, err
	}
	diagonal := make([]float64, e.x.Rows)
	if _, ok := e.kernel.form.(radial); ok {
		simd.Affine(diagonal, 0, diagonal, 1)
		return diagonal, ctx.Err()
	}
	return diagonal, parallel.Try(ctx, (e.x.Rows+batch-1)/batch, func(b int) error {
		part := all.part(b*batch, min(batch, e.x.Rows-b*batch))
		k := dense.New(part.Rows, part.Rows)
		err := e.kernel.fill(ctx, pairs{a: part, b: part, out: k, serial: true})
		for i := range k.Rows {
			diagonal[part.first+i] = k.At(i, i)
		}
		return err
	})
}

func (e evaluated) Square(ctx context.Context, rows []int) (schemas.Matrix, error) {
	return e.kernel.Matrix(ctx, e.features(rows))
}

func (e evaluated) Block(ctx context.Context, rows, cols []int) (schemas.Matrix, error) {
	return e.kernel.Between(ctx, e.features(rows), e.features(cols))
}

func (e evaluated) Product(ctx context.Context, weights schemas.Matrix, rows []int) (schemas.Matrix, error) {
	return e.kernel.Product(ctx, weights, e.features(rows), e.x)
}

func (e evaluated) Take(rows []int) Operator { return evaluated{e.kernel, e.features(rows)} }
