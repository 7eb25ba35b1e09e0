//go:build cudatest

package cuda

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
)

// open returns the stand-in's GPU, with transfers of a few rows, and a function that
// returns the symbols called since it was last asked. It fails the test if they left memory held.
func open(t *testing.T) (g *GPU, calls func() []string) {
	g, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	stagingSize, g.staging = 100, nil
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("FAKE_CUDA_LOG", log)
	calls = func() (symbols []string) {
		text, _ := os.ReadFile(log)
		os.Remove(log)
		for line := range strings.Lines(string(text)) {
			symbols = append(symbols, strings.Fields(line)[0])
		}
		if symbols != nil && !strings.HasSuffix(string(text), " 0\n") {
			t.Fatalf("GPU memory has leaked:\n%s", text)
		}
		return symbols
	}
	t.Cleanup(func() { calls() })
	return g, calls
}

// brownian returns min(i, j) + 1, fenced, with -7 above the diagonal. Its Cholesky factor is all ones.
func brownian(t *testing.T, n int) dense.Matrix {
	return densetest.Fill(densetest.Random(t, rand.New(rand.NewPCG(1, 0)), n, n), func(i, j int) float64 {
		if j > i {
			return -7
		}
		return float64(j + 1)
	})
}

// steps runs each step on a matrix of n rows.
func steps(t *testing.T, g *GPU, n int) map[string]func(context.Context) error {
	return map[string]func(context.Context) error{
		"product":                func(ctx context.Context) error { return g.Mul(ctx, dense.New(n, n), brownian(t, n), brownian(t, n)) },
		"Cholesky factorisation": func(ctx context.Context) error { _, err := g.Cholesky(ctx, brownian(t, n)); return err },
		"triangular inverse":     func(ctx context.Context) error { return g.InvertLower(ctx, brownian(t, n)) },
		"eigendecomposition":     func(ctx context.Context) error { _, err := g.Eigen(ctx, brownian(t, n), dense.New(n, n)); return err },
	}
}

func TestProductsOfEveryShapeAgainstGonum(t *testing.T) {
	g, _ := open(t)
	rng := rand.New(rand.NewPCG(2, 0))
	operand := func(rows, cols int, transposed bool) (dense.Operand, mat.Matrix) {
		if transposed {
			m := densetest.Random(t, rng, cols, rows)
			return m.T(), densetest.Gonum(m).T()
		}
		m := densetest.Random(t, rng, rows, cols)
		return m, densetest.Gonum(m)
	}
	for _, shape := range [][3]int{{1, 1, 1}, {3, 5, 7}, {40, 1, 9}, {2, 130, 101}, {33, 33, 33}} {
		for transposes := range 4 {
			a, gonumA := operand(shape[0], shape[1], transposes&1 > 0)
			b, gonumB := operand(shape[1], shape[2], transposes&2 > 0)
			got, want := densetest.Random(t, rng, shape[0], shape[2]), dense.New(shape[0], shape[2])
			densetest.Gonum(want).Mul(gonumA, gonumB)
			if err := g.Mul(t.Context(), got, a, b); err != nil {
				t.Fatal(err)
			}
			densetest.Near(t, "ab", got, want, 1e-13)
		}
	}
}

func TestProductOfViewsOfOneMatrix(t *testing.T) {
	g, _ := open(t)
	a := densetest.Random(t, rand.New(rand.NewPCG(3, 0)), 20, 30)
	for _, b := range []dense.Matrix{a.View(0, 0, 20, 11), a} {
		want := dense.New(30, b.Cols)
		densetest.Gonum(want).Mul(densetest.Gonum(a).T(), densetest.Gonum(b))
		got := dense.New(30, b.Cols)
		if err := g.Mul(t.Context(), got, a.T(), b); err != nil {
			t.Fatal(err)
		}
		densetest.Near(t, "aᵀb", got, want, 1e-13)
	}
}

func TestBrownianMotionsFactorInverseAndSpectrum(t *testing.T) {
	g, _ := open(t)
	for _, n := range []int{1, 2, 10, 11, 101} {
		l := brownian(t, n)
		if positive, err := g.Cholesky(t.Context(), l); err != nil || positive != n {
			t.Fatal(positive, err)
		}
		want := densetest.Fill(brownian(t, n), func(i, j int) float64 { return map[bool]float64{true: 1, false: -7}[j <= i] })
		densetest.Near(t, "L, with the upper triangle as it was", l, want, 0)

		if err := g.InvertLower(t.Context(), l); err != nil {
			t.Fatal(err)
		}
		densetest.Near(t, "L⁻¹", l, densetest.Fill(want, func(i, j int) float64 { return map[int]float64{0: 1, 1: -1}[i-j] }), 0)

		// With θ = (2k + 1)π/(2n + 1), mode k is sin((j + 1)θ), and its eigenvalue is 1/(4 sin²(θ/2)).
		theta := func(k int) float64 { return float64(2*k+1) * math.Pi / float64(2*n+1) }
		spectrum := densetest.Fill(dense.New(1, n), func(_, k int) float64 { return 0.25 / math.Pow(math.Sin(theta(k)/2), 2) })
		a := brownian(t, n)
		for _, vectors := range []dense.Matrix{{}, a} {
			values, err := g.Eigen(t.Context(), a, vectors)
			if err != nil {
				t.Fatal(err)
			}
			densetest.Near(t, "the eigenvalues", dense.Wrap(1, n, values), spectrum, 1e-14*values[0])
		}
		densetest.Near(t, "the eigenvectors", a, densetest.Fill(want, func(k, j int) float64 {
			return math.Copysign(2, a.At(k, 0)) * math.Sin(float64(j+1)*theta(k)) / math.Sqrt(float64(2*n+1))
		}), 1e-9)
	}
}

func TestCholeskyCountsThePositivePivots(t *testing.T) {
	g, _ := open(t)
	for _, index := range []int{0, 7, 99} {
		for _, pivot := range []float64{0, -2, math.NaN()} {
			a := brownian(t, 100)
			a.Set(index, index, float64(index)+pivot)
			if positive, err := g.Cholesky(t.Context(), a); err != nil || positive != index {
				t.Errorf("pivot %d is %g: got %d and %v", index, pivot, positive, err)
			}
		}
	}
}

func TestEveryCallMayFail(t *testing.T) {
	g, calls := open(t)
	for name, step := range steps(t, g, 12) {
		if err := step(t.Context()); err != nil {
			t.Fatal(err)
		}
		counts := map[string]int{}
		for _, symbol := range calls() {
			counts[symbol]++
			t.Setenv("FAKE_CUDA_FAIL", fmt.Sprintf("%s:%d:999", symbol, counts[symbol]))
			want := fmt.Sprintf("%s of 12 rows: CUDA reports an error (%s gave status 999)", name, symbol)
			if err := step(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("call %d: got %v, want %q", counts[symbol], err, want)
			}
			calls()
		}
		if t.Setenv("FAKE_CUDA_FAIL", ""); len(counts) < 5 {
			t.Errorf("the %s called only %v", name, counts)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	g, _ := open(t)
	for _, c := range []struct{ step, variable, value, want string }{
		{"product", "FAIL", "cudaMalloc:2:2", outOfMemory},
		{"product", "FAIL", "cublasDgemm_v2_64:1:7", refused},
		{"product", "MEMORY", "200000", "needs 240 kB of GPU memory and 200 kB is free"},
		{"Cholesky factorisation", "FAIL", "cusolverDnXpotrf:1:2", outOfMemory},
		{"Cholesky factorisation", "FAIL", "info:1:-4", "refuses argument 4"},
		{"Cholesky factorisation", "MEMORY", "80000", "needs 80.8 kB of GPU memory"}, // only the workspace is too much
		{"triangular inverse", "FAIL", "cusolverDnXtrtri_bufferSize:1:3", refused},
		{"triangular inverse", "FAIL", "info:1:5", "singular"},
		{"eigendecomposition", "FAIL", "info:1:1", "did not converge"},
		{"eigendecomposition", "MEMORY", "1000", "needs 400 kB of GPU memory"},
	} {
		t.Run(c.value, func(t *testing.T) {
			t.Setenv("FAKE_CUDA_"+c.variable, c.value)
			if err := steps(t, g, 100)[c.step](t.Context()); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

// expiring is a context that is cancelled once it has been asked so many times.
type expiring struct {
	context.Context
	left int
}

func (e *expiring) Err() error {
	if e.left--; e.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationAtAnyPointFreesTheMemory(t *testing.T) {
	g, calls := open(t)
	for name, step := range steps(t, g, 12) {
		var made []int
		for left := 0; ; left++ {
			err := step(&expiring{t.Context(), left})
			if made = append(made, len(calls())); err == nil {
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if made[0] > 1 || len(made) < 8 {
			t.Errorf("the %s does not stop early: it made %v calls", name, made)
		}
	}
}

func TestCancellationEndsTheWaitForATurn(t *testing.T) {
	g, _ := open(t)
	release := make(chan struct{})
	defer close(release)
	g.turns <- func() { <-release }
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if err := g.InvertLower(ctx, brownian(t, 3)); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// The card has room for one step, and the stand-in aborts on a call from a second thread.
func TestConcurrentCallersTakeTurns(t *testing.T) {
	g, _ := open(t)
	t.Setenv("FAKE_CUDA_MEMORY", "30000")
	var callers sync.WaitGroup
	for n := 40; n < 60; n++ {
		a := brownian(t, n)
		callers.Go(func() {
			if positive, err := g.Cholesky(t.Context(), a); err != nil || positive != n || a.At(n-1, n-1) != 1 {
				t.Errorf("%d rows: %d positive pivots, error %v", n, positive, err)
			}
		})
	}
	callers.Wait()
}
