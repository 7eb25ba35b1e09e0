package kernels_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

func ExampleGram() {
	data := schemas.NewDataset(schemas.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{0, 0, 3, 4}}, schemas.Matrix{})
	gram, err := kernels.Gram(context.Background(), data, kernels.Options{Kernel: "rbf"})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%s\n%.4f\n", gram.History[0].Summary, gram.K.Row(0))
	// Output:
	// 2 rows; rbf kernel, bandwidth 5 (the median distance)
	// [1.0000 0.6065]
}

func line(x ...float64) schemas.Dataset {
	return schemas.NewDataset(dense.Wrap(len(x), 1, x), dense.Matrix{})
}

func median(t *testing.T, data schemas.Dataset) (float64, schemas.Step) {
	t.Helper()
	kernel, err := kernels.Resolve(t.Context(), data, kernels.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var step schemas.Step
	kernel.Record(&step)
	bandwidth, _ := strconv.ParseFloat(step.Options["bandwidth"], 64)
	return bandwidth, step
}

func TestMedianIsOfTrainingRowsThatDiffer(t *testing.T) {
	withTestRows := line(0, 1, 3, 100, 200, 300)
	withTestRows.TrainWeight = []float64{1, 1, 1, 0, 0, 0}
	amongTestRows := line(100, 0, 1, 200, 3, 300)
	amongTestRows.TrainWeight = []float64{0, 1, 1, 0, 1, 0}
	oneInMany := line(append(make([]float64, 50_000), 7)...)
	for name, c := range map[string]struct {
		data   schemas.Dataset
		want   float64
		warned bool
	}{
		"odd count":        {line(0, 1, 3), 2, false},
		"even count":       {line(0, 1, 3, 7), 3.5, false},
		"mostly identical": {line(5, 5, 5, 5, 5, 5, 5, 8), 3, false},
		"one in many":      {oneInMany, 7, false},
		"test rows":        {withTestRows, 2, false},
		"among test rows":  {amongTestRows, 2, false},
		"all identical":    {line(4, 4, 4, 4), 1, true},
		"one row":          {line(4), 1, true},
	} {
		if got, step := median(t, c.data); got != c.want || (step.Warnings != nil) != c.warned {
			t.Errorf("%s: bandwidth %v, want %v; warnings %q", name, got, c.want, step.Warnings)
		}
	}
}

func TestMedianMatchesSortingEveryPair(t *testing.T) {
	x := densetest.Random(t, rand.New(rand.NewPCG(6, 0)), 150, 20)
	var all []float64
	for i := range x.Rows {
		for j := range i {
			all = append(all, floats.Distance(x.Row(i), x.Row(j), 2))
		}
	}
	slices.Sort(all)
	if got, _ := median(t, schemas.NewDataset(x, dense.Matrix{})); !(math.Abs(got-all[len(all)/2]) <= 1e-13) {
		t.Errorf("the median is %v, want %v", got, all[len(all)/2])
	}
}

// Two uniform points of [0, 1] lie a median 1 − 1/√2 apart, in whatever order the rows come.
func TestMedianOfManySortedRows(t *testing.T) {
	got, _ := median(t, line(floats.Span(make([]float64, 5000), 0, 1)...))
	if want := 1 - math.Sqrt(0.5); !(math.Abs(got/want-1) <= 0.02) {
		t.Errorf("the median is %v, want %v", got, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one that says %q", err, part)
	}
}

func TestRefusals(t *testing.T) {
	good := line(0, 1, 3)
	for _, c := range []struct {
		data    schemas.Dataset
		options kernels.Options
		message string
	}{
		{good, kernels.Options{Kernel: "gauss"}, "choose from laplace,"},
		{good, kernels.Options{Degree: new(3)}, "`Degree` does not apply to the laplace kernel"},
		{good, kernels.Options{Kernel: "rbf", BiasStd: new(0.0)}, "`BiasStd` does not apply"},
		{good, kernels.Options{Kernel: "ntk", Bandwidth: width(1)}, "`Bandwidth` does not apply"},
		{good, kernels.Options{Kernel: "matern32", Gamma: new(1.0)}, "`Gamma` does not apply"},
		{good, kernels.Options{Gamma: new(1.0), Bandwidth: width(1)}, "give one"},
		{good, kernels.Options{Bandwidth: width(-1)}, "`Bandwidth` must be a positive number"},
		{good, kernels.Options{Gamma: new(math.NaN())}, "`Gamma` must be"},
		{good, kernels.Options{Bandwidth: width(1e-200)}, "too extreme"},
		{good, kernels.Options{Kernel: "poly", Coef0: new(-1.0)}, "not positive semidefinite"},
		{good, kernels.Options{Kernel: "ntk", HiddenLayers: new(0)}, "`HiddenLayers` must be"},
		{good, kernels.Options{Kernel: "ntk", Activation: "tanh"}, "relu or erf"},
		{good, kernels.Options{Kernel: "poly", Degree: new(400)}, "row 3: the poly kernel overflows"},
		{good, kernels.Options{Kernel: "ntk", WeightStd: new(1e60)}, "row 2: the network's kernel overflows"},
		{good, kernels.Options{Kernel: "ntk", HiddenLayers: new(1000)}, "is zero, or too near it"},
		{line(0, 1e200), kernels.Options{}, "row 2: the features are so large"},
		{line(0, 1e-200), kernels.Options{}, "all so small"},
		{line(0, math.NaN()), kernels.Options{}, "row 2"},
		{line(0, 0), kernels.Options{Kernel: "linear"}, "is zero"},
		{schemas.NewDataset(dense.New(2, 3), dense.Matrix{}), kernels.Options{Kernel: "fourier"}, "takes one feature"},
		{line(make([]float64, 200_000)...), kernels.Options{}, "needs 320 GB"},
		{good, kernels.Options{Kernel: "fourier", Modes: new(1 << 30)}, "try fewer `Modes`"},
	} {
		ctx := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: 1e9})
		_, err := kernels.Gram(ctx, c.data, c.options)
		wantError(t, err, c.message)
	}
}

func TestBandwidthText(t *testing.T) {
	for text, want := range map[string]kernels.Bandwidth{
		"median": {Value: 1, OfMedian: true}, "0.5x": {Value: 0.5, OfMedian: true}, "1e2": {Value: 100},
		"": {}, "x": {}, "0": {}, "-1x": {}, "inf": {}, "nan": {}, "mean": {},
	} {
		var got kernels.Bandwidth
		if err := got.UnmarshalText([]byte(text)); got != want || (err == nil) != (want.Value > 0) {
			t.Errorf("%q reads as %v, error %v", text, got, err)
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := kernels.Gram(ctx, line(0, 1), kernels.Options{Kernel: "ntk"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
}

func TestAllocatesLittleBeyondTheMatrix(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each thread has its own workspace
	x := densetest.Random(t, rand.New(rand.NewPCG(7, 0)), 2000, 20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	gram(t, x, kernels.Options{})
	runtime.ReadMemStats(&after)
	if matrices := float64(after.TotalAlloc-before.TotalAlloc) / job.Doubles(x.Rows, x.Rows); matrices > 1.5 {
		t.Errorf("allocated %.2f matrices", matrices)
	}
}

func TestPrecomputed(t *testing.T) {
	k, data := dense.FromRows([][]float64{{2, 1}, {1, 2}}), line(5, 6)
	data.ID, data.Y = []int64{7, 9}, dense.Wrap(2, 1, []float64{-1, 1})
	if g, err := kernels.Precomputed(t.Context(), k, true, &data); err != nil || !g.Single || g.ID[1] != 9 || g.Y.At(0, 0) != -1 || g.K.At(0, 1) != 1 {
		t.Errorf("with a dataset: %+v, error %v", g, err)
	}
	if g, err := kernels.Precomputed(t.Context(), k, false, nil); err != nil || g.Single || g.ID[1] != 1 || !g.Y.Empty() {
		t.Errorf("alone: %+v, error %v", g, err)
	}
	for message, rows := range map[string][][]float64{
		"not square": {{1, 2, 3}, {4, 5, 6}}, "not symmetric": {{1, 0.5}, {0.4, 1}}, "the dataset has 2": {{1}},
		"row 2": {{1, 0}, {0, math.Inf(1)}}, "empty": nil,
	} {
		_, err := kernels.Precomputed(t.Context(), dense.FromRows(rows), false, &data)
		wantError(t, err, message)
	}
}

func BenchmarkGram(b *testing.B) {
	for _, features := range []int{2, 784, 3072} {
		x := densetest.Random(b, rand.New(rand.NewPCG(8, 0)), 4000, features)
		for _, name := range []string{"linear", "laplace", "laplace-l1", "ntk"} {
			b.Run(fmt.Sprint(name, "/", features), func(b *testing.B) {
				for b.Loop() {
					gram(b, x, kernels.Options{Kernel: name})
				}
			})
		}
	}
}

func TestNeedCoversTheCopyOfNearlyParallelRows(t *testing.T) {
	const rows, features = 100, 20_000
	data := schemas.Dataset{Points: schemas.Points{ID: schemas.Sequence(rows)}, X: dense.New(rows, features)}
	for i := range data.X.Data {
		data.X.Data[i] = 1000 + float64(i%7)
	}
	options := kernels.Options{Kernel: "ntk"}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := kernels.Gram(t.Context(), data, options)
	runtime.ReadMemStats(&after)
	// The features themselves stand in for the threads' scratch.
	if made, need := float64(after.TotalAlloc-before.TotalAlloc), kernels.Need(rows, features, options).Bytes; err != nil || made > need {
		t.Errorf("it allocated %g bytes, and the need is %g (%v)", made, need, err)
	}
}
