package fits_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/mercer"
)

func laplace(a, b []float64) float64 { return math.Exp(-floats.Distance(a, b, 2) / 3) }

// pool returns n points in 5 dimensions, of which the last ten repeat the first ten with other targets.
func pool(t *testing.T, n int, kernel func(a, b []float64) float64) (fits.Kernel, fits.Task) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, y := densetest.Random(t, rng, n, 5), densetest.Random(t, rng, n, 2)
	dense.Copy(x.View(n-10, 0, 10, 5), x.View(0, 0, 10, 5))
	k := densetest.Fill(dense.New(n, n), func(i, j int) float64 { return kernel(x.Row(i), x.Row(j)) })
	return fits.Kernel{K: k}, fits.NewTask(schemas.Points{ID: schemas.Sequence(n), Y: y})
}

// pseudoinverseFit predicts with gonum's SVD on the draws as they came, repeats and all.
func pseudoinverseFit(k dense.Matrix, rows []int, y dense.Matrix, ridge float64) dense.Matrix {
	a := k.Take(rows, rows)
	for i := range rows {
		a.Row(i)[i] += ridge
	}
	var svd mat.SVD
	var alpha mat.Dense
	svd.Factorize(densetest.Gonum(a), mat.SVDThin)
	svd.SolveTo(&alpha, densetest.Gonum(y), svd.Rank(1e-12))
	f := dense.New(y.Cols, k.Cols)
	densetest.Gonum(f).Mul(alpha.T(), densetest.Gonum(k.Take(rows, nil)))
	return f
}

func TestFitsMatchThePseudoinverse(t *testing.T) {
	few, many := []float64{0, 0.1}, append(floats.LogSpan(make([]float64, 20), 1e-3, 10), 0)
	for name, kernel := range map[string]func(a, b []float64) float64{"laplace": laplace, "rank 5": floats.Dot} {
		for _, holdout := range []bool{false, true} {
			for _, ridges := range [][]float64{few, many} {
				k, task := pool(t, 150, kernel)
				task.Holdout, task.Noise = holdout, 0.3
				sizes := []int{1, 5, 6, 7, 40, 140}
				if len(ridges) > 2 {
					sizes = []int{1, 6, 45}
				}
				sample := task.Draw(140, 3, 0)
				p, err := k.Fit(t.Context(), sample, sizes, ridges)
				if err != nil {
					t.Fatal(err)
				}
				f, _ := p.Predict(k.K)
				for s, size := range sizes {
					for r, ridge := range ridges {
						want := pseudoinverseFit(k.K, sample.Rows[:size], sample.Y.View(0, 0, size, 2), ridge)
						what := fmt.Sprintf("%s, holdout %v, P %d, ridge %g", name, holdout, size, ridge)
						densetest.Near(t, what, p.Of(f, s, r), want, 1e-8)
					}
				}
			}
		}
	}
}

func TestRoundingIsNotMistakenForRank(t *testing.T) {
	k, task := pool(t, 60, floats.Dot)
	got, err := k.Simulate(t.Context(), task, fits.Design{Samples: []int{6, 7, 8, 30}, Ridges: []float64{0, 1e-11}, Trials: 300})
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(got); i += 2 {
		if !floats.EqualApprox(got[i].Errors, got[i+1].Errors, 0.01) {
			t.Errorf("P = %d: error %g at ridge 0 and %g just above it", got[i].Samples, got[i].Error, got[i+1].Error)
		}
	}
}

func identity(n int) fits.Kernel {
	k := dense.New(n, n)
	for i := range n {
		k.Set(i, i, 1)
	}
	return fits.Kernel{K: k}
}

// With K = I and no ridge, a point is learnt if it is drawn and predicted as 0 otherwise.
func TestIdentityKernelErrsOnThePointsNotDrawn(t *testing.T) {
	task := fits.NewTask(schemas.Points{ID: schemas.Sequence(4), Y: dense.Wrap(4, 1, []float64{1, 1, -1, 1}),
		TrainWeight: []float64{6, 3, 1, 0}, TestWeight: []float64{1, 2, 3, 4}})
	got, err := identity(4).Simulate(t.Context(), task, fits.Design{Samples: []int{1, 3, 12}, Ridges: []float64{0}, Trials: 4000})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range got {
		missed := func(p float64) float64 { return math.Pow(1-p, float64(s.Samples)) }
		positive := 0.1*missed(0.6) + 0.2*missed(0.3) + 0.4
		if want := positive + 0.3*missed(0.1); !(math.Abs(s.Error-want) <= 4*s.SE && s.SE < 0.003) {
			t.Errorf("P = %d: error %g ± %g, want %g", s.Samples, s.Error, s.SE, want)
		}
		if !(math.Abs(s.Misclassified-positive) <= 0.006) {
			t.Errorf("P = %d: misclassified %g, want %g", s.Samples, s.Misclassified, positive)
		}
	}
}

func TestNoiseOnRepeatedDrawsAveragesOut(t *testing.T) {
	task := fits.NewTask(schemas.Points{ID: schemas.Sequence(1), Y: dense.Wrap(1, 2, []float64{3, 4})})
	task.Noise = 0.5
	got, err := identity(1).Simulate(t.Context(), task, fits.Design{Samples: []int{10}, Ridges: []float64{0}, Trials: 3000})
	if want := 2 * 0.5 / 10; err != nil || !(math.Abs(got[0].Error-want) <= 4*got[0].SE) || !math.IsNaN(got[0].Misclassified) {
		t.Errorf("error %g ± %g, misclassified %g, %v; want %g and NaN", got[0].Error, got[0].SE, got[0].Misclassified, err, want)
	}
}

func TestHeldOutPointsKeepTheShareOfTheirGroup(t *testing.T) {
	task := fits.Task{Train: []float64{0.5, 0.25, 0.25, 0}, Test: []float64{0.2, 0.1, 0.3, 0.4}, Holdout: true}
	if got, want := task.TestWeights([]int{0}), []float64{0, 0.15, 0.45, 0.4}; !floats.EqualApprox(got, want, 1e-15) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := task.MaxHoldout(); got != 3 {
		t.Errorf("with a test row, %d of 3 can be trained on", got)
	}
	task.Test = []float64{1, 0, 0, 0}
	if got := task.TestWeights([]int{0}); got != nil || task.MaxHoldout() != 2 {
		t.Errorf("with nothing left to test, got %v and a limit of %d", got, task.MaxHoldout())
	}
}

func TestOneHotClassesGoToTheLargestOutput(t *testing.T) {
	task := fits.NewTask(schemas.Points{ID: schemas.Sequence(2), Y: dense.Wrap(2, 3, []float64{1, 0, 0, 0, 0, 1})})
	f := dense.Wrap(2, 3, []float64{0.4, 0.3, 0, 0, 0.6, 0.5}).Transposed()
	got := task.Score(f, []float64{0.75, 0.25})
	if want := 0.75*(0.36+0.09) + 0.25*(0.36+0.25); !(math.Abs(got.Error-want) <= 1e-15) || got.Misclassified != 0.25 {
		t.Errorf("got %+v, want %g and 0.25", got, want)
	}
}

func TestSimilarMeasuresDrawMostlyTheSamePoints(t *testing.T) {
	_, task := pool(t, 400, floats.Dot)
	before := task.Draw(100, 7, 1).Rows
	if got := task.Draw(30, 7, 1).Rows; !slices.Equal(got, before[:30]) {
		t.Error("a smaller draw is not the start of a larger")
	}
	task.Train = slices.Clone(task.Train)
	floats.Scale(1.1, task.Train[:200])
	floats.Scale(0.9, task.Train[200:])
	shared := 0
	for _, row := range task.Draw(100, 7, 1).Rows {
		if slices.Contains(before, row) {
			shared++
		}
	}
	if shared < 88 {
		t.Errorf("measures that overlap by 95%% share %d of 100 draws", shared)
	}
}

func TestIndefiniteMatrixIsRefused(t *testing.T) {
	k := fits.Kernel{K: dense.Wrap(2, 2, []float64{1, 2, 2, 1})}
	_, fit := k.FitRows(t.Context(), fits.Task{Y: dense.New(2, 1)}, []int{0, 1}, 0.1)
	for _, err := range []error{fit, k.CheckDefinite(t.Context(), 100)} {
		if e, ok := errors.AsType[mercer.IndefiniteError](err); !ok || !(math.Abs(e.Smallest+1) <= 1e-14) {
			t.Errorf("got %v, want the eigenvalue -1", err)
		}
	}
}

func TestSinglePrecisionKeepsItsRank(t *testing.T) {
	exact, task := pool(t, 80, floats.Dot)
	rounded := fits.Kernel{K: densetest.Fill(dense.New(80, 80), func(i, j int) float64 { return float64(float32(exact.K.At(i, j))) }), Single: true}
	rows := task.Draw(50, 0, 0).Rows
	want, _ := exact.FitRows(t.Context(), task, rows, 0)
	got, err := rounded.FitRows(t.Context(), task, rows, 0)
	if err = errors.Join(err, rounded.CheckDefinite(t.Context(), 100)); err != nil || !(math.Abs(got.Error-want.Error) <= 1e-5) {
		t.Errorf("got %g, %v; want %g", got.Error, err, want.Error)
	}
}

func TestSameOnAnyThreads(t *testing.T) {
	k, task := pool(t, 300, laplace)
	densetest.SameOnAnyThreads(t, "errors", func() dense.Matrix {
		got, err := k.Simulate(t.Context(), task, fits.Design{Samples: []int{20, 280}, Ridges: []float64{0, 1}, Trials: 5})
		if err != nil {
			t.Fatal(err)
		}
		return dense.FromRows([][]float64{got[0].Errors, got[3].Errors})
	})
}
