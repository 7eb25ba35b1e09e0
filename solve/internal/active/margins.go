package active

import (
	"context"
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
)

// margins gives those of a fit. Most rows of a large pool are far from the shortlist, and single precision shows that.
type margins struct {
	Problem
	alpha dense.Matrix
	// miss is the most by which a rough margin has differed from the exact one.
	miss float64
}

// safety is the multiple of that by which a rough margin must clear the bar.
const safety = 16

// below returns a margin for each row of x, which is exact if it is under the bar.
func (m *margins) below(ctx context.Context, bar float64, x dense.Matrix) ([]float64, error) {
	found, err := m.by(ctx, m.Kernel.RoughProduct, x)
	if err != nil {
		return nil, err
	}
	near := []int{}
	for i, margin := range found {
		if !(margin > bar+safety*m.miss) {
			near = append(near, i)
		}
	}
	exact, err := m.by(ctx, m.Kernel.Product, x.Take(near, nil))
	for k, margin := range exact {
		m.miss, found[near[k]] = max(m.miss, math.Abs(margin-found[near[k]])), margin
	}
	return found, err
}

type product func(ctx context.Context, weights, a, b dense.Matrix) (dense.Matrix, error)

func (m *margins) by(ctx context.Context, product product, x dense.Matrix) ([]float64, error) {
	outputs, err := product(ctx, m.alpha, m.X, x)
	if err != nil {
		return nil, err
	}
	outputs, found := outputs.Transposed(), make([]float64, x.Rows)
	for i := range found {
		found[i] = m.Margin(outputs.Row(i))
	}
	return found, nil
}
