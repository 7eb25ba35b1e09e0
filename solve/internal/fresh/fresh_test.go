package fresh_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
)

// waves returns n points in three dimensions under a Laplace kernel, with two targets.
func waves(n int) schemas.Gram {
	x := densetest.Fill(dense.New(n, 3), func(i, j int) float64 { return math.Sin(float64((i + 1) * (i + 1) * (j + 1))) })
	y := densetest.Fill(dense.New(n, 2), func(i, c int) float64 {
		return []float64{x.At(i, 0) * x.At(i, 1), math.Cos(7 * float64(i+1))}[c]
	})
	k := densetest.Fill(dense.New(n, n), func(i, j int) float64 { return math.Exp(-floats.Distance(x.Row(i), x.Row(j), 2) / 2) })
	return schemas.Gram{Points: schemas.NewDataset(x, y).Points, K: k}
}

// linear returns n Gaussian points in d dimensions under the kernel x·x′/d. The
// target is the first coordinate plus noise of the given standard deviation.
func linear(seed uint64, n, d int, noise float64) schemas.Gram {
	rng := rand.New(rand.NewPCG(seed, 0))
	x := densetest.Fill(dense.New(n, d), func(int, int) float64 { return rng.NormFloat64() })
	y := densetest.Fill(dense.New(n, 1), func(i, _ int) float64 { return x.At(i, 0) + noise*rng.NormFloat64() })
	k := dense.New(n, n)
	dense.Mul(k, 1/float64(d), x, x.T(), 0)
	return schemas.Gram{Points: schemas.NewDataset(x, y).Points, K: k}
}

// holdOut tests on the rows from first on, and trains on those before.
func holdOut(g schemas.Gram, first int) schemas.Gram {
	g.TrainWeight, g.TestWeight = make([]float64, g.Len()), make([]float64, g.Len())
	floats.AddConst(1, g.TrainWeight[:first])
	floats.AddConst(1, g.TestWeight[first:])
	return g
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func model(t *testing.T, g schemas.Gram) *fresh.Model {
	return must(fresh.New(must(solve.Eigen(t.Context(), g, solve.EigenOptions{}))))
}

func errorAt(t *testing.T, m *fresh.Model, c schemas.Setting) float64 {
	return must(m.Errors(t.Context(), []schemas.Setting{c}))[0]
}

func near(t *testing.T, what any, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*want) {
		t.Errorf("%+v: got %.12g, want %.12g", what, got, want)
	}
}

// refit returns the error at a point of a real fit to the given rows, averaged over label noise.
func refit(g schemas.Gram, rows []int, point int, c schemas.Setting) float64 {
	k := g.K.Take(rows, rows)
	for i := range rows {
		k.Row(i)[i] += c.Ridge
	}
	var weights, fit mat.Dense
	must(0, weights.Solve(densetest.Gonum(k), densetest.Gonum(g.K.Take(rows, []int{point}))))
	fit.Mul(weights.T(), densetest.Gonum(g.Y.Take(rows, nil)))
	miss, size := floats.Distance(fit.RawRowView(0), g.Y.Row(point), 2), weights.Norm(2)
	return miss*miss + float64(g.Y.Cols)*c.Noise*size*size
}

func TestAllRowsGiveRealRefits(t *testing.T) {
	g := waves(45)
	g.TrainWeight, g.TestWeight = make([]float64, 45), make([]float64, 45)
	for i := range 45 {
		g.TrainWeight[i], g.TestWeight[i] = float64(min(i%5, 1)), float64(i%3)
	}
	pool := g.TrainMeasure().Support()
	for _, c := range []schemas.Setting{{}, {Ridge: 1e-3}, {Ridge: 2}, {Ridge: 1e-3, Noise: 0.3}} {
		c.Samples = len(pool)
		m, want := model(t, g), make([]float64, 45)
		for point := range want {
			want[point] = refit(g, slices.DeleteFunc(slices.Clone(pool), func(i int) bool { return i == point }), point, c)
		}
		must(0, m.ByPoint(t.Context(), []schemas.Setting{c}, func(_ int, byPoint []float64, _ float64) {
			for point, got := range byPoint {
				near(t, c, got, want[point], 1e-7)
			}
		}))
		near(t, c, errorAt(t, m, c), floats.Dot(g.TestMeasure(), want), 1e-9)
	}
}

// The expected values are from a direct numpy program of the formulas.
func TestFewerRowsMatchNumpy(t *testing.T) {
	pool, split := model(t, waves(80)), model(t, holdOut(waves(100), 80))
	for _, row := range [][4]float64{
		{5, 1e-3, 0.9824534596393039, 0.9120443660750561},
		{40, 0, 0.9987428132818833, 0.8610874646843523},
		{40, 0.5, 0.6536598314457692, 0.5319186643929787},
		{79, 1e-3, 0.8585595627513499, 0.7252050333484436},
	} {
		c := schemas.Setting{Samples: int(row[0]), Ridge: row[1]}
		near(t, c, errorAt(t, pool, c), row[2], 1e-9)
		near(t, c, errorAt(t, split, c), row[3], 1e-9)
	}
}

// Below M the formula is approximate. On these three dimensions it needs a firm ridge: at 0.1 it runs 9% high.
func TestFewerRowsMatchRealFits(t *testing.T) {
	g, rng := waves(250), rand.New(rand.NewPCG(1, 2))
	g.TestWeight = make([]float64, g.Len())
	for i := range g.TestWeight {
		g.TestWeight[i] = max(0, g.Y.At(i, 0))
	}
	c, q := schemas.Setting{Samples: 20, Ridge: 1, Noise: 0.5}, g.TestMeasure()
	measured := 0.0
	for _, point := range q.Support() {
		for range 40 {
			rows := slices.DeleteFunc(rng.Perm(g.Len()), func(i int) bool { return i == point })[:20]
			measured += q[point] * refit(g, rows, point, c) / 40
		}
	}
	near(t, "reweighted, with label noise", errorAt(t, model(t, g), c), measured, 0.03)
}

func TestFineGridMatchesSingleCases(t *testing.T) {
	for _, g := range []schemas.Gram{holdOut(waves(300), 260), holdOut(linear(1, 300, 5, 0.1), 260)} {
		var cases []schemas.Setting
		for samples := 1; samples <= 260; samples++ {
			for _, ridge := range []float64{0, 1e-4, 1, 1e3} {
				cases = append(cases, schemas.Setting{Samples: samples, Ridge: ridge, Noise: 0.1})
			}
		}
		spectrum := must(solve.Eigen(t.Context(), g, solve.EigenOptions{}))
		grid := must(must(fresh.New(spectrum)).Errors(t.Context(), cases))
		for i := 0; i < len(cases); i += 17 {
			near(t, cases[i], grid[i], errorAt(t, must(fresh.New(spectrum)), cases[i]), 1e-8)
		}
		densetest.SameOnAnyThreads(t, "errors", func() dense.Matrix {
			return dense.Wrap(1, len(cases), must(model(t, g).Errors(t.Context(), cases)))
		})
	}
}

func TestManyOutputsAddUp(t *testing.T) {
	g := waves(30)
	var cases []schemas.Setting
	for samples := 1; samples <= 30; samples += 2 {
		cases = append(cases, schemas.Setting{Samples: samples, Ridge: 0.01})
	}
	two := must(model(t, g).Errors(t.Context(), cases))
	g.Y = g.Y.Take(nil, slices.Repeat([]int{0, 1}, 50))
	for i, hundred := range must(model(t, g).Errors(t.Context(), cases)) {
		near(t, cases[i], hundred, 50*two[i], 1e-10)
	}
}

func TestDegenerateKernels(t *testing.T) {
	lowRank := model(t, linear(1, 300, 5, 1))
	for _, samples := range []int{3, 100, 300} {
		near(t, "rank 5 at ridge 0", errorAt(t, lowRank, schemas.Setting{Samples: samples}),
			errorAt(t, lowRank, schemas.Setting{Samples: samples, Ridge: 1e-8}), 1e-6)
	}
	// A diagonal kernel predicts 0 at every unseen point.
	for _, diagonal := range []float64{0, 1} {
		g := waves(20)
		densetest.Fill(g.K, func(i, j int) float64 { return map[bool]float64{true: diagonal}[i == j] })
		for _, samples := range []int{1, 10, 20} {
			got := errorAt(t, model(t, g), schemas.Setting{Samples: samples})
			near(t, diagonal, got, floats.Dot(g.Y.Data, g.Y.Data)/20, 1e-9)
		}
	}
}

func TestReasonsForNoModel(t *testing.T) {
	for want, change := range map[error]func(*schemas.Spectrum){
		fresh.ErrExact:     func(s *schemas.Spectrum) { s.Exact = true },
		fresh.ErrNoVectors: func(s *schemas.Spectrum) { s.Vector = dense.Matrix{} },
		fresh.ErrNoPoints:  func(s *schemas.Spectrum) { s.Points = nil },
		fresh.ErrNoTargets: func(s *schemas.Spectrum) { s.Coefficient = dense.Matrix{} },
		fresh.ErrWeighted:  func(s *schemas.Spectrum) { s.Points.TrainWeight = []float64{1, 2, 1} },
	} {
		s := must(solve.Eigen(t.Context(), waves(3), solve.EigenOptions{}))
		change(&s)
		if _, err := fresh.New(s); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestScaleOfTheKernelDoesNotMatter(t *testing.T) {
	want := errorAt(t, model(t, waves(30)), schemas.Setting{Samples: 10, Ridge: 0.1})
	for _, scale := range []float64{1e-140, 1e140} {
		g := waves(30)
		floats.Scale(scale, g.K.Data)
		m := model(t, g)
		near(t, scale, errorAt(t, m, schemas.Setting{Samples: 10, Ridge: 0.1 * scale}), want, 1e-10)
		near(t, "an endless ridge", errorAt(t, m, schemas.Setting{Samples: 10, Ridge: math.MaxFloat64}), floats.Dot(g.Y.Data, g.Y.Data)/30, 1e-10)
	}
}
