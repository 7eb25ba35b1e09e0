package iterative

import (
	"context"
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
)

// A fit is done when its residual is within these shares of the targets, and of the leave-one-out residuals,
// which stand for the test error. It need never be less than the third share of the targets, which rounding forbids.
const ofTargets, ofError, leastShare = 1e-3, 3e-3, 1e-9

// ofRounding is the share of the test error that rounding may add to the targets. It is like noise, so its effect is of second order.
const ofRounding = 1e-2

// gradients is the state of conjugate gradients. Each output has its own recurrence, and all share the passes over K.
type gradients struct {
	system
	k *triangle
	p *preconditioner
	// strictness multiplies the tolerances.
	strictness float64
	// Each has a row for each output, padded with zeros to whole tiles.
	alpha, residual, direction, image dense.Matrix
	steps                             int
}

func newGradients(s system, k *triangle, start dense.Matrix) *gradients {
	vectors := func() dense.Matrix { return dense.New(s.y.Rows, bands(s.x.Rows)*side) }
	g := &gradients{system: s, k: k, strictness: 1, alpha: vectors(), residual: vectors(), direction: vectors(), image: vectors()}
	if start.Cols <= s.x.Rows {
		dense.Copy(g.alpha.View(0, 0, start.Rows, start.Cols), start)
	}
	return g
}

func rowsOf(m dense.Matrix, outputs []int) [][]float64 {
	rows := make([][]float64, len(outputs))
	for i, c := range outputs {
		rows[i] = m.Row(c)
	}
	return rows
}

func norm(v []float64) float64 { return math.Sqrt(simd.Dot(v, v)) }

// multiply sets the given rows of the image to (K + λW⁻¹) times those of m.
func (g *gradients) multiply(ctx context.Context, m dense.Matrix, outputs []int) error {
	g.steps++
	if err := g.k.multiply(ctx, rowsOf(g.image, outputs), rowsOf(m, outputs)); err != nil {
		return err
	}
	for _, c := range outputs {
		image, v := g.image.Row(c), m.Row(c)
		for i, w := range g.weights {
			image[i] += g.ridge / w * v[i]
		}
		clear(image[len(g.weights):])
	}
	return nil
}

// leftOut returns roughly the norm of the leave-one-out residuals of some coefficients.
func (g *gradients) leftOut(alpha []float64) float64 {
	sum := 0.0
	for i, variance := range g.p.variances {
		sum += variance * alpha[i] * variance * alpha[i]
	}
	return math.Sqrt(sum)
}

// tolerance returns the norm of the residual at which an output is done.
func (g *gradients) tolerance(c int) float64 {
	targets := norm(g.y.Row(c))
	return max(g.strictness*min(ofTargets*targets, ofError*g.leftOut(g.alpha.Row(c))), leastShare*targets)
}

// start sets the residual. It forgets coefficients that are worse than none.
func (g *gradients) start(ctx context.Context) error {
	if g.image.Clear(); norm(g.alpha.Data) != 0 {
		if err := g.multiply(ctx, g.alpha, dense.Sequence(g.y.Rows)); err != nil {
			return err
		}
	}
	for c := range g.y.Rows {
		residual := g.residual.Row(c)
		copy(residual, g.y.Row(c))
		if simd.Axpy(-1, g.image.Row(c), residual); !(norm(residual) < norm(g.y.Row(c))) {
			clear(g.alpha.Row(c))
			clear(residual[copy(residual, g.y.Row(c)):])
		}
	}
	g.direction.Clear()
	return nil
}

// iterate takes steps until every output is done, and reports whether it got there.
// It gives up as soon as the steps that seem to remain are more than patience.
func (g *gradients) iterate(ctx context.Context, patience int, progress func(fraction float64) error) (bool, error) {
	if err := g.start(ctx); err != nil {
		return false, err
	}
	last := make([]float64, g.y.Rows) // rᵀz of the step before
	var gaps []float64                // the least log(residual/tolerance) so far, in the worst output
	for step := 0; ; step++ {
		var outputs []int
		gap := 0.0
		for c := range g.y.Rows {
			if residual, tolerance := norm(g.residual.Row(c)), g.tolerance(c); !(residual <= tolerance) {
				outputs, gap = append(outputs, c), max(gap, math.Log(residual/tolerance))
			}
		}
		if len(outputs) == 0 {
			return true, nil
		}
		if step > 1 {
			gap = min(gap, gaps[step-1])
		}
		if gaps = append(gaps, gap); hopeless(gaps, patience) {
			return false, nil
		}
		if err := progress(1 - gap/max(gap, gaps[min(step, 1)])); err != nil {
			return false, err
		}
		g.p.apply(rowsOf(g.image, outputs), rowsOf(g.residual, outputs))
		for _, c := range outputs {
			now := simd.Dot(g.residual.Row(c), g.image.Row(c))
			if step > 0 {
				simd.Scale(now/last[c], g.direction.Row(c))
			}
			simd.Axpy(1, g.image.Row(c), g.direction.Row(c))
			last[c] = now
		}
		if err := g.multiply(ctx, g.direction, outputs); err != nil {
			return false, err
		}
		for _, c := range outputs {
			length := last[c] / simd.Dot(g.direction.Row(c), g.image.Row(c))
			if !(length > 0) || math.IsInf(length, 0) { // the matrix is not positive definite, as rounded
				return false, nil
			}
			simd.Axpy(length, g.direction.Row(c), g.alpha.Row(c))
			simd.Axpy(-length, g.image.Row(c), g.residual.Row(c))
		}
	}
}

// hopeless reports whether closing the last gap, at the rate of the later half of the steps, would take more than patience.
func hopeless(gaps []float64, patience int) bool {
	steps := len(gaps) - 1
	if steps < max(16, patience/4) {
		return false
	}
	rate := (gaps[steps/2] - gaps[steps]) / float64(steps-steps/2)
	return steps > 4*patience || !(gaps[steps] <= rate*float64(patience))
}

// coarsest foretells the least precision in which K may be kept. Rounding it adds Eα to the targets, with
// entries of about ε‖α‖, which must be small beside the test error. The preconditioner gives the size of α.
func (g *gradients) coarsest() precision {
	scale := norm(g.diagonal)
	if g.strictness < 1 || scale < 1e-20 || scale > 1e20 {
		return double
	}
	p, outputs := fixed, dense.Sequence(g.y.Rows)
	g.p.apply(rowsOf(g.image, outputs), rowsOf(g.y, outputs))
	for c := range outputs {
		alpha := g.image.Row(c)[:g.x.Rows]
		for p < double && !(p.rounding()*scale*norm(alpha) <= ofRounding*g.leftOut(alpha)) {
			p++
		}
	}
	return p
}

// confirmed checks the residual on some of the points against the kernel itself, in double precision.
// The recurrence knows only K as it is kept, and drifts from even that.
func (g *gradients) confirmed(ctx context.Context) (bool, error) {
	n := g.x.Rows
	sample := make([]int, min(n, 480))
	for i := range sample {
		sample[i] = i * n / len(sample)
	}
	fitted, err := g.kernel.Product(ctx, g.alpha.View(0, 0, g.y.Rows, n), g.x, g.x.Take(sample, nil))
	if err != nil {
		return false, err
	}
	for c := range g.y.Rows {
		drift := fitted.Row(c)
		for i, point := range sample {
			drift[i] += g.ridge/g.weights[point]*g.alpha.At(c, point) + g.residual.At(c, point) - g.y.At(c, point)
		}
		if !(norm(drift)*math.Sqrt(float64(n)/float64(len(sample))) <= max(2*ofRounding*min(g.leftOut(g.alpha.Row(c)), norm(g.y.Row(c))), g.tolerance(c))) {
			return false, nil
		}
	}
	return true, nil
}
