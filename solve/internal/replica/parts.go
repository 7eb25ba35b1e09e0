package replica

import (
	"context"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// Pointwise is a prediction at every point. The test measure's mean of Bias + Variance is its error.
type Pointwise struct {
	Bias, Variance []float64
	Mean           dense.Matrix // the mean predictor: points × outputs
}

// ByPoint returns the prediction at each setting point by point, whatever the points' test weights.
func (p Pool) ByPoint(ctx context.Context, settings []schemas.Setting) ([]Pointwise, error) {
	curve, err := p.modes.Curve(ctx, settings)
	if err != nil {
		return nil, err
	}
	spread := dense.New(len(curve), p.vector.Cols)
	points := make([]Pointwise, len(curve))
	return points, p.eachMean(ctx, curve, spread, func(i int, mean dense.Matrix) {
		points[i] = Pointwise{Bias: p.squaredError(mean), Variance: spread.Row(i), Mean: dense.New(mean.Cols, mean.Rows)}
		dense.Transpose(points[i].Mean, mean)
		for j, v := range points[i].Variance {
			points[i].Variance[j] = curve[i].variance(v)
		}
	})
}

// Part is a share of the error.
type Part struct{ Bias, Variance float64 }

// ByMode returns, for each setting, each mode's part of the error and last the part that no mode holds.
func (m Modes) ByMode(ctx context.Context, settings []schemas.Setting) ([][]Part, error) {
	parts, ranked := make([][]Part, len(settings)), m.ranked()
	return parts, parallel.TryRows(ctx, len(settings), len(m.Eigenvalue), func(i int) { parts[i] = m.parts(ranked.predict(settings[i])) })
}

func (m Modes) parts(p Prediction) []Part {
	parts := make([]Part, len(m.Eigenvalue), len(m.Eigenvalue)+1)
	for i, eta := range m.Eigenvalue {
		learned, left := p.split(eta)
		count, overlap := entryOr1(m.Multiplicity, i), entryOr1(m.Overlap, i)
		parts[i] = Part{overlap * left * left * m.Power[i], p.variance(count * overlap * p.spread(learned))}
	}
	return append(parts, Part{Bias: m.UntrainedError})
}

// ByMode is [Modes.ByMode] under any test measure. A shift adds cross terms to
// the bias, and each mode takes its row of them, which may be negative:
//
//	κ/(Pη + κ) · a · Σ q φ (y − f̄)
func (p Pool) ByMode(ctx context.Context, settings []schemas.Setting) ([][]Part, error) {
	curve, err := p.modes.Curve(ctx, settings)
	if err != nil {
		return nil, err
	}
	parts := make([][]Part, len(curve))
	return parts, p.eachMean(ctx, curve, dense.Matrix{}, func(i int, residual dense.Matrix) {
		rest := simd.Dot(p.weight, p.squaredError(residual))
		for c := range residual.Rows {
			for j, f := range residual.Row(c) {
				residual.Set(c, j, p.weight[j]*(p.y.At(j, c)-f))
			}
		}
		projected := dense.New(p.vector.Rows, residual.Rows)
		dense.Mul(projected, 1, p.vector, residual.T(), 0)
		parts[i] = p.modes.parts(curve[i])
		for mode, eta := range p.modes.Eigenvalue {
			_, left := curve[i].split(eta)
			parts[i][mode].Bias = left * simd.Dot(p.coefficient.Row(mode), projected.Row(mode))
			rest -= parts[i][mode].Bias
		}
		parts[i][p.vector.Rows].Bias = rest
	})
}
