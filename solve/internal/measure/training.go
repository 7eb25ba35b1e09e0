package measure

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/device"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// Training is the predicted error (Canatar et al. 2021, Proposition 1) as a
// function of the training measure. It uses no eigenvectors, whose derivatives
// are undefined at repeated eigenvalues. A call costs one inverse and one
// symmetric product, and a few more inverses when the measure has jumped.
type Training struct {
	smoother
	noise float64 // summed over the outputs
	power float64 // the error of predicting zero
}

// NewTraining returns the objective over the support of g's training measure,
// under g's test measure. K is positive semidefinite, and not zero on that support.
func NewTraining(g schemas.Gram, samples, ridge, noise float64) *Training {
	p := newPool(g)
	n, m := p.k.Rows, p.k.Cols
	o := &Training{noise: noise * float64(p.y.Cols), smoother: smoother{
		pool: p, samples: samples, ridge: ridge, maxTrace: maxTrace,
		b: dense.New(n, m), squared: dense.New(n, m),
		root: slices.Repeat([]float64{1}, m),
		own:  make([]float64, n), rest: make([]float64, n), slopes: make([]float64, n),
	}}
	if g.Single {
		o.maxTrace = maxTraceSingle
	}
	o.power = Power(g.Points, noise)
	return o
}

// Power returns the mean square of the noisy targets under the test measure: the scale of any error.
func Power(p schemas.Points, noise float64) float64 {
	sum := noise * float64(p.Y.Cols)
	for i, q := range p.TestMeasure() {
		sum += q * simd.Dot(p.Y.Row(i), p.Y.Row(i))
	}
	return sum
}

// Evaluate returns the error under the training measure p, and its gradient in
// the logits of p. With residuals r of the mean predictor, and q the test measure,
//
//	eg = q·r² + UN/Δ,   U = Σᵢⱼ Bᵢⱼ² qⱼ/wⱼ,   N = w·(r² + ε²),   Δ = P − tr B².
//
// Its error is a *RoundingError, the device's or the context's.
func (o *Training) Evaluate(ctx context.Context, p []float64) (float64, []float64, error) {
	if err := o.solve(ctx, p); err != nil {
		return 0, nil, err
	}
	residual := o.residual()
	if err := o.square(ctx); err != nil {
		return 0, nil, err
	}
	delta := o.slope + o.miss
	eg, gradient := o.differentiate(residual, delta)
	drift := floats.Sum(gradient) // ∂eg/∂ log t
	if o.capped {
		// Past the rank, t is all but infinite. The cap stands for it if the error no longer depends on t.
		if !(delta > 0.5 && math.Abs(drift) <= 1e-4*eg+1e-8*o.power) {
			return 0, nil, o.roundingError()
		}
		floats.AddScaled(gradient, -drift, p)
		return eg, gradient, nil
	}
	if !(o.slope > 1e3*o.rounding) {
		return 0, nil, o.roundingError()
	}
	// The scale follows the logits, so as to keep its equation.
	floats.AddScaled(gradient, -drift/o.slope, o.slopes)
	return eg + drift*o.miss/o.slope, gradient, nil
}

// residual returns √w∘r = z − Bᵀz, for z = √w∘y.
func (o *Training) residual() dense.Matrix {
	z := scaleRows(o.root, o.y)
	out := z.Clone()
	for i, rest := range o.rest {
		simd.Scale(rest, out.Row(i))
	}
	dense.Mul(out, -1, o.b.T(), z.View(0, 0, o.b.Rows, z.Cols), 1)
	return out
}

// square gives B its diagonal and forms B².
func (o *Training) square(ctx context.Context) error {
	n, m := o.b.Rows, o.b.Cols
	for i, own := range o.own {
		o.b.Set(i, i, own)
	}
	b, squared := o.b.View(0, 0, n, n), o.squared.View(0, 0, n, n)
	if err := device.MulSymmetric(ctx, squared, b, b.T()); err != nil || m == n {
		return err
	}
	return device.Mul(ctx, o.squared.View(0, n, n, m-n), b, o.b.View(0, n, n, m-n))
}

// differentiate returns eg and its gradient in log w, as if the scale were free.
// With ρ the scaled residual, and c = q/w, plus U/Δ at trainable points, entry i is
//
//	−2ρᵢ·(B(c∘ρ))ᵢ + (U/Δ)(ρᵢ² + wᵢε²) + (N/Δ)[Σⱼ Bᵢⱼ(B − 2B²)ᵢⱼcⱼ + (U/Δ)(B²)ᵢᵢ].
func (o *Training) differentiate(residual dense.Matrix, delta float64) (float64, []float64) {
	n, m := o.b.Rows, o.b.Cols
	c, noisy := make([]float64, m), make([]float64, m)
	bias := 0.0
	for j, root := range o.root {
		square := simd.Dot(residual.Row(j), residual.Row(j))
		c[j], noisy[j] = o.test[j]/(root*root), square+root*root*o.noise
		bias += c[j] * square
	}
	spreads := make([]float64, n)
	parallel.Rows(n, m, func(i int) {
		sum := 0.0
		for j, b := range o.b.Row(i) {
			sum += b * b * c[j]
		}
		spreads[i] = sum
	})
	spread, unfitted := floats.Sum(spreads)/delta, floats.Sum(noisy[:n])/delta // U/Δ and N/Δ

	floats.AddConst(spread, c[:n])
	pull := dense.New(n, residual.Cols)
	dense.Mul(pull, 1, o.b, scaleRows(c, residual), 0)
	gradient := make([]float64, n)
	parallel.Rows(n, m, func(i int) {
		squared := o.squared.Row(i)
		sum := spread * squared[i]
		for j, b := range o.b.Row(i) {
			sum += b * (b - 2*squared[j]) * c[j]
		}
		gradient[i] = -2*simd.Dot(residual.Row(i), pull.Row(i)) + spread*noisy[i] + unfitted*sum
	})
	return bias + spread*unfitted*delta, gradient
}
