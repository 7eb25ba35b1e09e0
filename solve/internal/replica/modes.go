// Package replica predicts the error of kernel ridge regression from the
// kernel's spectrum: Proposition 1 of Canatar, Bordelon and Pehlevan,
// "Out-of-Distribution Generalization in Kernel Regression" (2021).
package replica

import (
	"context"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/schemas"
)

// Modes is a kernel's spectrum under the training measure, with the target's part in it.
type Modes struct {
	// Eigenvalue holds η ≥ 0. Those at the level of rounding must be exactly zero.
	Eigenvalue []float64
	// Power holds Σa², over the outputs and the multiplicity.
	Power []float64
	// Multiplicity counts the modes that each entry stands for. Nil means one each.
	Multiplicity []float64
	// Overlap holds the mean of φ² under the test measure. Nil means testing like training.
	Overlap []float64
	// TailTrace is the sum of the eigenvalues left out. It acts as a ridge.
	TailTrace float64
	// UntrainedError is the test error in directions that training never sees.
	UntrainedError float64
	// Outputs counts the outputs that label noise is added to. Zero stands for one.
	Outputs int
}

// Prediction is the theory's answer at one setting.
type Prediction struct {
	Samples    float64 // P
	Kappa      float64 // κ, the effective ridge
	Gamma      float64 // γ = P Σ η²/(Pη + κ)²
	GammaPrime float64 // γ′, the same sum weighted by the overlap
	Bias       float64 // the mean predictor's squared error under the test measure
	Variance   float64 // the predictor's variance there
	Matched    float64 // the error when testing like training

	slack     float64 // 1 − γ, without cancellation
	amplified float64 // (ε² + matched bias)/(1 − γ)
}

// Error returns the generalisation error under the test measure.
func (p Prediction) Error() float64 { return p.Bias + p.Variance }

// split returns how much of a mode the mean predictor learns, Pη/(Pη + κ), and how much it leaves, κ/(Pη + κ).
func (p *Prediction) split(eta float64) (learned, left float64) {
	if eta == 0 {
		return 0, 1
	}
	shrink := 1 / (p.Samples*eta + p.Kappa)
	return p.Samples * eta * shrink, p.Kappa * shrink
}

// spread returns a mode's term in γ.
func (p *Prediction) spread(learned float64) float64 { return learned * learned / p.Samples }

// variance returns the variance that goes with terms of γ′. None goes with none, even at the peak where γ = 1.
func (p *Prediction) variance(spread float64) float64 {
	if spread == 0 {
		return 0
	}
	return spread * p.amplified
}

// Predict returns the error at one setting, for modes that stay orthogonal under the test measure:
//
//	eg = Σ O κ²a²/(Pη + κ)² + γ′/(1 − γ) · (ε² + Σ κ²a²/(Pη + κ)²)
//
// At ridge 0 with as many samples as the rank, γ = 1 and the variance is +Inf,
// unless there is no noise and the kernel can learn the whole target.
func (m Modes) Predict(at schemas.Setting) Prediction { return m.ranked().predict(at) }

// Curve returns the prediction at each setting.
func (m Modes) Curve(ctx context.Context, settings []schemas.Setting) ([]Prediction, error) {
	curve, ranked := make([]Prediction, len(settings)), m.ranked()
	return curve, parallel.TryRows(ctx, len(settings), len(m.Eigenvalue), func(i int) { curve[i] = ranked.predict(settings[i]) })
}

// Trace returns Σ η, the mean of K(x, x) under the training measure.
func (m Modes) Trace() float64 {
	trace := m.TailTrace
	for i, eta := range m.Eigenvalue {
		trace += entryOr1(m.Multiplicity, i) * eta
	}
	return trace
}

// Rank returns the number of modes that the kernel can learn.
func (m Modes) Rank() float64 {
	rank := 0.0
	for i, eta := range m.Eigenvalue {
		if eta > 0 {
			rank += entryOr1(m.Multiplicity, i)
		}
	}
	return rank
}

func entryOr1(values []float64, i int) float64 {
	if values == nil {
		return 1
	}
	return values[i]
}
