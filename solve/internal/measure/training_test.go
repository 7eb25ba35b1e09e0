package measure

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/schemas"
)

type problem struct {
	g                     schemas.Gram
	samples, ridge, noise float64
	logits                []float64
}

// at evaluates the problem a distance along a direction from its logits. It
// evaluates twice, since the second search for the scale starts all but at the root.
func (p problem) at(t *testing.T, distance float64, direction []float64) (eg float64, gradient []float64) {
	t.Helper()
	o := NewTraining(p.g, p.samples, p.ridge, p.noise)
	weights := softmax(floats.AddScaledTo(make([]float64, len(p.logits)), p.logits, distance, direction))
	for range 2 {
		var err error
		if eg, gradient, err = o.Evaluate(t.Context(), weights); err != nil {
			t.Fatal(err)
		}
	}
	return eg, gradient
}

func randomProblem(rng *rand.Rand, kind string, decades, ridge float64) problem {
	m := 60 + rng.IntN(20)
	x := normal(rng, m, 4)
	k := map[string]kernel{"identity": identity, "laplace": laplace, "repeats": laplace, "rank 4": floats.Dot}[kind]
	if kind == "repeats" {
		dense.Copy(x.View(m/2, 0, m/2, 4), x.View(0, 0, m/2, 4))
	}
	p := problem{g: gramOf(k, x, normal(rng, m, 1+rng.IntN(3))),
		samples: 1.7 + float64(rng.IntN(6)), ridge: ridge, noise: 0.3 * float64(rng.IntN(2))}
	if rng.IntN(2) == 0 {
		shift(rng, &p.g)
	}
	n := len(p.g.TrainMeasure().Support())
	for _, rank := range rng.Perm(n) {
		p.logits = append(p.logits, -math.Ln10*decades*float64(rank)/float64(n-1))
	}
	if kind == "rank 4" && ridge == 0 && decades > 1 {
		p.samples = min(p.samples, 3.5) // Past the rank, the fourth mode would be lost in rounding.
	}
	return p
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	for stream, kind := range []string{"identity", "laplace", "repeats", "rank 4"} {
		for _, decades := range []float64{0, 1, 30} {
			for _, ridge := range []float64{0, 1e-3, 1} {
				t.Run(fmt.Sprintf("%s, %g decades, ridge %g", kind, decades, ridge), func(t *testing.T) {
					rng := rand.New(rand.NewPCG(uint64(decades+1000*ridge), uint64(stream)))
					for range 4 {
						checkGradient(t, rng, randomProblem(rng, kind, decades, ridge), kind == "rank 4" && ridge == 0)
					}
				})
			}
		}
	}
}

func checkGradient(t *testing.T, rng *rand.Rand, p problem, singular bool) {
	t.Helper()
	h, tolerance := 1e-3, 1e-5
	if singular && p.samples > 4 { // The scale is at its cap, where the value has six digits.
		h, tolerance = 3e-2, 1e-3
	}
	direction := normal(rng, 1, len(p.logits)).Data
	eg, gradient := p.at(t, 0, direction)
	difference := func(h float64) float64 {
		up, _ := p.at(t, h, direction)
		down, _ := p.at(t, -h, direction)
		return (up - down) / (2 * h)
	}
	want := (4*difference(h) - difference(2*h)) / 3
	near(t, "the slope", floats.Dot(gradient, direction), want, tolerance*(floats.Norm(gradient, 2)+1e-2*eg))
	near(t, "the slope along a constant", floats.Sum(gradient), 0, 1e-12*eg)
}

// With K = I and ridge 0, κ = 1 − P/M and γ = P/M, so eg = (1 − P/M)·mean y².
func TestIdentityKernelInClosedForm(t *testing.T) {
	const m = 50
	rng := rand.New(rand.NewPCG(1, 1))
	g := gramOf(identity, normal(rng, m, 2), normal(rng, m, 2))
	for _, samples := range []float64{1, 20, 49, 51, 500} {
		eg, _ := problem{g: g, samples: samples, logits: make([]float64, m)}.at(t, 0, make([]float64, m))
		near(t, fmt.Sprint("eg at ", samples), eg, max(0, 1-samples/m)*floats.Dot(g.Y.Data, g.Y.Data)/m, 1e-9)
	}
}

// Past the rank R the fit is least squares, whose residual e acts as noise: eg = e·P/(P − R).
func TestPastTheRankInClosedForm(t *testing.T) {
	const m, rank = 90, 5
	rng := rand.New(rand.NewPCG(2, 1))
	g := gramOf(floats.Dot, normal(rng, m, rank), normal(rng, m, 1))
	floor := refit(t, g, newPool(g).rows, 1e-6)
	for _, ridge := range []float64{0, 1e-12, 1e-8, 1e-6} {
		for _, samples := range []float64{6, 100} {
			eg, _ := problem{g: g, samples: samples, ridge: ridge, logits: make([]float64, m)}.at(t, 0, make([]float64, m))
			near(t, fmt.Sprint("eg at ridge ", ridge), eg, floor*samples/(samples-rank), 2e-5*eg)
		}
	}
}

func TestRoundingIsRefusedWithARidgeThatWorks(t *testing.T) {
	const m = 60
	rng := rand.New(rand.NewPCG(3, 1))
	rbf := func(a, b []float64) float64 { return math.Exp(-(a[0] - b[0]) * (a[0] - b[0])) }
	for name, c := range map[string]problem{
		"at the rank":   {g: gramOf(floats.Dot, normal(rng, m, 5), normal(rng, m, 1)), samples: 5},
		"smooth kernel": {g: gramOf(rbf, normal(rng, m, 1), normal(rng, m, 1)), samples: 40},
	} {
		c.logits = make([]float64, m)
		_, _, err := NewTraining(c.g, c.samples, 0, 0).Evaluate(t.Context(), softmax(c.logits))
		refusal, ok := errors.AsType[*RoundingError](err)
		if !ok {
			t.Fatalf("%s: got %v, want a RoundingError", name, err)
		}
		c.ridge = refusal.Ridge
		if eg, _ := c.at(t, 0, c.logits); !(eg > 0 && c.ridge <= 1e-8) {
			t.Errorf("%s: eg is %g at the ridge %g that was advised", name, eg, c.ridge)
		}
	}
}

func TestOneInverseServesAStep(t *testing.T) {
	const m = 300
	rng := rand.New(rand.NewPCG(4, 1))
	g := gramOf(laplace, normal(rng, m, 20), normal(rng, m, 1))
	o, adam := NewTraining(g, 15, 1e-3, 0), NewAdam(g.TrainMeasure(), 0.15, 1)
	for step := range 20 {
		weights := adam.Weights()
		predicted := o.predictScale(weights) * (1 + o.lag)
		_, gradient, err := o.Evaluate(t.Context(), weights)
		if err != nil || step > 0 && o.t != predicted {
			t.Fatalf("step %d: predicted the scale %g and ended at %g (%v)", step, predicted, o.t, err)
		}
		adam.Step(gradient)
	}
}

func TestSameOnAnyThreads(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 1))
	g := gramOf(laplace, normal(rng, 400, 4), normal(rng, 400, 2))
	shift(rng, &g)
	densetest.SameOnAnyThreads(t, "the gradient and the gains", func() dense.Matrix {
		p := newPool(g)
		_, gradient, _ := NewTraining(g, 20, 1e-3, 0).Evaluate(t.Context(), softmax(make([]float64, p.k.Rows)))
		s := newPosterior(p, 1e-3, 150)
		for j := range 150 {
			s.add(j)
		}
		s.dropOldest()
		return dense.FromRows([][]float64{gradient, s.gains()})
	})
}

func TestCancelling(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 1))
	g := gramOf(laplace, normal(rng, 40, 4), normal(rng, 40, 1))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, optimising := NewTraining(g, 5, 0, 0).Evaluate(ctx, g.TrainMeasure())
	_, selecting := Select(ctx, g, 5, 0, nil)
	if !errors.Is(optimising, context.Canceled) || !errors.Is(selecting, context.Canceled) {
		t.Errorf("got %v and %v", optimising, selecting)
	}
}

// Adam's first update moves every logit by the rate, against its gradient.
func TestFirstStepOnATestMeasure(t *testing.T) {
	for _, unit := range []float64{1, 1e-20} {
		q := []float64{0.5, 0.25, 0.25}
		eg, gradient, _ := Testing{unit, 2 * unit, 6 * unit}.Evaluate(t.Context(), slices.Clone(q))
		near(t, "eg", eg/unit, 2.5, 1e-15)
		adam := NewAdam(q, math.Ln2, unit)
		adam.Step(gradient)
		for i, want := range []float64{8.0 / 13, 4.0 / 13, 1.0 / 13} {
			near(t, "a weight", adam.Weights()[i], want, 1e-7)
		}
	}
}
