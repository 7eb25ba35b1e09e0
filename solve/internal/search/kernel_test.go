package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// line returns points from 0 to 1, with a noisy function of them.
func line(n int, f func(float64) float64) schemas.Dataset {
	rng, x, y := rand.New(rand.NewPCG(1, 2)), dense.New(n, 1), dense.New(n, 1)
	for i := range n {
		x.Data[i] = rng.Float64()
		y.Data[i] = f(x.Data[i]) + 0.02*rng.NormFloat64()
	}
	return schemas.NewDataset(x, y)
}

func searchOn(t *testing.T, data schemas.Dataset, asked kernels.Options, ridges []float64) Result {
	t.Helper()
	points, rows := Sample(data.Points, 1000, 0)
	found, err := Kernels{Asked: asked, Sample: schemas.Dataset{Points: points, X: data.X.Take(rows, nil)}, Metric: metric.MAE,
		Median: func(kernels.Options) (float64, error) { return 0.3, nil }, Ridges: ridges, DefaultRidge: 1e-3}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// refit returns the squared and the absolute error of the rbf kernel, with a fit of its own for each tested point.
func refit(t *testing.T, data schemas.Dataset, bandwidth, ridge float64) (squared, absolute float64) {
	k := func(i, j int) float64 {
		z := (data.X.Data[i] - data.X.Data[j]) / bandwidth
		return math.Exp(-z * z / 2)
	}
	for i, weight := range data.TestMeasure() {
		rows := slices.DeleteFunc(data.TrainMeasure().Support(), func(j int) bool { return j == i || data.Group != nil && data.Group[j] == data.Group[i] })
		a, alpha, residual := mat.NewDense(len(rows), len(rows), nil), mat.VecDense{}, data.Y.Data[i]
		a.Apply(func(r, c int, _ float64) float64 { return k(rows[r], rows[c]) + ridge*float64(1-min(1, max(r-c, c-r))) }, a)
		if err := alpha.SolveVec(a, mat.NewVecDense(len(rows), data.Y.Take(rows, nil).Data)); err != nil {
			t.Fatal(err)
		}
		for r, row := range rows {
			residual -= alpha.AtVec(r) * k(i, row)
		}
		squared, absolute = squared+weight*residual*residual, absolute+weight*math.Abs(residual)
	}
	return squared, absolute
}

func TestLossesAreThoseOfRefits(t *testing.T) {
	const n = 45
	plain := line(n, func(x float64) float64 { return math.Sin(6 * x) })
	shifted, grouped := plain, plain
	shifted.TrainWeight, shifted.TestWeight = slices.Repeat([]float64{1, 0, 1}, n/3), slices.Repeat([]float64{0, 3, 1}, n/3)
	for i := range n {
		grouped.Group = append(grouped.Group, int64(i/4))
	}
	both := shifted
	both.Group = grouped.Group
	ridges := []float64{1e-5, 1e-3, 0.01, 0.1, 1}
	for name, data := range map[string]schemas.Dataset{"plain": plain, "shifted": shifted, "grouped": grouped, "both": both} {
		for _, c := range searchOn(t, data, kernels.Options{Kernel: "rbf", Bandwidth: kernels.Bandwidth{Best: true}}, ridges).Tried[:3] {
			squared, absolute := make([]float64, len(ridges)), make([]float64, len(ridges))
			for r, ridge := range ridges {
				squared[r], absolute[r] = refit(t, data, 0.3*c.Kernel.Bandwidth.Value, ridge)
			}
			r := floats.MinIdx(squared)
			if c.Ridge != ridges[r] || math.Abs(c.Squared.Value/squared[r]-1) > 1e-6 || math.Abs(c.Metric.Value/absolute[r]-1) > 1e-6 {
				t.Errorf("%s, %v: got %g and %g at ridge %g, want %g and %g at %g", name, c.Kernel.Bandwidth, c.Squared.Value, c.Metric.Value, c.Ridge, squared[r], absolute[r], ridges[r])
			}
		}
	}
}

// At the first bandwidths a smooth kernel sees none of the ripples, so its error there is level.
func TestBandwidthsWidenToFineDetail(t *testing.T) {
	found := searchOn(t, line(200, func(x float64) float64 { return x + math.Sin(120*x) }), kernels.Options{Kernel: kernels.Best}, AllRidges())
	if best := found.Best; best.Kernel.Bandwidth.Value > 0.2 || best.Squared.Value > 4*0.02*0.02 || found.Default.Squared.Value < 10*best.Squared.Value {
		t.Errorf("got %+v with error %g, and the default's is %g", best.Kernel, best.Squared.Value, found.Default.Squared.Value)
	}
}

func TestBandwidthsWidenToAStraightLine(t *testing.T) {
	found := searchOn(t, line(60, func(x float64) float64 { return 5 * x }), kernels.Options{Kernel: "rbf", Bandwidth: kernels.Bandwidth{Best: true}}, []float64{1e-6})
	if found.Best.Kernel.Bandwidth.Value <= slices.Max(firstMultiples) {
		t.Errorf("got %v", found.Best.Kernel.Bandwidth)
	}
}

func TestSampleKeepsGroupsWholeUnlessTooFewFit(t *testing.T) {
	for _, c := range []struct{ size, groups, each int }{{4, 25, 4}, {100, 10, 10}, {25, 20, 5}} {
		points := line(1000, math.Sin).Points
		for i := range 1000 {
			points.Group = append(points.Group, int64(i%(1000/c.size)))
		}
		sample, rows := Sample(points, 100, 3)
		counts := map[int64]int{}
		for i, row := range rows {
			if counts[points.Group[row]]++; sample.ID[i] != points.ID[row] {
				t.Fatalf("point %d is not row %d", i, row)
			}
		}
		for _, count := range counts {
			if count != c.each || len(counts) != c.groups {
				t.Fatalf("%+v: got %v", c, counts)
			}
		}
	}
}

func meanLoss(losses []float64) Loss {
	mean := floats.Sum(losses) / float64(len(losses))
	floats.AddConst(-mean, losses)
	return NewLoss(mean, 1/float64(len(losses)), losses, nil)
}

// Every candidate's true loss is 1, and the lowest of 20 means of 100 is 1 − 1.87/√100 on average.
func TestOptimismUndoesAChoiceAmongEquals(t *testing.T) {
	const samples = 100
	rng := rand.New(rand.NewPCG(3, 4))
	var seen, corrected float64
	for range samples {
		var r rule
		for range 20 {
			losses := make([]float64, 100)
			for i := range losses {
				losses[i] = 1 + rng.NormFloat64()
			}
			loss := meanLoss(losses)
			r.candidates = append(r.candidates, Candidate{Squared: loss, Metric: loss})
		}
		seen, corrected = seen+r.best().Metric.Value/samples, corrected+r.best().Metric.Value*r.optimism(0).Metric/samples
	}
	if math.Abs(seen-0.813) > 0.02 || math.Abs(corrected-1) > 0.02 {
		t.Errorf("the choice's loss is %g, and %g when corrected", seen, corrected)
	}
}

func TestNearTiesGoToTheSmootherLoss(t *testing.T) {
	mistakes := func(first, end int, squared float64) Candidate {
		losses := make([]float64, 1000)
		floats.AddConst(1, losses[first:end])
		return Candidate{Squared: Loss{Value: squared}, Metric: meanLoss(losses)}
	}
	// The second differs from the first on 21 rows and by one mistake; the third by 50.
	candidates := []Candidate{mistakes(0, 50, 3), mistakes(10, 61, 2), mistakes(0, 100, 1)}
	if stepped, smooth := (rule{candidates, true}).best(), (rule{candidates, false}).best(); stepped.Squared.Value != 2 || smooth.Squared.Value != 3 {
		t.Errorf("chose %g and %g", stepped.Squared.Value, smooth.Squared.Value)
	}
}

// One loss is higher by 1 in six groups of ten, and lower by 1 in four. That is t = 0.6 by groups, and 6 by rows.
func TestDifferCountsGroups(t *testing.T) {
	group, weights, higher := make([]int, 1000), slices.Repeat([]float64{1e-3}, 1000), make([]float64, 1000)
	for i := range group {
		group[i], higher[i] = i/100, 2+math.Copysign(1, float64(599-i))
	}
	loss := func(losses []float64) forecast.Loss {
		influence := make([]float64, len(losses))
		return forecast.Loss{Value: forecast.MeanInfluence(influence, weights, losses), Tested: influence, Trained: influence}
	}
	a, b := loss(higher), loss(slices.Repeat([]float64{2}, 1000))
	if byGroups, byRows := Differ(a, b, forecast.NewSampling(group, weights)), Differ(a, b, forecast.NewSampling(nil, weights)); byGroups || !byRows {
		t.Errorf("they differ by groups: %v, and by rows: %v", byGroups, byRows)
	}
}
