package solve_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// numpyCase is a pool with what testdata/proposition.py predicts for it.
type numpyCase struct {
	Name, Kernel                    string
	Train, Test                     []float64
	Samples                         int
	Ridge, Noise                    float64
	Curve                           map[string]float64
	ByPoint, Mean, PrimeEigenvalues []float64
}

func (c numpyCase) options() solve.CurveOptions {
	return solve.CurveOptions{Samples: []int{c.Samples}, Ridges: []float64{c.Ridge}, Noise: c.Noise}
}

// eachNumpyCase runs a test on each case. Point i carries the group i mod 3.
func eachNumpyCase(t *testing.T, test func(*testing.T, numpyCase, schemas.Gram)) {
	var reference struct {
		X, Y  [][]float64
		Cases []numpyCase
	}
	if err := json.Unmarshal(orFail(os.ReadFile("testdata/proposition.json"))(t), &reference); err != nil {
		t.Fatal(err)
	}
	dataset := schemas.NewDataset(schemas.MatrixOf(reference.X), schemas.MatrixOf(reference.Y))
	dataset.Carried = []schemas.Column{schemas.Ints("group", schemas.Sequence(dataset.Len()))}
	for i := range dataset.Len() {
		dataset.Carried[0].Ints[i] %= 3
	}
	for _, c := range reference.Cases {
		t.Run(c.Name, func(t *testing.T) {
			dataset.TrainWeight, dataset.TestWeight = c.Train, c.Test
			options := kernels.Options{Kernel: c.Kernel}
			if c.Kernel == "laplace" {
				options.Bandwidth.Value = 2
			}
			test(t, c, orFail(kernels.Gram(t.Context(), dataset, options))(t))
		})
	}
}

// orFail unwraps a call's result: orFail(f())(t).
func orFail[T any](result T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

// wantClose compares to 1e-8 relative, with 1e-14 of room around zero. NaN fails.
func wantClose(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-8, 1e-14)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func numbersOf(t *testing.T, table schemas.Table, name string) []float64 {
	t.Helper()
	return orFail(table.Numbers(name))(t)
}

func TestCurveAgreesWithNumpy(t *testing.T) {
	eachNumpyCase(t, func(t *testing.T, c numpyCase, gram schemas.Gram) {
		for _, valuesOnly := range []bool{false, true} {
			spectrum := orFail(solve.Eigen(t.Context(), gram, solve.EigenOptions{ValuesOnly: valuesOnly}))(t)
			curve, err := solve.Curve(t.Context(), spectrum, c.options())
			if valuesOnly && gram.Shifted() {
				wantRefusal(t, err, "`ValuesOnly`")
				continue
			}
			for name, want := range c.Curve {
				wantClose(t, name, numbersOf(t, orFail(curve, err)(t).Table(), name), want)
			}
		}
	})
}

func TestBreakdownsAgreeWithNumpyAndAddUp(t *testing.T) {
	eachNumpyCase(t, func(t *testing.T, c numpyCase, gram schemas.Gram) {
		spectrum := orFail(solve.Eigen(t.Context(), gram, solve.EigenOptions{}))(t)
		by := func(what string) schemas.Table {
			options := solve.BreakdownOptions{CurveOptions: c.options(), By: what}
			if what == "overlap" {
				options.Top = 3
			}
			return orFail(solve.Breakdown(t.Context(), spectrum, options))(t)
		}
		for _, what := range []string{"point", "mode", "group"} {
			wantClose(t, "sum by "+what, []float64{floats.Sum(numbersOf(t, by(what), "contribution"))}, c.Curve["eg"])
		}
		wantClose(t, "bias by mode", []float64{floats.Sum(numbersOf(t, by("mode"), "bias"))}, c.Curve["bias"])
		wantClose(t, "eg by point", numbersOf(t, by("point"), "eg"), c.ByPoint...)
		prediction, _ := by("point").Column("prediction")
		wantClose(t, "mean predictor", prediction.Lists.Data, c.Mean...)

		var total, weight [3]float64
		for i, e := range c.ByPoint {
			total[i%3] += c.Test[i] * e
			weight[i%3] += c.Test[i]
		}
		wantClose(t, "eg by group", numbersOf(t, by("GROUP"), "eg"), floats.DivTo(total[:], total[:], weight[:])...)

		values := numbersOf(t, by("overlap"), "overlap_prime_eigenvalue")
		wantClose(t, "eigenvalues of O′", []float64{values[0], values[4], values[8]}, c.PrimeEigenvalues...)
		if !math.IsNaN(values[1]) {
			t.Errorf("an eigenvalue stands off the diagonal: %v", values)
		}
	})
}

// A mode's row of the bias is Σⱼ bᵢ Oᵢⱼ bⱼ, where b = κa/(Pη + κ), when every test point can be trained on.
func TestModesTakeTheirRowOfCrossTerms(t *testing.T) {
	gram := gramOfRows([][]float64{{2, 1}, {1, 2}}, 3, 1) // η = 3/2 and 1/2, φ = (1, 1) and (1, −1), a = 2 and 1
	gram.TestWeight = []float64{3, 1}                     // O₀₁ = 1/2
	spectrum := orFail(solve.Eigen(t.Context(), gram, solve.EigenOptions{}))(t)
	options := solve.BreakdownOptions{By: "mode", CurveOptions: solve.CurveOptions{Samples: []int{1}, Ridges: []float64{0}}}
	kappa := math.Sqrt(0.75) // solves 1 = Σ η/(η + κ)
	b0, b1 := 2*kappa/(1.5+kappa), kappa/(0.5+kappa)
	wantClose(t, "bias", numbersOf(t, orFail(solve.Breakdown(t.Context(), spectrum, options))(t), "bias"), b0*b0+b0*b1/2, b1*b1+b0*b1/2, 0)
}

func TestFreshErrorByPointAveragesToTheCurves(t *testing.T) {
	eachNumpyCase(t, func(t *testing.T, c numpyCase, gram schemas.Gram) {
		spectrum := orFail(solve.Eigen(t.Context(), gram, solve.EigenOptions{}))(t)
		options := solve.BreakdownOptions{CurveOptions: c.options(), By: "group"}
		groups := orFail(solve.Breakdown(t.Context(), spectrum, options))(t)
		mean := floats.Dot(numbersOf(t, groups, "share"), numbersOf(t, groups, "eg_fresh"))
		if p := gram.TrainMeasure(); !p.Uniform() || c.Samples > len(p.Support()) {
			if !math.IsNaN(mean) {
				t.Errorf("eg_fresh is %g where it is undefined", mean)
			}
			return
		}
		wantClose(t, "eg_fresh", numbersOf(t, orFail(solve.Curve(t.Context(), spectrum, c.options()))(t).Table(), "eg_fresh"), mean)
	})
}
