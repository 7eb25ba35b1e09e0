package papers

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/mercer"
)

// covariance is either diagonal, or rootᵀ·root for a root of full row rank.
type covariance struct {
	diagonal []float64
	root     dense.Matrix
}

// newCovariance returns the matrix if there is one, and otherwise the diagonal
// of variances, with every coordinate past the first kept at zero. Messages
// call the flags prefix+"Variance" and prefix+"covariance".
func newCovariance(ctx context.Context, prefix string, variance []float64, matrix dense.Matrix, dim, kept int) (covariance, error) {
	if err := schemas.CheckMatrix(matrix); err != nil {
		return covariance{}, fmt.Errorf("`%sCovariance`: %w", prefix, err)
	}
	if !matrix.Empty() {
		if variance != nil {
			return covariance{}, fmt.Errorf("give `%sVariance` or `%sCovariance`, not both", prefix, prefix)
		}
		root, err := covarianceRoot(ctx, matrix, dim, kept)
		if err != nil {
			return covariance{}, fmt.Errorf("`%sCovariance`: %w", prefix, err)
		}
		return covariance{root: root}, nil
	}
	if len(variance) == 1 {
		variance = slices.Repeat(variance, dim)
	}
	if len(variance) != dim {
		return covariance{}, fmt.Errorf("`%sVariance` has %d values; give one, or one for each of the %d dimensions", prefix, len(variance), dim)
	}
	return covariance{diagonal: slices.Concat(variance[:kept], make([]float64, dim-kept))}, checkAll(prefix+"Variance", 0, variance...)
}

func covarianceRoot(ctx context.Context, c dense.Matrix, dim, kept int) (dense.Matrix, error) {
	if c.Rows != dim || c.Cols != dim {
		return c, fmt.Errorf("the matrix is %d × %d, and %d dimensions need %d × %d", c.Rows, c.Cols, dim, dim, dim)
	}
	for i := range dim {
		for j, v := range c.Row(i) {
			if !(math.Abs(v-c.At(j, i)) <= 1e-6*math.Sqrt(math.Abs(c.At(i, i)*c.At(j, j)))) {
				return c, fmt.Errorf("row %d has %g in column %d and row %d has %g in column %d; a covariance is finite and symmetric",
					i+1, v, j+1, j+1, c.At(j, i), i+1)
			}
		}
	}
	values, vectors, err := factor.Eigen(ctx, c.View(0, 0, kept, kept).Clone())
	if err != nil {
		return c, err
	}
	if least := values[kept-1]; least < -1e-6*values[0] { // single precision, or six printed digits, can do that much
		return c, fmt.Errorf("it has the eigenvalue %.6g, and a covariance has none below 0", least)
	}
	for i, v := range values {
		values[i] = max(v, 0)
	}
	if err := mercer.ZeroRounding(values, false); err != nil {
		return c, err
	}
	root := dense.New(len(schemas.Weights(values).Support()), dim)
	for i := range root.Rows {
		simd.Axpy(math.Sqrt(values[i]), vectors.Row(i), root.Row(i))
	}
	return root, nil
}

// rank returns the number of directions that vary.
func (c covariance) rank() int { return c.root.Rows + len(schemas.Weights(c.diagonal).Support()) }

func (c covariance) equal(other covariance) bool {
	return slices.Equal(c.diagonal, other.diagonal) && slices.Equal(c.root.Data, other.root.Data)
}

// nodes returns equally weighted points whose second moments are the
// covariance, which is all that a linear model can tell of a measure.
func (c covariance) nodes() dense.Matrix {
	nodes := c.root.Clone()
	if c.diagonal != nil {
		nodes = dense.New(c.rank(), len(c.diagonal))
		for i, j := range schemas.Weights(c.diagonal).Support() {
			nodes.Set(i, j, math.Sqrt(c.diagonal[j]))
		}
	}
	simd.Scale(math.Sqrt(float64(nodes.Rows)), nodes.Data)
	return nodes
}
