// Package densetest builds and compares matrices for tests.
package densetest

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
)

// Epsilon is the gap between 1 and the next float64.
const Epsilon = 0x1p-52

// Random returns a matrix of standard normal entries, fenced with NaN on every
// side. The test fails if the fence is broken by its end.
func Random(t testing.TB, rng *rand.Rand, rows, cols int) dense.Matrix {
	outer := dense.New(rows+2, cols+3)
	for i := range outer.Data {
		outer.Data[i] = math.NaN()
	}
	m := outer.View(1, 1, rows, cols)
	Fill(m, func(int, int) float64 { return rng.NormFloat64() })
	t.Cleanup(func() {
		Fill(m, func(int, int) float64 { return math.NaN() })
		for _, v := range outer.Data {
			if !math.IsNaN(v) {
				t.Fatalf("a write outside a %d×%d matrix", rows, cols)
			}
		}
	})
	return m
}

// Fill sets every entry of m, and returns m.
func Fill(m dense.Matrix, entry func(i, j int) float64) dense.Matrix {
	for i := range m.Rows {
		for j := range m.Cols {
			m.Set(i, j, entry(i, j))
		}
	}
	return m
}

// Gonum views a matrix that is not empty as gonum's type.
func Gonum(m dense.Matrix) *mat.Dense {
	var out mat.Dense
	out.SetRawMatrix(blas64.General(m))
	return &out
}

// Near fails the test unless every entry of got is within tolerance of want's.
func Near(t testing.TB, what string, got, want dense.Matrix, tolerance float64) {
	t.Helper()
	if got.Rows != want.Rows || got.Cols != want.Cols {
		t.Fatalf("%s is %d×%d, want %d×%d", what, got.Rows, got.Cols, want.Rows, want.Cols)
	}
	for i := range got.Rows {
		for j, v := range got.Row(i) {
			if !(math.Abs(v-want.At(i, j)) <= tolerance) {
				t.Fatalf("%s, %d×%d: entry (%d, %d) is %g, want %g within %g", what, got.Rows, got.Cols, i, j, v, want.At(i, j), tolerance)
			}
		}
	}
}

// SameOnAnyThreads fails the test unless compute gives the same values on one thread and on several.
func SameOnAnyThreads(t testing.TB, what string, compute func() dense.Matrix) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := compute()
	runtime.GOMAXPROCS(7)
	Near(t, what+" on 7 threads", compute(), want, 0)
}
