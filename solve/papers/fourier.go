package papers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

// Fourier is centred inputs on a line, and a target of period 2 (Canatar et al. 2021, SI.5):
//
//	y = exp cos(πx − θ) + exp cos(πx + θ), less its mean over a period
type Fourier struct {
	Inputs Inputs
	// Width is a Gaussian's standard deviation, or the a of a rectangle [−a, a]. The default is 1.
	Width float64
	// TestInputs and TestWidth each default to training's.
	TestInputs Inputs
	TestWidth  float64
	Theta      *float64 // default π/4
}

// besselI0 is I₀(1), the mean of exp cos t.
const besselI0 = 1.2660658777520084

// Validate returns the first thing wrong with the parameters.
func (f Fourier) Validate() error {
	_, err := f.settled()
	return err
}

func (f Fourier) settled() (Fourier, error) {
	f.Inputs, f.Width = cmp.Or(f.Inputs, Gaussian), cmp.Or(f.Width, 1)
	f.TestInputs, f.TestWidth = cmp.Or(f.TestInputs, f.Inputs), cmp.Or(f.TestWidth, f.Width)
	f.Theta = cmp.Or(f.Theta, new(math.Pi/4))
	return f, cmp.Or(f.Inputs.check("Inputs"), f.TestInputs.check("TestInputs"), checkPositive("Width", f.Width),
		checkPositive("TestWidth", f.TestWidth), checkAll("Theta", -math.MaxFloat64, *f.Theta))
}

func (f Fourier) shifted() bool { return f.Inputs != f.TestInputs || f.Width != f.TestWidth }

func (f Fourier) target(x float64) float64 {
	return math.Exp(math.Cos(math.Pi*x-*f.Theta)) + math.Exp(math.Cos(math.Pi*x+*f.Theta)) - 2*besselI0
}

func (f Fourier) record() schemas.Step {
	step := schemas.Step{Command: "synth fourier"}
	step.Set("inputs", f.Inputs)
	step.Set("width", f.Width)
	step.Set("test-inputs", f.TestInputs)
	step.Set("test-width", f.TestWidth)
	step.Set("theta", *f.Theta)
	step.Sayf("%s inputs of width %g in training, %s of width %g in testing", f.Inputs, f.Width, f.TestInputs, f.TestWidth)
	return step
}

// Draw returns points for the Fourier kernel, or any other. The targets hold no noise.
func (f Fourier) Draw(ctx context.Context, sample Sample) (schemas.Dataset, error) {
	ctx = job.OrBackground(ctx)
	f, err := f.settled()
	if err != nil {
		return schemas.Dataset{}, err
	}
	data, err := source{1, f.sampler(f.Inputs, f.Width), f.sampler(f.TestInputs, f.TestWidth), f.shifted(), f.record()}.draw(ctx, sample)
	data.Carried = []schemas.Column{schemas.Floats("input", data.X.Data)}
	return data, err
}

func (f Fourier) sampler(inputs Inputs, width float64) sampler {
	return func(rng *rand.Rand, x dense.Matrix, y []float64) {
		for i := range y {
			x.Set(i, 0, width*inputs.draw(rng))
			y[i] = f.target(x.At(i, 0))
		}
	}
}

// Grid returns that many points for each measure, by default 1,000, with
// quadrature weights: a pool that stands for the model under any kernel.
func (f Fourier) Grid(_ context.Context, nodes int) (schemas.Dataset, error) {
	const least, most = 16, 1_000_000
	f, err := f.settled()
	if nodes = cmp.Or(nodes, 1000); nodes < least || nodes > most {
		err = fmt.Errorf("`Rows` is %d; a grid takes from %d to %d", nodes, least, most)
	}
	if err != nil {
		return schemas.Dataset{}, err
	}
	data := f.pool(func(inputs Inputs, width float64) (x, weight []float64) { return lineRule(inputs, width, nodes) })
	step := f.record()
	step.Set("grid", true)
	step.Set("rows", nodes)
	step.Sayf("weighted grid of %s", phrase.Count(data.Len(), "row"))
	data.History = schemas.History{step}
	return data, overflowed(data.Validate())
}

// Spectrum returns the exact spectrum of the Fourier kernel with that many modes, by default kernels.DefaultModes.
// Its points lie within one period, and carry their place as "input".
func (f Fourier) Spectrum(ctx context.Context, modes int) (schemas.Spectrum, error) {
	ctx = job.OrBackground(ctx)
	const most, targetModes = 200, 16 // the target's later modes are below rounding
	f, err := f.settled()
	if modes = cmp.Or(modes, kernels.DefaultModes); modes < 1 || modes > most {
		err = fmt.Errorf("`Modes` is %d, and `Exact` takes from 1 to %d; for more, pass `Grid` to \"krr gram\" and \"krr eigen\"", modes, most)
	}
	if err != nil {
		return schemas.Spectrum{}, err
	}
	pool := f.pool(func(inputs Inputs, width float64) (x, weight []float64) {
		return periodRule(inputs, width, 2*max(modes, targetModes))
	})
	if err := overflowed(pool.Validate()); err != nil {
		return schemas.Spectrum{}, err
	}
	s, err := poolSpectrum(ctx, pool.Points, kernels.Waves(pool.X.Data, modes), bySingularValues)
	if err != nil {
		return s, err
	}
	step := f.record()
	step.Set("modes", modes)
	return exact(s, step)
}

// pool returns the rule's points for the training measure, and then any for the test measure.
func (f Fourier) pool(rule func(inputs Inputs, width float64) (x, weight []float64)) schemas.Dataset {
	x, trainWeight := rule(f.Inputs, f.Width)
	var testWeight []float64
	if f.shifted() {
		tested, weight := rule(f.TestInputs, f.TestWidth)
		x = append(x, tested...)
		trainWeight, testWeight = apart(trainWeight, weight)
	}
	data := schemas.NewDataset(dense.Wrap(len(x), 1, x), dense.New(len(x), 1))
	for i, v := range x {
		data.Y.Data[i] = f.target(v)
	}
	data.TrainWeight, data.TestWeight, data.Carried = trainWeight, testWeight, []schemas.Column{schemas.Floats("input", x)}
	return data
}

// gaussianReach is how many standard deviations hold all of a Gaussian, to rounding.
const gaussianReach = 9

// lineRule returns the trapezoid rule for a Gaussian and Gauss–Legendre for a rectangle.
func lineRule(inputs Inputs, width float64, nodes int) (x, weight []float64) {
	if inputs == Rectangular {
		return legendre(-width, width, 1, nodes)
	}
	x, weight = floats.Span(make([]float64, nodes), -gaussianReach*width, gaussianReach*width), make([]float64, nodes)
	for i, v := range x {
		weight[i] = math.Exp(-v / width * v / width / 2)
	}
	return x, weight
}

// periodRule is exact for cos nπx and sin nπx up to n = top. It folds a wide measure onto [−1, 1].
func periodRule(inputs Inputs, width float64, top int) (x, weight []float64) {
	nodes := 2*top + 65
	if inputs == Gaussian && gaussianReach*width <= 1 || inputs == Rectangular && width <= 1 {
		return lineRule(inputs, width, nodes)
	}
	if inputs == Rectangular { // whole periods, and the rest around 0 or around ±1
		folds, rest := math.Modf(width)
		x, weight = legendre(-1, 1, folds, nodes)
		if rest == 0 {
			return x, weight
		}
		centre := math.Mod(folds, 2)
		restX, restWeight := legendre(centre-rest, centre+rest, rest, nodes)
		for _, v := range restX {
			x = append(x, math.Remainder(v, 2))
		}
		return x, append(weight, restWeight...)
	}
	x, weight = make([]float64, nodes), make([]float64, nodes)
	width = min(width, 3) // any wider, and the folded density is as flat
	for i := range x {
		x[i] = float64(2*i+1)/float64(nodes) - 1
		for period := -15.0; period <= 15; period++ {
			z := (x[i] + 2*period) / width
			weight[i] += math.Exp(-z * z / 2)
		}
	}
	return x, weight
}

// legendre returns Gauss–Legendre points of [from, to] in order, whose weights sum to mass.
func legendre(from, to, mass float64, nodes int) (x, weight []float64) {
	x, weight = make([]float64, nodes), make([]float64, nodes)
	quad.Legendre{}.FixedLocations(x, weight, from, to)
	floats.Scale(mass/(to-from), weight)
	if x[0] > x[nodes-1] {
		slices.Reverse(x) // the weights are symmetric
	}
	return x, weight
}
