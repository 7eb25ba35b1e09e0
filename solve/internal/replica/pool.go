package replica

import (
	"context"

	"github.com/krr-toolkit/krr/internal/chebyshev"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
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
	parallel.Rows(vector.Rows, vector.Cols, func(mode int) { modes.Overlap[mode] = simd.WeightedSquares(weight, vector.Row(mode)) })
	return Pool{modes, coefficient, vector, y, weight}
}

// Curve returns the prediction at each setting. The variance needs only the
// overlap's diagonal; the bias is the mean predictor's error, point by point.
func (p Pool) Curve(ctx context.Context, settings []schemas.Setting) ([]Prediction, error) {
	curve, err := p.modes.Curve(ctx, settings)
	if err != nil {
		return nil, err
	}
	// The bias depends on a setting only through μ = κ/P. Where many settings share a panel of μ, its nodes stand for them.
	crowds := map[chebyshev.Panel]int{}
	for _, at := range curve {
		if panel, ok := at.panel(); ok {
			crowds[panel]++
		}
	}
	var mus []float64
	firstNode, own := map[chebyshev.Panel]int{}, map[float64]int{}
	for _, at := range curve {
		if panel, ok := at.panel(); ok && crowds[panel] > biasNodes {
			if _, known := firstNode[panel]; !known {
				firstNode[panel], mus = len(mus), append(mus, biasRule.Nodes(panel)...)
			}
		} else if _, known := own[at.mu()]; !known {
			own[at.mu()], mus = len(mus), append(mus, at.mu())
		}
	}
	biases, err := p.biases(ctx, mus)
	weights := make([]float64, biasNodes)
	for i, at := range curve {
		if k, known := own[at.mu()]; known {
			curve[i].Bias = biases[k]
			continue
		}
		panel, _ := at.panel()
		biasRule.Weigh(weights, panel, at.mu())
		curve[i].Bias = max(0, simd.Dot(weights, biases[firstNode[panel]:]))
	}
	return curve, err
}

// biasNodes on a panel give the bias to about thirteen digits.
const biasNodes = 24

var biasRule = chebyshev.NewRule(biasNodes)

func (p *Prediction) mu() float64 { return p.Kappa / p.Samples }

func (p *Prediction) panel() (chebyshev.Panel, bool) {
	return chebyshev.PanelOf(p.mu()), p.mu() > 1e-300 && p.mu() < 1e300
}

// biases returns the mean predictor's error under the test measure at each κ/P.
func (p Pool) biases(ctx context.Context, mus []float64) ([]float64, error) {
	// Points at either end that are never tested, such as all the training rows, need no prediction.
	first, last := 0, len(p.weight)
	for p.weight[first] == 0 {
		first++
	}
	for p.weight[last-1] == 0 {
		last--
	}
	p.vector, p.y = p.vector.View(0, first, p.vector.Rows, last-first), p.y.View(first, 0, last-first, p.y.Cols)
	curve, biases := make([]Prediction, len(mus)), make([]float64, len(mus))
	for i, mu := range mus {
		curve[i] = Prediction{Samples: 1, Kappa: mu}
	}
	return biases, p.eachMean(ctx, curve, dense.Matrix{}, func(i int, mean dense.Matrix) {
		biases[i] = simd.Dot(p.weight[first:last], p.squaredError(mean))
	})
}

// eachMean hands visit, from many goroutines, the mean predictor of each prediction as outputs × points:
//
//	f̄ = Σ a φ Pη/(Pη + κ)    (Eq. 10)
//
// Unless spread is empty, it first sets the prediction's row of it to v = P Σ η²φ²/(Pη + κ)².
func (p Pool) eachMean(ctx context.Context, curve []Prediction, spread dense.Matrix, visit func(i int, mean dense.Matrix)) error {
	const batchRows = 480
	modes, points, outputs := p.vector.Rows, p.vector.Cols, p.y.Cols
	batch := min(len(curve), max(1, batchRows/outputs))
	learned, means := dense.New(batch*outputs, modes), dense.New(batch*outputs, points)
	terms := dense.New(min(batch, spread.Rows), modes)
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
				if !spread.Empty() {
					terms.Set(i, mode, entryOr1(p.modes.Multiplicity, mode)*curve[start+i].spread(share))
				}
			}
		})
		var v, ofModes dense.Matrix
		if !spread.Empty() {
			v, ofModes = spread.View(start, 0, n, points), terms.View(0, 0, n, modes)
		}
		dense.MulWithSquares(means.View(0, 0, n*outputs, points), learned.View(0, 0, n*outputs, modes), v, 1, ofModes, p.vector)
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
