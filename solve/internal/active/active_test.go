package active

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/iterative"
)

const ridge = 1e-3

func normal(seed uint64, rows, cols int) dense.Matrix {
	rng := rand.New(rand.NewPCG(seed, 0))
	return densetest.Fill(dense.New(rows, cols), func(int, int) float64 { return rng.NormFloat64() })
}

func problem(t *testing.T, x dense.Matrix, y func(x []float64) float64, classes bool) Problem {
	kernel, err := kernels.New(kernels.Options{}, x.Cols, 2)
	if err != nil {
		t.Fatal(err)
	}
	p := Problem{Ridge: ridge, Typical: x, Problem: iterative.Problem{Kernel: kernel, X: x, Weights: slices.Repeat([]float64{1}, x.Rows),
		Y: densetest.Fill(dense.New(x.Rows, 1), func(i, _ int) float64 { return y(x.Row(i)) })}}
	if classes {
		p.Margin = func(f []float64) float64 { return math.Abs(f[0]) }
	}
	return p
}

func side(x []float64) float64 { return math.Copysign(1, x[0]) }

func chosen(t *testing.T, p Problem, pool dense.Matrix, batch, samples int) (ids []int, choice Choice) {
	choice, err := Choose(t.Context(), p, func(each func(schemas.Dataset) error) error {
		for ids := range slices.Chunk(schemas.Sequence(pool.Rows), batch) {
			if err := each(schemas.Dataset{Points: schemas.Points{ID: ids}, X: pool.View(int(ids[0]), 0, len(ids), pool.Cols)}); err != nil {
				return err
			}
		}
		return nil
	}, samples, 0)
	for _, row := range choice.Rows {
		ids = append(ids, int(row.ID))
	}
	if err != nil || len(slices.Compact(slices.Sorted(slices.Values(ids)))) != samples {
		t.Fatalf("got %v, %v; want %d different rows", ids, err, samples)
	}
	return ids, choice
}

// solved returns K(at, x)(K(x, x) + λI)⁻¹b, where a nil b is K(x, at), by gonum.
func solved(t *testing.T, x dense.Matrix, at []float64, b []float64) float64 {
	k := func(a, b []float64) float64 { return math.Exp(-floats.Distance(a, b, 2) / 2) }
	a, column := mat.NewDense(x.Rows, x.Rows, nil), mat.NewVecDense(x.Rows, nil)
	a.Apply(func(i, j int, _ float64) float64 { return k(x.Row(i), x.Row(j)) }, a)
	for i := range x.Rows {
		a.Set(i, i, 1+ridge)
		column.SetVec(i, k(x.Row(i), at))
	}
	var z mat.VecDense
	if err := z.SolveVec(a, column); err != nil {
		t.Fatal(err)
	}
	if b == nil {
		return mat.Dot(&z, column)
	}
	return floats.Dot(z.RawVector().Data, b)
}

func TestTargetsFollowGreedyRefits(t *testing.T) {
	p, pool := problem(t, normal(1, 14, 2), func(x []float64) float64 { return math.Sin(3 * x[0]) }, false), normal(2, 20, 2)
	weights := make([]float64, pool.Rows)
	for i := range weights {
		order := dense.Sequence(p.X.Rows)
		slices.SortFunc(order, func(a, b int) int {
			return int(math.Copysign(1, floats.Distance(p.X.Row(a), pool.Row(i), 2)-floats.Distance(p.X.Row(b), pool.Row(i), 2)))
		})
		for _, row := range order[:10] {
			others := slices.Delete(dense.Sequence(p.X.Rows), row, row+1)
			weights[i] += math.Pow(p.Y.At(row, 0)-solved(t, p.X.Take(others, nil), p.X.Row(row), p.Y.Take(others, nil).Clone().Data), 2)
		}
	}
	ids, _ := chosen(t, p, pool, 7, 6)
	for step, id := range ids {
		explained := make([]float64, pool.Rows)
		for j := range explained {
			for i, w := range weights {
				explained[j] += w * solved(t, dense.Stack(p.X, pool.Take(append(ids[:step:step], j), nil)), pool.Row(i), nil)
			}
		}
		if best := floats.MaxIdx(explained); best != id {
			t.Errorf("step %d took row %d, and row %d lowers the variance most", step, id, best)
		}
	}
}

func TestClassesGoByMarginAndPassOverCopies(t *testing.T) {
	const distinct, copies, samples = 400, 30, 20
	p, base := problem(t, normal(1, 200, 3), side, true), normal(2, distinct, 3)
	for _, jitter := range []float64{0, 1e-3} {
		pool := normal(3, distinct*copies, 3)
		densetest.Fill(pool, func(i, j int) float64 { return base.At(i%distinct, j) + jitter*pool.At(i, j) })
		ids, _ := chosen(t, p, pool, 1000, samples)
		originals, away := map[int]bool{}, 0.0
		for _, id := range ids {
			originals[id%distinct], away = true, away+math.Abs(pool.At(id, 0))/samples
		}
		// Random rows lie √(2/π) = 0.8 from the boundary.
		if len(originals) != samples || away > 0.3 {
			t.Errorf("jitter %g: %d distinct rows, %.2f from the boundary", jitter, len(originals), away)
		}
	}
}

// The features are enough for single precision, and the weights so large that its rounding shows.
func TestMarginsUnderTheBarAreExact(t *testing.T) {
	p, pool := problem(t, normal(1, 100, 20), side, true), normal(2, 960, 20)
	m := margins{Problem: p, alpha: normal(3, 1, 100)}
	floats.Scale(1e4, m.alpha.Data)
	want, _ := m.by(t.Context(), p.Kernel.Product, pool)
	for _, bar := range []float64{math.Inf(1), slices.Sorted(slices.Values(want))[100]} {
		got, err := m.below(t.Context(), bar, pool)
		for i := range want {
			if err != nil || want[i] <= bar && math.Abs(got[i]-want[i]) > 1e-9 || want[i] > bar && got[i] <= bar {
				t.Fatalf("row %d under a bar of %g: got %g, %v; want %g", i, bar, got[i], err, want[i])
			}
		}
	}
}

func TestCopiesComeLast(t *testing.T) {
	ids, choice := chosen(t, problem(t, normal(1, 50, 2), side, true), dense.Wrap(5, 2, []float64{0, 0, 0, 0, 0, 0, 2, 2, 0, 0}), 2, 4)
	if choice.Copies != 2 || !slices.Contains(ids[:2], 3) {
		t.Errorf("got %v, with %d copies", ids, choice.Copies)
	}
}

func TestRoundsDependOnNeitherBatchesNorThreads(t *testing.T) {
	pool := normal(2, 700, 4)
	for _, classes := range []bool{false, true} {
		p := problem(t, normal(1, 30, 4), side, classes)
		want, _ := chosen(t, p, pool, 700, roundSize+1)
		threads := runtime.GOMAXPROCS(3)
		got, _ := chosen(t, p, pool, 99, roundSize+1)
		if runtime.GOMAXPROCS(threads); !slices.Equal(got, want) {
			t.Errorf("classes %v: the choices differ", classes)
		}
	}
}

func TestNearestOfAllStartsWithTheNearest(t *testing.T) {
	line := densetest.Fill(dense.New(100, 1), func(i, _ int) float64 { return float64(i) })
	nearest, err := neighbours(t.Context(), dense.Wrap(2, 1, []float64{-1, 50.2}), line)
	if rows := nearestOfAll(nearest); err != nil || len(rows) != 2*nearby || !slices.Equal(rows[:6], []int{0, 50, 1, 51, 2, 49}) {
		t.Errorf("got %v, %v", rows, err)
	}
}
