package solve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
)

// succeeded returns a result, and fails the test by panicking if it came with an error.
func succeeded[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// wavyPool returns points in four dimensions with smooth, noisy targets. The last quarter repeat the first.
func wavyPool(t *testing.T, kernel string, points, outputs int) schemas.Gram {
	rng := rand.New(rand.NewPCG(uint64(points), uint64(outputs)))
	x := densetest.Fill(dense.New(points, 4), func(int, int) float64 { return rng.NormFloat64() })
	dense.Copy(x.View(points-points/4, 0, points/4, 4), x.View(0, 0, points/4, 4))
	y := densetest.Fill(dense.New(points, outputs), func(i, c int) float64 { return math.Sin(2*x.At(i, c)) + 0.2*rng.NormFloat64() })
	return succeeded(kernels.Gram(t.Context(), schemas.NewDataset(x, y), kernels.Options{Kernel: kernel}))
}

// withTestOnlyRows keeps every third point from training, and leaves every fifth untested.
func withTestOnlyRows(gram schemas.Gram) schemas.Gram {
	for i := range gram.Len() {
		gram.TrainWeight = append(gram.TrainWeight, float64(i%3))
		gram.TestWeight = append(gram.TestWeight, float64(i%5))
	}
	return gram
}

// underResult puts an optimised measure on the points.
func underResult(gram schemas.Gram, o OptimizeOptions, result OptimizeResult) schemas.Gram {
	apply := gram.TrainedOn
	if o.Test {
		apply = gram.TestedOn
	}
	gram.Points = succeeded(apply(result.Measure))
	return gram
}

// drawnError returns the error of real fits on independent draws that no search has seen.
func drawnError(t *testing.T, gram schemas.Gram, o OptimizeOptions, trials int) fits.Summary {
	task := fits.NewTask(gram.Points)
	task.Noise = o.Noise
	design := fits.Design{Samples: []int{o.Samples}, Ridges: []float64{*o.Ridge}, Trials: trials, Seed: 12345}
	return succeeded(fits.Kernel{K: gram.K}.Simulate(t.Context(), task, design))[0]
}

// The curve comes from eigenvectors, which the training objective never sees.
func TestCurveFromAnOptimisedMeasureGivesItsError(t *testing.T) {
	for _, c := range []struct {
		kernel       string
		samples      int
		ridge, noise float64
		tolerance    float64
	}{
		{"laplace", 1, 1e-3, 0, 1e-9}, {"laplace", 12, 0, 0.1, 1e-9}, {"rbf", 20, 1e-6, 0, 1e-9}, {"ntk", 500, 0.1, 0.3, 1e-9},
		{"linear", 3, 0, 0, 1e-9}, {"linear", 30, 0, 0.1, 1e-4}, {"linear", 30, 1e-8, 0, 1e-4}, {"laplace", 100, 0, 0.1, 1e-4},
	} {
		for variant := range 4 {
			t.Run(fmt.Sprint(c, variant), func(t *testing.T) {
				gram := wavyPool(t, c.kernel, 60, 3)
				if variant >= 2 {
					gram = withTestOnlyRows(gram)
				}
				o := OptimizeOptions{Samples: c.samples, Ridge: &c.ridge, Noise: c.noise, Test: variant%2 == 1, Steps: new(6), Trials: new(0)}
				before := gram.K.Clone()
				result := succeeded(Optimize(t.Context(), gram, o))
				densetest.Near(t, "the input", gram.K, before, 0)
				spectrum := succeeded(Eigen(t.Context(), underResult(gram, o, result), EigenOptions{}))
				curve := succeeded(Curve(t.Context(), spectrum, CurveOptions{Samples: []int{c.samples}, Ridges: []float64{c.ridge}, Noise: c.noise}))
				trace, want := result.Trace.Rows, curve.Rows[0].Eg
				if len(trace) != 7 || !(math.Abs(trace[6].Eg-want) <= c.tolerance*want && trace[6].Eg < trace[0].Eg) {
					t.Errorf("the curve gives %.12g, and the trace is %v", want, trace)
				}
				moved := map[bool][]float64{false: gram.TrainMeasure(), true: gram.TestMeasure()}[o.Test]
				if !slices.Equal(schemas.Weights(result.Weight).Support(), schemas.Weights(moved).Support()) || math.Abs(floats.Sum(result.Weight)-1) > 1e-12 {
					t.Errorf("the weights %v are no measure on the support of %v", result.Weight, moved)
				}
			})
		}
	}
}

func TestDefaultMeasureIsNeverWorseInRealFits(t *testing.T) {
	for _, kernel := range []string{"laplace", "rbf", "linear"} {
		for _, o := range []OptimizeOptions{
			{Samples: 2}, {Samples: 12, Noise: 0.2}, {Samples: 60}, {Samples: 12, Rate: 3},
			{Samples: 12, Maximize: true}, {Samples: 12, Test: true}, {Samples: 12, Test: true, Maximize: true},
		} {
			gram := wavyPool(t, kernel, 60, 1)
			o.Ridge, o.Trials = new(1e-3), new(50)
			result := succeeded(Optimize(t.Context(), gram, o))
			before, after := drawnError(t, gram, o, 300), drawnError(t, underResult(gram, o, result), o, 300)
			loss := after.Error - before.Error
			if o.Maximize {
				loss = -loss
			}
			if !(loss <= 2*math.Hypot(before.SE, after.SE)) {
				t.Errorf("%s, %s: the error went from %g to %g", kernel, result.History[1], before.Error, after.Error)
			}
		}
	}
}

// With K = I and equal targets every point is like every other, so uniform draws are the best.
func TestOptimizeReturnsAStartThatCannotBeBettered(t *testing.T) {
	const points = 30
	gram := schemas.Gram{Points: schemas.Points{ID: schemas.Sequence(points), Y: dense.Wrap(points, 1, slices.Repeat([]float64{1}, points))},
		K: densetest.Fill(dense.New(points, points), func(i, j int) float64 { return float64(1 - min(max(i-j, j-i), 1)) })}
	result := succeeded(Optimize(t.Context(), gram, OptimizeOptions{Samples: 10}))
	if step := result.History[0]; !slices.Equal(result.Weight, gram.TrainMeasure()) || len(step.Warnings) != 1 || !result.Trace.Rows[0].Chosen {
		t.Errorf("got %v after %+v", result.Weight, step)
	}
}

func TestOptimizeDoesNotDependOnUnits(t *testing.T) {
	gram, o := wavyPool(t, "laplace", 40, 2), OptimizeOptions{Samples: 8, Steps: new(10), Trials: new(0)}
	want := succeeded(Optimize(t.Context(), gram, o)).Weight
	for _, unit := range []float64{1e-30, 1e30} {
		scaled := gram
		scaled.K, scaled.Y = gram.K.Clone(), gram.Y.Clone()
		floats.Scale(unit, scaled.K.Data)
		floats.Scale(unit, scaled.Y.Data)
		if got := succeeded(Optimize(t.Context(), scaled, o)).Weight; !floats.EqualApprox(got, want, 1e-9) {
			t.Errorf("in units of %g the weights are %v, not %v", unit, got, want)
		}
	}
}

func TestOptimizeAndSelectRefuse(t *testing.T) {
	pair := func(k ...float64) schemas.Gram {
		return schemas.Gram{Points: schemas.Points{ID: schemas.Sequence(2), Y: dense.Wrap(2, 1, []float64{1, -1})}, K: dense.Wrap(2, 2, k)}
	}
	optimize := func(gram schemas.Gram, o OptimizeOptions) error {
		_, err := Optimize(t.Context(), gram, o)
		return err
	}
	choose := func(gram schemas.Gram, samples int) error {
		_, err := Select(t.Context(), gram, SelectOptions{Samples: samples})
		return err
	}
	rankFour, indefinite := wavyPool(t, "linear", 30, 1), pair(1, 2, 2, 1)
	for i, c := range []struct {
		err  error
		want string
	}{
		{optimize(indefinite, OptimizeOptions{Samples: 1, Ridge: new(100.0)}), "eigenvalue -1"},
		{optimize(indefinite, OptimizeOptions{Samples: 1, Test: true}), "eigenvalue -"},
		{choose(indefinite, 1), "eigenvalue -1"},
		{optimize(pair(0, 0, 0, 0), OptimizeOptions{Samples: 1}), "kernel is zero"},
		{choose(pair(0, 0, 0, 0), 1), "kernel is zero"},
		{optimize(rankFour, OptimizeOptions{Samples: 4, Ridge: new(0.0)}), "rank of the kernel"},
		{optimize(rankFour, OptimizeOptions{Samples: 4, Ridge: new(0.0), Test: true}), "rank of the kernel"},
		{optimize(wavyPool(t, "rbf", 8, 0), OptimizeOptions{Samples: 4}), "no targets"},
		{optimize(rankFour, OptimizeOptions{}), "`Samples`"},
		{optimize(rankFour, OptimizeOptions{Samples: 2, Ridge: new(-1.0)}), "`Ridge`"},
		{optimize(rankFour, OptimizeOptions{Samples: 2, Noise: math.NaN()}), "`Noise`"},
		{optimize(rankFour, OptimizeOptions{Samples: 2, Rate: -1}), "`Rate`"},
		{optimize(rankFour, OptimizeOptions{Samples: 2, Steps: new(-1)}), "`Steps`"},
		{optimize(rankFour, OptimizeOptions{Samples: 2, Trials: new(1)}), "`Trials`"},
		{optimize(rankFour, OptimizeOptions{Samples: 1 << 50}), "memory"},
		{choose(withTestOnlyRows(rankFour), 21), "only 20 rows"},
		{choose(rankFour, 0), "`Samples`"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("case %d: got %v, want an error with %q", i, c.err, c.want)
		}
	}
}
