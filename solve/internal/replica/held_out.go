package replica

import (
	"context"

	"github.com/krr-toolkit/krr/schemas"
)

// HeldOut is the modes of M equally weighted points, tested on other points. Its curve needs no
// eigenvector, since the mean predictor is the fit to all M points at the ridge μ = κM/P.
type HeldOut struct {
	Modes
	// Tested returns the test means of that fit's squared residual and of ‖(K + μI)⁻¹k‖², at each μ.
	Tested func(ctx context.Context, mus []float64) (residuals, spreads []float64, err error)
}

// Curve returns the prediction at each setting.
func (h HeldOut) Curve(ctx context.Context, settings []schemas.Setting) ([]Prediction, error) {
	curve, err := h.Modes.Curve(ctx, settings)
	if err != nil {
		return nil, err
	}
	rows, mus := float64(len(h.Eigenvalue)), make([]float64, len(curve))
	for i := range curve {
		mus[i] = rows * curve[i].mu()
	}
	residuals, spreads, err := h.Tested(ctx, mus)
	for i := range curve {
		p := &curve[i]
		p.Bias, p.GammaPrime = residuals[i], spreads[i]*rows/p.Samples
		p.Variance = p.variance(p.GammaPrime)
	}
	return curve, err
}
