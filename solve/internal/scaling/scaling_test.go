package scaling

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/papers"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, tolerance)
	}
}

// madeUp returns a sweep whose λ* and ridgeless error are P to the given powers, each trial's off by a random factor.
func madeUp(rng *rand.Rand, sizes []int, ridgeExponent, errorExponent, noise float64) Sweep {
	s := Sweep{Sizes: sizes, Ridges: []float64{0}, Trials: make([][]Tally, 30)}
	for i := range 16 {
		s.Ridges = append(s.Ridges, math.Pow(10, float64(i-12)/3))
	}
	for trial := range s.Trials {
		for _, size := range sizes {
			lucky := func(exponent float64) float64 {
				return math.Pow(float64(size), exponent) * math.Exp(noise*rng.NormFloat64())
			}
			star, ridgeless := lucky(ridgeExponent), lucky(errorExponent)
			for _, ridge := range s.Ridges {
				s.Trials[trial] = append(s.Trials[trial], Tally{Error: ridgeless + ridge, Disputed: 0.1, Spread: 0.1 / (1 + ridge/star)})
			}
		}
	}
	return s
}

var threeSizes = []int{100, 1000, 10_000}

func TestLawsRecoverTheGeometry(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	laws := madeUp(rng, threeSizes, -1.0/5, -(1+2-2*0.25)/5, 0).Laws(rng)
	near(t, "λ*", laws.Star[1].Value/math.Pow(1000, -0.2), 1, 0.01)
	dimension, chi, err := laws.Geometry(0.25)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "d", dimension.Value, 3, 0.05)
	near(t, "χ", chi.Value, 2, 0.05)
}

func TestIntervalsHoldTheTruthAsOftenAsTheyShould(t *testing.T) {
	rng, stars, exponents := rand.New(rand.NewPCG(2, 0)), 0.0, 0.0
	for range 40 {
		laws := madeUp(rng, threeSizes, -0.5, -1, 0.5).Laws(rng)
		for i, star := range laws.Star {
			if want := math.Pow(float64(threeSizes[i]), -0.5); star.Low <= want && want <= star.High {
				stars += 1.0 / 120
			}
		}
		if math.Abs(laws.Ridge.Value+0.5) <= 2*laws.Ridge.SE {
			exponents += 1.0 / 40
		}
	}
	near(t, "the intervals' coverage", stars, Coverage, 0.08)
	near(t, "the coverage of two standard errors", exponents, 0.95, 0.075)
}

func TestGeometryIsNotMadeFromNoise(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	oneTrial := madeUp(rng, threeSizes, -0.5, -1, 0)
	oneTrial.Trials = oneTrial.Trials[:1]
	for cause, s := range map[string]Sweep{
		"λ* does not clearly fall":    madeUp(rng, threeSizes, -0.02, -0.3, 0.3),
		"error does not clearly fall": madeUp(rng, threeSizes, -0.3, 0, 0.1),
		"fit no boundary model":       madeUp(rng, threeSizes, -0.5, -0.2, 0.05),
		"uncertain by more than 20%":  madeUp(rng, threeSizes, -0.1, -0.2, 0.4),
		"three or more sizes":         madeUp(rng, []int{100, 10_000}, -0.5, -1, 0),
		"span a factor of 4":          madeUp(rng, []int{100, 110, 120}, -0.5, -1, 0),
		"no standard errors":          oneTrial,
	} {
		dimension, chi, err := s.Laws(rng).Geometry(0)
		if err == nil || !strings.Contains(err.Error(), cause) || !math.IsNaN(dimension.Value) || !math.IsNaN(chi.Value) {
			t.Errorf("got d = %v, χ = %v and error %v; want one that says %q", dimension, chi, err, cause)
		}
	}
}

func TestStarOffTheGridIsUnknown(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for _, exponent := range []float64{-3, 1} {
		if laws := madeUp(rng, threeSizes, exponent, -1, 0).Laws(rng); !math.IsNaN(laws.Star[0].Value) || !math.IsNaN(laws.Ridge.Value) {
			t.Errorf("got %+v", laws)
		}
	}
}

func TestAgreementMustLastToTheLargestRidge(t *testing.T) {
	s := Sweep{Sizes: []int{10}, Ridges: []float64{0, 1, 2, 3},
		Trials: [][]Tally{{{Error: 1}, {Error: 1}, {Error: 0.8}, {Error: 1}}, {{Error: 1}, {Error: 1}, {Error: 1.2}, {Error: 1}}}}
	near(t, "the ridge", s.Agrees(0, []float64{1, 1.2, 1.3, 0.91}), 2, 0)
	near(t, "the ridge", s.Agrees(0, []float64{1, 1, 1, 1}), 0, 0)
	if got := s.Agrees(0, []float64{1, 1, 1, 2}); !math.IsNaN(got) {
		t.Errorf("got %g where the theory never holds", got)
	}
}

func TestSeveralClassesAreDisputedWhereTheLargestOutputsDiffer(t *testing.T) {
	first, second := dense.Wrap(2, 3, []float64{1, 0, 0, 0, 1, 0}), dense.Wrap(2, 3, []float64{0.5, 0.1, 0, 0, 0.5, 1})
	got := newJudge(fits.Task{Y: first, Classes: true}, 1, []int{0, 0}).compare(nil, []float64{0.75, 0.25}, first.Transposed(), second.Transposed())[0]
	near(t, "the disputed weight", got.Disputed, 0.25, 0)
	near(t, "σ_f", got.SigmaF(), 1.25, 1e-15)
}

// With K = I a fit predicts 0 at any point that it has not seen, and a seen point would lower the error.
func TestPoolTestsOnPointsThatNeitherFitSaw(t *testing.T) {
	k, y := dense.New(21, 21), dense.Wrap(21, 1, slices.Repeat([]float64{1, -1, 1}, 7))
	for i := range k.Rows {
		k.Set(i, i, 1)
	}
	sweep, err := Pool(fits.Kernel{K: k}, fits.NewTask(schemas.Points{ID: schemas.Sequence(21), Y: y}), []int{3, 10}, 0).Run(t.Context(), 5, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range sweep.Mean() {
		near(t, "the error", row[0].Error, 1, 1e-14)
	}
}

// The fit is a straight line between the points a and b on either side of the boundary, whose error is
// 4p(0)(a³ + b³)/3(a + b)². With χ = 0 they are exponential, and its mean is 4/3P.
func TestLineHasTheRidgelessErrorOfAStraightLine(t *testing.T) {
	sweep, err := Line(papers.Boundary{}, 100, []int{200}, 0).Run(t.Context(), 500, nil)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the error", sweep.Mean()[0][0].Error, 4.0/3/200, 3*sweep.Errors(0, 0).SE)
}

// The figures are from 4,000 pairs of dense fits in numpy, tested on an even grid.
func TestLineHasTheCrossoverOfDenseFits(t *testing.T) {
	sweep, err := Line(papers.Boundary{Chi: 1}, 100, []int{100}, 0).Run(t.Context(), 600, []float64{8e-4, 1.6e-3, 3.2e-3})
	if err != nil {
		t.Fatal(err)
	}
	row := sweep.Mean()[0]
	near(t, "σ_f", row[0].SigmaF(), 0.63, 0.05)
	near(t, "λ*", halfway(sweep.Ridges, row), 1.6e-3, 0.25e-3)
}

// The pool compares two fits point by point, and knows nothing of the model's symmetry.
func TestCylinderMatchesPlainPairsOfFits(t *testing.T) {
	model, sizes, ridges := papers.Boundary{Dim: 2, Chi: 1}, []int{15, 30}, []float64{0.01}
	kernel, _ := kernels.New(kernels.Options{Bandwidth: kernels.Bandwidth{Value: 100}}, 3, 0)
	data := drawPoints(model, 2000, rand.New(rand.NewPCG(5, 0)))
	k, _ := kernel.Matrix(t.Context(), data.X)
	want, wantErr := Pool(fits.Kernel{K: k}, fits.NewTask(data.Points), sizes, 0).Run(t.Context(), 600, ridges)
	got, gotErr := Cylinder(model, kernel, sizes, 0).Run(t.Context(), 200, ridges)
	if wantErr != nil || gotErr != nil {
		t.Fatal(wantErr, gotErr)
	}
	for i, w := range slices.Concat(want.Mean()...) {
		g := slices.Concat(got.Mean()...)[i]
		near(t, "the ratio of errors", g.Error/w.Error, 1, 0.1)
		near(t, "the ratio of σ_f", g.SigmaF()/w.SigmaF(), 1, 0.1)
	}
}

func TestTwoNNFindsTheDimensionWhateverTheRepeats(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	for _, dimension := range []int{1, 3, 6} {
		x, all := dense.New(1500, 20), rng.Perm(1500)
		dense.Mul(x, 1, densetest.Random(t, rng, 1500, dimension), densetest.Random(t, rng, dimension, 20), 0)
		got, _ := TwoNN(t.Context(), x, all)
		near(t, "the dimension", got, float64(dimension), 0.1*float64(dimension))
		repeated, _ := TwoNN(t.Context(), x, slices.Concat(all, all[:900], all[:5]))
		near(t, "the dimension with repeats", repeated, got, 0)
	}
}

func TestTwoNNKnowsNothingOfALattice(t *testing.T) {
	x := densetest.Fill(dense.New(100, 1), func(i, _ int) float64 { return float64(i) / 10 })
	if got, err := TwoNN(t.Context(), x, rand.New(rand.NewPCG(7, 0)).Perm(100)); err != nil || !math.IsNaN(got) {
		t.Errorf("got %g, %v", got, err)
	}
}
