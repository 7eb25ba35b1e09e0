package kernels

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// linear is x·x′/D.
type linear struct{}

func (linear) record(*schemas.Step) string { return "" }

func (linear) fill(ctx context.Context, p pairs) error {
	return p.products(ctx, func(run []float64, _, _ int) { simd.Scale(1/float64(p.a.Cols), run) })
}

// cosine is x·x′/‖x‖‖x′‖, and 0 beside a row of zeros.
type cosine struct{}

func (cosine) record(*schemas.Step) string { return "" }

func (cosine) fill(ctx context.Context, p pairs) error {
	overA, overB := inverseLengths(p.a), inverseLengths(p.b)
	return p.products(ctx, func(run []float64, i, j int) { simd.Multiply(overA[i], overB[j:][:len(run)], run) })
}

// tanimoto is x·x′/(x·x + x′·x′ − x·x′), and 1 between two rows of zeros.
// On bits it is the share of those set in either row that are set in both.
type tanimoto struct{}

func (tanimoto) record(*schemas.Step) string { return ", on features that are not standardised" }

func (tanimoto) fill(ctx context.Context, p pairs) error {
	return p.products(ctx, func(run []float64, i, j int) {
		own := p.a.squares[i]
		for k, other := range p.b.squares[j:][:len(run)] {
			if union := own + other - run[k]; union > 0 {
				run[k] /= union
			} else {
				run[k] = 1
			}
		}
	})
}

// polynomial is (γ x·x′ + c)ⁿ.
type polynomial struct {
	gamma, coef0 float64
	degree       int
}

func (f polynomial) record(step *schemas.Step) string {
	step.Set("degree", f.degree)
	step.Set("gamma", f.gamma)
	step.Set("coef0", f.coef0)
	return fmt.Sprintf(" of degree %d, gamma %.6g, coef0 %g", f.degree, f.gamma, f.coef0)
}

func (f polynomial) fill(ctx context.Context, p pairs) error {
	for _, side := range []points{p.a, p.b} { // no value passes the largest on the diagonal
		for i, square := range side.squares {
			if overflows(math.Pow(f.gamma*square+f.coef0, float64(f.degree))) {
				return fmt.Errorf("row %d: the poly kernel overflows; lower `Degree` or `Gamma`, or rescale the features", side.first+i+1)
			}
		}
	}
	return p.products(ctx, func(run []float64, _, _ int) {
		space := scratches.Get().(*scratch)
		defer scratches.Put(space)
		base := space[0][:len(run)]
		simd.Affine(base, f.gamma, run, f.coef0)
		copy(run, base)
		for bit := bits.Len(uint(f.degree)) - 2; bit >= 0; bit-- {
			simd.Multiply(1, run, run)
			if f.degree>>bit&1 == 1 {
				simd.Multiply(1, base, run)
			}
		}
	})
}

// DefaultModes is the number of frequencies in the Fourier kernel unless Options.Modes is set.
const DefaultModes = 10

// fourier is Σ cos nπ(x−x′) for n = 1…modes: the product of the points' cosines and sines.
type fourier struct{ modes int }

func (f fourier) record(step *schemas.Step) string {
	step.Set("modes", f.modes)
	return fmt.Sprintf(" of %d modes", f.modes)
}

func (f fourier) fill(ctx context.Context, p pairs) error {
	if p.a.Cols != 1 {
		return fmt.Errorf("the fourier kernel takes one feature, and the points have %d; pick one with \"krr ingest `Features`\"", p.a.Cols)
	}
	if !p.serial {
		if err := job.Admit(ctx, job.Need{
			Task:   fmt.Sprintf("the fourier kernel of %d modes", f.modes),
			Bytes:  job.Doubles(p.a.Rows, p.b.Rows) + 2*job.Doubles(p.a.Rows+p.b.Rows, f.modes),
			Remedy: "try fewer `Modes`",
		}); err != nil {
			return err
		}
	}
	waves := p
	waves.a, waves.b, _ = both(p.symmetric, p.a, p.b, f.waves)
	waves.symmetric = p.symmetric && f.modes > 16 // fewer are quicker to multiply again than to mirror
	return waves.products(ctx, func([]float64, int, int) {})
}

func (f fourier) waves(x points) (points, error) {
	return points{Matrix: Waves(x.Clone().Data, f.modes)}, nil
}

// Waves returns the features whose product is the Fourier kernel: for each x, a row of sin nπx and cos nπx for n = 1…modes.
func Waves(x []float64, modes int) schemas.Matrix {
	waves := dense.New(len(x), 2*modes)
	parallel.Rows(len(x), 16*waves.Cols, func(i int) {
		row, phase := waves.Row(i), math.Pi*math.Remainder(x[i], 2)
		for n := range modes {
			row[2*n], row[2*n+1] = math.Sincos(float64(n+1) * phase)
		}
	})
	return waves
}
