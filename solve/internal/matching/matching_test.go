package matching_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/solve/internal/matching"
)

// cloud returns standard normal points in the plane, moved along the first axis.
func cloud(rng *rand.Rand, rows int, shift float64) dense.Matrix {
	return densetest.Fill(dense.New(rows, 2), func(_, j int) float64 { return rng.NormFloat64() + shift*float64(1-j) })
}

func laplace(t *testing.T) kernels.Kernel {
	kernel, err := kernels.New(kernels.Options{}, 2, 1.7)
	if err != nil {
		t.Fatal(err)
	}
	return kernel
}

// At the minimum, Mq up to its normalisation has no gradient where it is positive, and none pointing inward where it is zero.
func TestWeightsMeetTheOptimalityConditions(t *testing.T) {
	const m = 200
	rng := rand.New(rand.NewPCG(1, 0))
	x, tests := cloud(rng, m, 0), cloud(rng, 300, 1)
	q, err := matching.Weights(t.Context(), laplace(t), x, tests, rng)
	if err != nil {
		t.Fatal(err)
	}
	k := func(a, b []float64) float64 { return math.Exp(-floats.Distance(a, b, 2) / 1.7) }
	left, right := make([]float64, m), make([]float64, m) // (K + ρ)q and k̄ + ρ/M
	for i := range m {
		left[i], right[i] = 0.3*q[i], 0.3/m
		for j := range m {
			left[i] += k(x.Row(i), x.Row(j)) * q[j]
		}
		for j := range tests.Rows {
			right[i] += k(x.Row(i), tests.Row(j)) / float64(tests.Rows)
		}
	}
	top, zeros := floats.MaxIdx(q), 0
	for i := range m {
		gradient := left[i]*right[top]/left[top] - right[i]
		if q[i] == 0 {
			zeros++
		}
		if gradient < -1e-10 || q[i] > 0 && gradient > 1e-10 || q[i] < 0 {
			t.Errorf("row %d has the weight %g and the gradient %g", i, q[i], gradient)
		}
	}
	if zeros == 0 {
		t.Error("no bound is active, so the test shows little")
	}
}

func TestWeightsMoveTheMeanInBlocksToo(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	x := cloud(rng, 2100, 0)
	q, err := matching.Weights(t.Context(), laplace(t), x, cloud(rng, 2000, 0.7), rng)
	if mean := floats.Dot(q, x.Transposed().Row(0)); err != nil || !(math.Abs(mean-0.7) < 0.07) {
		t.Errorf("the matched mean is %g, want 0.7; %v", mean, err)
	}
}

func TestUncoveredCountsTheRowsOutside(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for outside := range 3 {
		tests := cloud(rng, 400, 0)
		dense.Copy(tests.View(0, 0, 200*outside, 2), cloud(rng, 200*outside, 9))
		got, err := matching.Uncovered(t.Context(), laplace(t), cloud(rng, 400, 0), nil, slices.Repeat([]float64{1}, 400), tests, rng)
		if want := float64(outside) / 2; err != nil || !(math.Abs(got-want) <= 0.04) {
			t.Errorf("got %g, want %g; %v", got, want, err)
		}
	}
}

func TestNewGroupsOfTheSameKindAreCovered(t *testing.T) {
	rng, group := rand.New(rand.NewPCG(4, 0)), make([]int64, 400)
	subjects := func(centre float64) dense.Matrix {
		x, centres := cloud(rng, 400, 0), cloud(rng, 40, centre)
		for i := range x.Rows {
			group[i] = int64(i / 10)
			for j := range x.Cols {
				x.Set(i, j, centres.At(i/10, j)+0.01*x.At(i, j))
			}
		}
		return x
	}
	for _, c := range []struct{ centre, want float64 }{{0, 0}, {9, 1}} {
		if got, err := matching.Uncovered(t.Context(), laplace(t), subjects(0), group, slices.Repeat([]float64{1}, 400), subjects(c.centre), rng); err != nil || !(math.Abs(got-c.want) <= 0.15) {
			t.Errorf("got %g, want %g; %v", got, c.want, err)
		}
	}
}
