package network

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
)

const points, features = 20, 6

// problem returns a pool, all its rows, and a task on the first eight.
func problem(t *testing.T, outputs int, ridge float64) (dense.Matrix, []int, Task) {
	rng := rand.New(rand.NewPCG(1, 0))
	all := make([]int, points)
	for i := range all {
		all[i] = i
	}
	return densetest.Random(t, rng, points, features), all,
		Task{Rows: all[:8], Y: densetest.Random(t, rng, 8, outputs).Clone(), Ridge: ridge, MaxSteps: 5000}
}

func train(t *testing.T, shape Shape, pool dense.Matrix, task Task, rows []int) (*Network, Outcome, dense.Matrix) {
	t.Helper()
	n, err := New(t.Context(), shape, pool, task.Y.Cols, rand.New(rand.NewPCG(2, 0)))
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := n.Train(t.Context(), task)
	prediction, other := n.Predict(t.Context(), rows)
	if err := errors.Join(err, other); err != nil {
		t.Fatal(err)
	}
	return n, outcome, prediction
}

// regress returns kernel ridge regression at every point, for a kernel whose first rows are the training rows.
func regress(t *testing.T, k dense.Matrix, task Task) dense.Matrix {
	p := len(task.Rows)
	system := k.View(0, 0, p, p).Clone()
	for i := range p {
		system.Set(i, i, system.At(i, i)+task.Ridge)
	}
	var alpha, f mat.Dense
	if err := alpha.Solve(densetest.Gonum(system), densetest.Gonum(task.Y)); err != nil {
		t.Fatal(err)
	}
	f.Mul(densetest.Gonum(k.View(0, 0, k.Rows, p)), &alpha)
	return dense.Matrix(f.RawMatrix())
}

// plain is the network's first output at x, written out.
func plain(shape Shape, weights []dense.Matrix, x []float64) float64 {
	for l, w := range weights {
		next := make([]float64, w.Cols)
		for j := range next {
			next[j] = shape.BiasStd * w.At(len(x), j)
			for i, v := range x {
				if l > 0 {
					v = max(v, 0)
				}
				next[j] += shape.WeightStd / math.Sqrt(float64(len(x))) * v * w.At(i, j)
			}
		}
		x = next
	}
	return x[0]
}

// At a huge α any network is its own linearisation, whose gradients finite differences give.
func TestLazyNetworkIsRegressionWithItsOwnTangentKernel(t *testing.T) {
	shape := Shape{Width: 9, HiddenLayers: 3, WeightStd: 1.4, BiasStd: 0.5, Alpha: 1e7}
	for _, ridge := range []float64{0, 0.5} {
		pool, all, task := problem(t, 1, ridge)
		n, outcome, got := train(t, shape, pool, task, all)
		slopes := make([][]float64, points)
		for i := range slopes {
			base := plain(shape, n.start, pool.Row(i))
			for _, w := range n.start {
				for j, was := range w.Data {
					w.Data[j] += 1e-7
					slopes[i], w.Data[j] = append(slopes[i], (plain(shape, n.start, pool.Row(i))-base)/1e-7), was
				}
			}
		}
		k := densetest.Fill(dense.New(points, points), func(i, j int) float64 { return floats.Dot(slopes[i], slopes[j]) })
		densetest.Near(t, "the prediction", got, regress(t, k, task), 5e-3)
		if !outcome.Converged {
			t.Errorf("ridge %g: %+v", ridge, outcome)
		}
	}
}

// The tangent kernel of a finite network is off by about 1/√width.
func TestWideNetworkIsRegressionWithTheNTK(t *testing.T) {
	shape := Shape{Width: 10_000, HiddenLayers: 1, WeightStd: 1.2, BiasStd: 0.3, Alpha: 100}
	pool, all, task := problem(t, 2, 0.1)
	kernel, _ := kernels.New(kernels.Options{Kernel: "ntk", HiddenLayers: new(1), WeightStd: new(1.2), BiasStd: new(0.3)}, features, 0)
	k, err := kernel.Matrix(t.Context(), pool)
	if err != nil {
		t.Fatal(err)
	}
	_, _, got := train(t, shape, pool, task, all)
	densetest.Near(t, "the prediction", got, regress(t, k, task), 0.1)
}

func TestNetworkThatLearnsFeaturesStillFits(t *testing.T) {
	pool, _, task := problem(t, 1, 0)
	_, outcome, got := train(t, Shape{Width: 60, HiddenLayers: 2, WeightStd: 1, Alpha: 0.05}, pool, task, task.Rows)
	densetest.Near(t, "the fit", got.View(0, 0, 8, 1), task.Y, 0.02)
	if !outcome.Converged {
		t.Errorf("%+v", outcome)
	}
}

// With a ridge the minimum lies on the kinks of some units, which steps of one length cross for ever.
func TestNetworkSettlesOnAKink(t *testing.T) {
	pool, all, task := problem(t, 1, 0.1)
	if _, outcome, _ := train(t, Shape{Width: 40, HiddenLayers: 2, WeightStd: 1, Alpha: 1}, pool, task, all); !outcome.Converged {
		t.Errorf("%+v", outcome)
	}
}

func TestOutcomes(t *testing.T) {
	shape := Shape{Width: 40, HiddenLayers: 2, WeightStd: 1, Alpha: 100}
	pool, all, task := problem(t, 1, 0)
	short := task
	short.MaxSteps = 4
	if _, outcome, _ := train(t, shape, pool, short, all); outcome != (Outcome{Steps: 4}) {
		t.Errorf("with too few steps: %+v", outcome)
	}
	if _, outcome, got := train(t, shape, dense.New(points, features), task, all); !outcome.Converged || floats.Norm(got.Data, 1) != 0 {
		t.Errorf("with inputs of zero: %+v, %v", outcome, got.Data)
	}
	copy(pool.Row(2), pool.Row(0))
	_, outcome, got := train(t, shape, pool, task, all)
	if mean := (task.Y.At(0, 0) + task.Y.At(2, 0)) / 2; !outcome.Converged || !(math.Abs(got.At(0, 0)-mean) <= 5e-3) {
		t.Errorf("with one input under two targets: %+v, %v in place of their mean %v", outcome, got.At(0, 0), mean)
	}
}

func TestEveryTrainingStartsAfresh(t *testing.T) {
	pool, all, task := problem(t, 1, 0.01)
	n, _, want := train(t, Shape{Width: 40, HiddenLayers: 2, WeightStd: 1, Alpha: 1}, pool, task, all)
	_, err := n.Train(t.Context(), task)
	got, other := n.Predict(t.Context(), all)
	if err := errors.Join(err, other); err != nil {
		t.Fatal(err)
	}
	densetest.Near(t, "the second training", got, want, 0)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := n.Train(ctx, task); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, the error is %v", err)
	}
}

func TestSameOnAnyThreads(t *testing.T) {
	pool, all, task := problem(t, 1, 0.1)
	task.MaxSteps = 5
	densetest.SameOnAnyThreads(t, "the prediction", func() dense.Matrix {
		_, _, got := train(t, Shape{Width: 300, HiddenLayers: 2, WeightStd: 1, Alpha: 1}, pool, task, all)
		return got
	})
}
