package replica

import (
	"context"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// Pool is modes with their values at the test points. It allows any test
// measure, under which the modes need not stay orthogonal.
type Pool struct {
	modes       Modes
	coefficient dense.Matrix // a: modes × outputs
	vector      dense.Matrix // φ: modes × points
	y           dense.Matrix // points × outputs
	weight      []float64    // q
}

// NewPool takes modes, their coefficients and vectors (a row
// for each mode), and the points' targets and test weights, which sum to 1.
func NewPool(modes Modes, coefficient, vector, y dense.Matrix, weight []float64) Pool {
	modes.Overlap = make([]float64, vector.Rows)
	parallel.Rows(vector.Rows, vector.Cols, func(mode int) {
		sum := 0.0
		for i, phi := range vector.Row(mode) {
			sum += weight[i] * phi * phi
		}
		modes.Overlap[mode] = sum
	})
	return Pool{modes, coefficient, vector, y, weight}
}

// Curve returns the prediction at each setting. The variance needs only the
// overlap's diagonal; the bias is the mean predictor's error, point by point.
func (p Pool) Curve(ctx context.Context, settings []Setting) ([]Prediction, error) {
	curve, err := p.modes.Curve(ctx, settings)
	if err != nil {
		return nil, err
	}
	// Points at either end that are never tested, such as all the training rows, need no prediction.
	first, last := 0, len(p.weight)
	for p.weight[first] == 0 {
		first++
	}
	for p.weight[last-1] == 0 {
		last--
	}
	p.vector, p.y = p.vector.View(0, first, p.vector.Rows, last-first), p.y.View(first, 0, last-first, p.y.Cols)
	return curve, p.eachMean(ctx, curve, func(i int, mean dense.Matrix) {
		curve[i].Bias = simd.Dot(p.weight[first:last], p.squaredError(mean))
	})
}

// eachMean hands visit, from many goroutines, the mean predictor of each prediction as outputs × points:
//
//	f̄ = Σ a φ Pη/(Pη + κ)    (Eq. 10)
func (p Pool) eachMean(ctx context.Context, curve []Prediction, visit func(i int, mean dense.Matrix)) error {
	const batchRows = 480
	modes, points, outputs := p.vector.Rows, p.vector.Cols, p.y.Cols
	batch := min(len(curve), max(1, batchRows/outputs))
	learned, means := dense.New(batch*outputs, modes), dense.New(batch*outputs, points)
	for start := 0; start < len(curve); start += batch {
		if err := job.Progress(ctx, "mean predictor", float64(start)/float64(len(curve))); err != nil {
			return err
		}
		n := min(batch, len(curve)-start)
		parallel.For(n, func(i int) {
			for mode, eta := range p.modes.Eigenvalue {
				share, _ := curve[start+i].split(eta)
				for c, a := range p.coefficient.Row(mode) {
					learned.Set(i*outputs+c, mode, share*a)
				}
			}
		})
		dense.Mul(means.View(0, 0, n*outputs, points), 1, learned.View(0, 0, n*outputs, modes), p.vector, 0)
		parallel.For(n, func(i int) { visit(start+i, means.View(i*outputs, 0, outputs, points)) })
	}
	return nil
}

// squaredError returns Σ (y − f̄)² over the outputs, at each point.
func (p Pool) squaredError(mean dense.Matrix) []float64 {
	errors := make([]float64, mean.Cols)
	for c := range mean.Rows {
		for i, f := range mean.Row(c) {
			r := p.y.At(i, c) - f
			errors[i] += r * r
		}
	}
	return errors
}
