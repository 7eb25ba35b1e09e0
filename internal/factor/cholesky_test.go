package factor

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/simd"
)

// graded returns a matrix whose eigenvalues fall evenly, in logarithm, from top to bottom.
func graded(t *testing.T, rng *rand.Rand, n int, top, bottom float64) dense.Matrix {
	values := make([]float64, n)
	for i := range values {
		values[i] = top * math.Pow(bottom/top, share(i, n-1))
	}
	rng.Shuffle(n, func(i, j int) { values[i], values[j] = values[j], values[i] })
	return withSpectrum(t, rng, values)
}

func TestCholeskyReproducesTheMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	for _, n := range sizes() {
		for _, top := range []float64{1, 1e-200, 1e200} {
			a := graded(t, rng, n, top, top*1e-13)
			want := a.Clone()
			if err := Cholesky(t.Context(), a); err != nil {
				t.Fatal(err)
			}
			l := dense.New(n, n)
			for i := range n {
				copy(l.Row(i), a.Row(i)[:i+1])
			}
			dense.MulLower(a, 1, l, l.T(), 0)
			densetest.Near(t, "LLᵀ, with the upper triangle as it was", a, want, bound(n)*top)
		}
	}
}

func TestCholeskySolveAndInverse(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 0))
	for _, n := range append(sizes(), 401) {
		const condition = 100
		l := graded(t, rng, n, 1, 1.0/condition)
		a, x, b := l.Clone(), densetest.Random(t, rng, n, 5), densetest.Random(t, rng, n, 5)
		if err := Cholesky(t.Context(), l); err != nil {
			t.Fatal(err)
		}
		dense.Mul(b, 1, a, x, 0)
		CholeskySolve(l, b)
		densetest.Near(t, "the solution", b, x, condition*bound(n))

		if err := CholeskyInverse(t.Context(), l); err != nil {
			t.Fatal(err)
		}
		product := dense.New(n, n)
		dense.Mul(product, 1, a, l, 0)
		densetest.Near(t, "AA⁻¹", product, identity(n), condition*bound(n))
		densetest.Near(t, "the inverse's transpose", l.Transposed(), l, 0)
	}
}

func TestCholeskyNamesTheFailingPivot(t *testing.T) {
	for _, index := range []int{0, 7, 100, 199} {
		for _, value := range []float64{0, -2, math.NaN()} {
			a := identity(200)
			a.Set(index, index, value)
			pivot, ok := errors.AsType[*PivotError](Cholesky(t.Context(), a))
			if !ok || pivot.Index != index {
				t.Errorf("pivot %d is %g: got %v", index, value, pivot)
			}
		}
	}
}

func TestReductionSolvesAtEveryShift(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 0))
	for i, n := range sizes() {
		top, cols := []float64{1, 1e-200, 1e200}[i%3], []int{2, 5, 50, 53}[i%4]
		a, y := graded(t, rng, n, top, top/100), densetest.Random(t, rng, n, cols)
		shifts := []float64{0, -1.5 * top, top / 10, 50 * top}
		solver, err := Reduce(t.Context(), a.Clone(), dense.Matrix{})
		if err != nil {
			t.Fatal(err)
		}
		x := densetest.Random(t, rng, len(shifts)*cols, n)
		definite, err := solver.Solve(t.Context(), x, shifts, y)
		if err != nil || !slices.Equal(definite, []bool{true, false, true, true}) {
			t.Fatalf("%d rows: definite is %v, error %v", n, definite, err)
		}
		for k, shift := range shifts {
			solution := x.View(cols*k, 0, cols, n).Transposed()
			if !definite[k] {
				densetest.Near(t, "a failed solution", solution, dense.New(n, cols), 0)
				continue
			}
			got := solution.Clone()
			dense.Mul(got, 1, a, solution, shift)
			densetest.Near(t, "(A + λI)x", got, y, 100*bound(n))
		}
	}
}

func TestInversesAgainstGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 0))
	for i, n := range append(sizes(), 530) {
		top, cols := []float64{1, 1e-100, 1e100}[i%3], []int{0, 1, 3, 25}[i%4]
		a, y := graded(t, rng, n, top, top/100), densetest.Random(t, rng, n, cols)
		shifts := []float64{0, -1.5 * top, top / 10}
		if n < 100 {
			shifts = slices.Repeat(shifts, 4)
		}
		r, err := Reduce(t.Context(), a.Clone(), y)
		if err != nil {
			t.Fatal(err)
		}
		if _, _, err := r.Project(t.Context()); err != nil {
			t.Fatal(err)
		}
		others := densetest.Random(t, rng, i%3*13, n)
		got, err := r.inverses(t.Context(), shifts, others.Clone(), false)
		if err != nil {
			t.Fatal(err)
		}
		for s, shift := range shifts {
			if got.Definite[s] != (shift >= 0) {
				t.Fatalf("%d rows: definite is %v", n, got.Definite)
			}
			inverse, shifted := dense.New(n, n), identity(n)
			dense.Mul(shifted, 1, a, identity(n), shift)
			if shift >= 0 {
				if err := densetest.Gonum(inverse).Inverse(densetest.Gonum(shifted)); err != nil {
					t.Fatal(err)
				}
			}
			for first, rows := range map[int]dense.Matrix{0: identity(n), n: others} {
				solved, solution := dense.New(rows.Rows, n), dense.New(cols, rows.Rows)
				dense.Mul(solved, 1, rows, inverse, 0)
				dense.Mul(solution, 1, y.T(), solved.T(), 0)
				diagonal := densetest.Fill(dense.New(1, rows.Rows), func(_, j int) float64 { return floats.Dot(rows.Row(j), solved.Row(j)) })
				densetest.Near(t, "the diagonal", got.Diagonal.View(s, first, 1, rows.Rows), diagonal, 1e4*bound(n)/top)
				densetest.Near(t, "the solution", got.Solution.View(s*cols, first, cols, rows.Rows), solution, 1e4*bound(n)/top)
			}
		}
	}
}

func TestSinglePrecisionIsUsedOnlyWhereItKeepsSixDigits(t *testing.T) {
	if simd.PairedTile(1) == nil {
		t.Skip("this path has no product in single precision")
	}
	rng := rand.New(rand.NewPCG(10, 0))
	r, err := Reduce(t.Context(), graded(t, rng, leastSingleRows+1, 1, 1e-8), dense.Matrix{})
	if err != nil {
		t.Fatal(err)
	}
	shifts := []float64{leastSingleEigenvalue * r.scale, 10}
	if !r.singleSuffices(t.Context(), shifts) || r.singleSuffices(t.Context(), []float64{1, 1e-6}) {
		t.Error("single precision is for the larger shifts alone")
	}
	logarithms := func(single bool) dense.Matrix {
		got, err := r.inverses(t.Context(), shifts, dense.Matrix{}, single)
		if err != nil {
			t.Fatal(err)
		}
		return densetest.Fill(got.Diagonal, func(i, j int) float64 { return math.Log(got.Diagonal.At(i, j)) })
	}
	densetest.Near(t, "the diagonal", logarithms(true), logarithms(false), 1e-6)
	densetest.SameOnAnyThreads(t, "the diagonal", func() dense.Matrix { return logarithms(true) })
}

// calls runs each factorisation on a copy of a.
func calls(a dense.Matrix) map[string]func(context.Context) error {
	return map[string]func(context.Context) error{
		"Cholesky":        func(ctx context.Context) error { return Cholesky(ctx, a.Clone()) },
		"CholeskyInverse": func(ctx context.Context) error { return CholeskyInverse(ctx, a.Clone()) },
		"Eigen":           func(ctx context.Context) error { _, _, err := Eigen(ctx, a.Clone()); return err },
		"Project":         func(ctx context.Context) error { _, _, err := Project(ctx, a.Clone(), dense.Matrix{}); return err },
		"Reduce":          func(ctx context.Context) error { _, err := Reduce(ctx, a.Clone(), dense.Matrix{}); return err },
	}
}

func TestEmptyMatrix(t *testing.T) {
	for name, call := range calls(dense.Matrix{}) {
		if err := call(t.Context()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNaNAndInfAreRefused(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		a := identity(60)
		a.Set(50, 3, bad)
		for _, name := range []string{"Eigen", "Project", "Reduce"} {
			if err := calls(a)[name](t.Context()); !errors.Is(err, ErrNotFinite) {
				t.Errorf("%s with %g: got %v", name, bad, err)
			}
		}
		if _, _, err := TridiagonalEigen(t.Context(), []float64{1, 2}, []float64{bad}); !errors.Is(err, ErrNotFinite) {
			t.Errorf("TridiagonalEigen with %g: got %v", bad, err)
		}
	}
}

func TestProgressRisesToOneAndCancellationStopsIt(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds without vector instructions")
	}
	for name, call := range calls(identity(500)) {
		for _, stopAt := range []float64{0.1, 0.5, 0.9, 2} {
			ctx, cancel := context.WithCancel(t.Context())
			var mutex sync.Mutex
			var heard []float64
			err := call(job.WithMonitor(ctx, job.Monitor{Progress: func(_ string, fraction float64) {
				mutex.Lock()
				defer mutex.Unlock()
				if heard = append(heard, fraction); fraction >= stopAt {
					cancel()
				}
			}}))
			cancel()
			if stopAt < 1 && !errors.Is(err, context.Canceled) {
				t.Errorf("%s, cancelled at %g: got %v", name, stopAt, err)
			}
			if stopAt > 1 && (err != nil || !slices.IsSorted(heard) || heard[len(heard)-1] != 1) {
				t.Errorf("%s: error %v, progress %v", name, err, heard)
			}
		}
	}
}

func TestInvertLowerGivesTheInverse(t *testing.T) {
	for _, n := range []int{1, 47, 49, 250, 391} {
		l := densetest.Fill(dense.New(n, n), func(i, j int) float64 { return math.Sin(float64(i*n+j)) / float64(n) })
		w := densetest.Fill(dense.New(n, n), func(int, int) float64 { return math.NaN() })
		for i := range n {
			l.Row(i)[i] += 2
			clear(l.Row(i)[i+1:])
			copy(w.Row(i), l.Row(i)[:i+1])
		}
		if err := InvertLower(t.Context(), w); err != nil {
			t.Fatal(err)
		}
		product := dense.New(n, n)
		dense.Mul(product, 1, w, l, 0)
		for i := range n {
			product.Row(i)[i]--
			if gap := floats.Norm(product.Row(i), 2); !(gap < 1e-14) {
				t.Fatalf("%d rows: row %d of WL is %g from the identity's", n, i, gap)
			}
		}
	}
}
