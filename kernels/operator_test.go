package kernels_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func failure[T any](_ T, err error) error { return err }

func TestStoredKernelGivesTheSameDigits(t *testing.T) {
	x := densetest.Random(t, rand.New(rand.NewPCG(1, 0)), 9, 1)
	for _, name := range kernels.Names() {
		kernel := must(kernels.New(kernels.Options{Kernel: name}, 3, math.Pi))
		var read kernels.Kernel
		if err := json.Unmarshal(must(json.Marshal(kernel)), &read); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(must(read.Matrix(t.Context(), x)).Data, must(kernel.Matrix(t.Context(), x)).Data) {
			t.Errorf("%s changed in storage", name)
		}
	}
}

func TestStoredKernelIsValidated(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                                      "does not settle",
		`{"name":"rbf"}`:                          "does not settle",
		`{"name":"rbf","bandwidth":"2x"}`:         "does not settle",
		`{"name":"poly","degree":2,"coef0":1}`:    "does not settle",
		`{"name":"rbf","bandwidth":"-1"}`:         "not a bandwidth",
		`{"name":"rbf","bandwidth":"1","skew":2}`: "skew",
		`{"name":"linear","degree":2}`:            "does not apply",
		`{"name":"sigmoid"}`:                      "not known",
	} {
		if err := json.Unmarshal([]byte(text), new(kernels.Kernel)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func TestTanimotoAndCosineOnBits(t *testing.T) {
	x := dense.FromRows([][]float64{{1, 1, 1, 0}, {0, 1, 1, 1}, {0, 0, 0, 0}, {0, 0, 0, 0}})
	for name, want := range map[string][]float64{
		"tanimoto": {1, 0.5, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1},
		"cosine":   {1, 2.0 / 3, 0, 0, 2.0 / 3, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0},
	} {
		densetest.Near(t, name, gram(t, x, kernels.Options{Kernel: name}).K, dense.Wrap(4, 4, want), 1e-15)
	}
}

func TestOperatorsMatchTheDefinitions(t *testing.T) {
	rng, ctx := rand.New(rand.NewPCG(2, 0)), t.Context()
	x, rows := densetest.Random(t, rng, 390, 18), rng.Perm(390)[:387]
	weights := densetest.Random(t, rng, 3, len(rows))
	for _, d := range definitions(x.Cols) {
		kernel := must(kernels.New(d.options, x.Cols, 0))
		k := must(kernel.Matrix(ctx, x)) // which another test holds to its definition
		tolerance, product := 1e-13*floats.Max(k.Data), dense.New(3, x.Rows)
		dense.Mul(product, 1, weights, k.Take(rows, nil), 0)
		diagonal := densetest.Fill(dense.New(1, x.Rows), func(_, i int) float64 { return d.value(x.Row(i), x.Row(i)) })
		for _, op := range []kernels.Operator{kernel.On(x), kernels.Dense(k)} {
			densetest.Near(t, d.options.Kernel+" diagonal", dense.Wrap(1, op.Len(), must(op.Diagonal(ctx))), diagonal, tolerance)
			densetest.Near(t, d.options.Kernel+" block", must(op.Block(ctx, rows[:5], nil)), k.Take(rows[:5], nil), tolerance)
			densetest.Near(t, d.options.Kernel+" part", must(op.Take(rows[:9]).Square(ctx, nil)), k.Take(rows[:9], rows[:9]), tolerance)
			densetest.Near(t, d.options.Kernel+" product", must(op.Product(ctx, weights, rows)), product, 100*tolerance)
		}
	}
}

func TestTilesInSinglePrecision(t *testing.T) {
	x := densetest.Random(t, rand.New(rand.NewPCG(3, 0)), 100, 400).Clone()
	copy(x.Row(50), x.Row(1))
	copy(x.Row(51), x.Row(2))
	x.Row(51)[0] += 1e-4
	for _, offset := range []float64{0, 1e4} { // without centring, single precision would keep no digit of a distance
		floats.AddConst(offset, x.Data)
		for _, name := range []string{"laplace", "rbf", "laplace-l1", "linear", "ntk", "tanimoto"} {
			kernel, got := must(kernels.New(kernels.Options{Kernel: name}, x.Cols, 20)), dense.New(48, 96)
			if err := must(kernel.Tiles(x, true))(got, 48, 0); err != nil {
				t.Fatal(err)
			}
			want := must(kernel.Matrix(t.Context(), x))
			densetest.Near(t, name, got, want.View(48, 0, 48, 96), 2e-6*floats.Max(want.Data))
		}
	}
}

func TestRoughProduct(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	a, b, weights := densetest.Random(t, rng, 250, 30).Clone(), densetest.Random(t, rng, 500, 30), densetest.Random(t, rng, 3, 250)
	for i := range a.Rows {
		a.Set(i, 7, 0) // a feature that only the other points have
	}
	for _, name := range []string{"laplace", "rbf", "laplace-l1", "linear", "ntk", "cosine"} {
		kernel, want := must(kernels.New(kernels.Options{Kernel: name}, a.Cols, 5)), dense.New(weights.Rows, b.Rows)
		dense.Mul(want, 1, weights, must(kernel.Between(t.Context(), a, b)), 0)
		densetest.Near(t, name, must(kernel.RoughProduct(t.Context(), weights, a, b)), want, 2e-5)
	}
}

func TestRadialKernelsFromOneMatrixOfDistances(t *testing.T) {
	x := densetest.Random(t, rand.New(rand.NewPCG(4, 0)), 260, 3)
	for _, d := range definitions(x.Cols)[:5] {
		k := must(kernels.Distances(t.Context(), x))
		if d.options.Kernel == "laplace-l1" {
			k = must(kernels.DistancesL1(t.Context(), x))
		}
		if err := must(kernels.New(d.options, x.Cols, 0)).OfDistances(t.Context(), k, k); err != nil {
			t.Fatal(err)
		}
		want := densetest.Fill(dense.New(x.Rows, x.Rows), func(i, j int) float64 { return d.value(x.Row(i), x.Row(j)) })
		densetest.Near(t, d.options.Kernel, k, want, 1e-14)
	}
}

func TestMistakesWithOperatorsAreErrors(t *testing.T) {
	ctx, x, short := t.Context(), dense.New(3, 2), dense.Matrix{Rows: 3, Cols: 2, Stride: 2}
	kernel := must(kernels.New(kernels.Options{Kernel: "linear"}, 2, 0))
	for want, err := range map[string]error{
		"not square":                failure(kernels.Dense(x).Diagonal(ctx)),
		"matrix of features":        failure(kernel.On(short).Take([]int{0}).Square(ctx, nil)),
		"no point 3":                failure(kernel.On(x).Block(ctx, nil, []int{3})),
		"no point -1":               failure(kernels.Dense(dense.New(2, 2)).Take([]int{-1}).Diagonal(ctx)),
		"2 numbers, for 3 points":   failure(kernel.On(x).Product(ctx, x, nil)),
		"matrix of weights":         failure(kernel.Product(ctx, short, x, x)),
		"the other has 3":           failure(kernel.Product(ctx, dense.New(1, 3), x, dense.New(1, 3))),
		"the kernel is empty":       failure(kernels.Kernel{}.On(x).Diagonal(ctx)),
		"row 1: a feature is NaN":   failure(kernel.Matrix(ctx, dense.Wrap(1, 1, []float64{math.NaN()}))),
		"no block of 3 rows":        must(kernel.Tiles(x, true))(x, 1, 0),
		"not a function of distanc": kernel.OfDistances(ctx, x, x),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
