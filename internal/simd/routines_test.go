package simd

import (
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestChoiceOfPath(t *testing.T) {
	paths := []Path{Go, AVX2}
	for name, want := range map[string]Path{"": AVX2, "avx2": AVX2, "go": Go, "avx512": AVX2, "neon": AVX2} {
		if got := choose(paths, name); got != want {
			t.Errorf("KRR_SIMD=%s chose %v, want %v", name, got, want)
		}
	}
	if want := choose(supported(), os.Getenv("KRR_SIMD")); Active != want {
		t.Errorf("the path is %v, want %v", Active, want)
	}
}

// counting returns 1, 2, …, n, with NaN just past the end. Sums of such numbers are exact.
func counting(n int) []float64 {
	x := make([]float64, n+1)
	for i := range n {
		x[i] = float64(i + 1)
	}
	x[n] = math.NaN()
	return x[:n]
}

func TestGapsAndLeadersAtEveryLength(t *testing.T) {
	for n := range 40 {
		sums, best, leaders, sevens := counting(n), counting(n), counting(n), slices.Repeat([]float64{7}, n)
		AddSquaredGaps(sums, counting(n), sevens)
		Overtake(best, leaders, sevens, -1)
		for i, x := range counting(n) {
			leader := x // a tie keeps its leader
			if x < 7 {
				leader = -1
			}
			if sums[i] != x+(x-7)*(x-7) || best[i] != max(x, 7) || leaders[i] != leader {
				t.Errorf("entry %d of %d: sum %g, best %g, leader %g", i, n, sums[i], best[i], leaders[i])
			}
		}
	}
}

func TestVectorRoutinesAtEveryLength(t *testing.T) {
	for n := range 100 {
		x, y, want := counting(n), counting(n+1), counting(n+1)
		if got := Dot(x, y); got != float64(n*(n+1)*(2*n+1)/6) {
			t.Errorf("the sum of %d squares is %g", n, got)
		}
		Axpy(2, x, y)
		Scale(-5, y[:n])
		for i := range n {
			want[i] *= -15
		}
		if !slices.Equal(y, want) {
			t.Errorf("Axpy and Scale on %d entries: got %v", n, y)
		}
	}
}

func TestSecularRoutinesOnTelescopingSeries(t *testing.T) {
	for n := range 40 {
		// The gaps are 2, 3, …, n+1.
		poles, weights, terms, ones := counting(n), counting(n), counting(n), counting(n)
		for i := range n {
			weights[i], ones[i] = float64((i+2)*(i+2)), 1
		}
		near := func(what string, got float64, want int) {
			if !(math.Abs(got-float64(want)) <= 1e-14*float64(want)) {
				t.Errorf("%s over %d poles is %g, want %d", what, n, got, want)
			}
		}
		sum, slope := PoleSums(poles, weights, -0.75, -0.25)
		near("the sum", sum, n*(n+3)/2)
		near("the slope", slope, n)
		PoleTerms(terms, poles, weights, -0.75, -0.25, 3)
		for i, term := range terms {
			near("a term", term, 3*(i+2))
		}
		near("Π (i+1)/i", RootRatios(poles, ones, poles, 0), n+1)
	}
}

// With d = i/(i + 1) and the weights (i + 1)², every term is a whole number.
func TestSharesAtEveryLength(t *testing.T) {
	for n := range 40 {
		weights := counting(n)
		for i := range weights {
			weights[i] = float64((i + 2) * (i + 2))
		}
		sum, squares := float64(n*(n+1)/2), float64(n*(n+1)*(2*n+1)/6)
		got := SumShares(counting(n), weights, 3, 3)
		if !floats.EqualApprox([]float64{got.D, got.H, got.DD, got.DH, got.HH}, []float64{squares + sum, sum + float64(n), squares, sum, float64(n)}, 1e-14) {
			t.Errorf("over %d values: got %+v", n, got)
		}
	}
}
