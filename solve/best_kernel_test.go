package solve_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// onLine returns evenly spaced points from 0 to 1, and a function of them.
func onLine(n int, f func(x float64) float64) schemas.Dataset {
	x, y := dense.New(n, 1), dense.New(n, 1)
	for i := range n {
		x.Data[i] = float64(i) / float64(n)
		y.Data[i] = f(x.Data[i])
	}
	return schemas.NewDataset(x, y)
}

func ExampleBestKernel() {
	data := onLine(100, func(x float64) float64 { return math.Sin(20 * x) })
	choice, err := solve.BestKernel(context.Background(), data, kernels.Options{Kernel: kernels.Best}, solve.SearchOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(choice.Kernel.Kernel, choice.BestRidge)
	// Output: rbf true
}

func TestASearchRaisesTheForecastOfItsChoiceAndNothingElse(t *testing.T) {
	data, options := noisySine(80, 2), solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: []int{30, 80, 160}}}
	best := kernels.Options{Kernel: kernels.Best}
	searched := orFail(solve.Run(t.Context(), data, best, options))(t)
	choice := orFail(solve.BestKernel(t.Context(), data, best, solve.SearchOptions{}))(t)
	options.BestRidge = choice.BestRidge
	named := orFail(solve.Run(t.Context(), data, choice.Kernel, options))(t)
	gram := orFail(solve.Gram(t.Context(), data, best, solve.SearchOptions{}))(t)
	staged := orFail(solve.FromGram(gram).Run(t.Context(), options))(t)
	factor := searched.Rows[0].Estimate / named.Rows[0].Estimate
	if !(1.001 < factor && factor < 1.3) {
		t.Errorf("the search raises the forecast by the factor %g", factor)
	}
	for i, row := range searched.Rows {
		plain := named.Rows[i]
		wantClose(t, "the search's row", []float64{row.Ridge, row.Eg, row.Estimate, row.EgFresh, row.Score, staged.Rows[i].Estimate},
			plain.Ridge, plain.Eg, factor*plain.Estimate, factor*plain.EgFresh, math.Sqrt(factor)*plain.Score, row.Estimate)
		if row.Kernel.Name != choice.Kernel.Kernel || plain.Kernel != nil {
			t.Errorf("the rows name the kernels %v and %v", row.Kernel, plain.Kernel)
		}
	}
}

// The left half is a straight line, and the right half ripples.
func TestASearchFollowsTheTestMeasure(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	data := onLine(200, func(x float64) float64 {
		return x + math.Floor(2*x)*math.Sin(32*math.Pi*x)*(x-0.5) + 0.1*rng.NormFloat64()
	})
	bandwidth := func(data schemas.Dataset) float64 {
		kernel := kernels.Options{Kernel: "rbf", Bandwidth: kernels.Bandwidth{Best: true}}
		return orFail(solve.BestKernel(t.Context(), data, kernel, solve.SearchOptions{}))(t).Kernel.Bandwidth.Value
	}
	weighted, matched := data, data
	weighted.TestWeight, matched.Unlabelled = make([]float64, 200), data.X.View(0, 0, 60, 1)
	for i := range 60 {
		weighted.TestWeight[i] = 1
	}
	if left, like := bandwidth(weighted), bandwidth(matched); left < 0.5 || like < 0.5 {
		t.Errorf("for the straight half, got %g and %g times the median", left, like)
	}
	right := data
	right.TestWeight = append(make([]float64, 140), weighted.TestWeight[:60]...)
	if got := bandwidth(right); got > 0.26 {
		t.Errorf("for the ripples, got %g times the median", got)
	}
}

func TestCompareIsEachRunOnTheSameDraws(t *testing.T) {
	data, options := noisySine(100, 3), solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: []int{20, 500}}}
	each := orFail(kernels.Options{Degree: new(1)}.Each([]string{"poly", "rbf"}, []kernels.Bandwidth{{Value: 1, OfMedian: true}, {Value: 1.001, OfMedian: true}}))(t)
	compared := orFail(solve.Compare(t.Context(), data, each, options))(t)
	var want []schemas.CheckedRow
	for _, kernel := range each {
		want = append(want, orFail(solve.Run(t.Context(), data, kernel, options))(t).Rows...)
	}
	if diff := cmp.Diff(want, compared.Rows, cmpopts.EquateNaNs(), cmpopts.IgnoreFields(schemas.CheckedRow{}, "Kernel")); diff != "" || len(want) != 6 {
		t.Errorf("%d rows: %s", len(want), diff)
	}
	answer := compared.History[len(compared.History)-1].Answer
	if !strings.HasPrefix(answer, "In real fits to 100 rows, the order by RMSE is rbf") || strings.Contains(answer, "apart from poly") {
		t.Error(answer)
	}
}

// A very narrow kernel predicts the class of the nearest row, which here is always another.
func TestANarrowKernelDoesNotSeeARowsOwnClass(t *testing.T) {
	const n = 60
	x, y := dense.New(n, 1), dense.New(n, 3)
	for i := range n {
		x.Data[i] = float64(i)
		y.Set(i, i%3, 1)
	}
	for _, bandwidth := range []float64{0.2, 0.11, 0.05} {
		kernel, options := kernels.Options{Kernel: "rbf", Bandwidth: kernels.Bandwidth{Value: bandwidth}}, solve.CurveOptions{Samples: []int{n}}
		if got := orFail(solve.Run(t.Context(), schemas.NewDataset(x, y), kernel, solve.RunOptions{CurveOptions: options}))(t).Rows[0]; got.Score != 0 {
			t.Errorf("at bandwidth %g the %s is %g", bandwidth, got.Metric, got.Score)
		}
	}
}
