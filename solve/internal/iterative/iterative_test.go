package iterative

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// iterating sends even small problems to conjugate gradients.
func iterating(t *testing.T) {
	size, cluster := directSize, clusterSize
	directSize, clusterSize = 0, 128
	t.Cleanup(func() { directSize, clusterSize = size, cluster })
}

// draw returns points far from the origin but near a space of four dimensions, with a noisy target and a clean one.
func draw(points, features int, seed uint64) (x, y dense.Matrix) {
	rng := rand.New(rand.NewPCG(seed, 1))
	x, y = dense.New(points, features), dense.New(points, 2)
	for i := range points {
		z := [4]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		for j := range features {
			x.Set(i, j, 3+z[j%4]+0.05*rng.NormFloat64())
		}
		y.Set(i, 0, math.Sin(z[0])+z[1]*z[2]+0.3*rng.NormFloat64())
		y.Set(i, 1, 1000*math.Tanh(z[3]))
	}
	return x, y
}

func problem(name string, points, features int) Problem {
	x, y := draw(points, features, 1)
	return Problem{Kernel: must(kernels.New(kernels.Options{Kernel: name}, features, math.Sqrt(2*float64(features)))), X: x, Y: y}
}

// byGonum returns the predictions of the fit that gonum's Cholesky factorisation gives.
func byGonum(t *testing.T, p Problem, at Setting, test dense.Matrix) *mat.Dense {
	x := p.X.View(0, 0, at.Size, p.X.Cols)
	k := must(p.Kernel.Matrix(t.Context(), x))
	for i := range at.Size {
		k.Row(i)[i] += at.Ridge / distinct{Problem: p}.weight(i)
	}
	var factors mat.Cholesky
	var alpha, predictions mat.Dense
	if !factors.Factorize(mat.NewSymDense(at.Size, k.Data)) {
		t.Fatal("gonum finds the matrix singular")
	}
	_ = factors.SolveTo(&alpha, mat.NewDense(at.Size, p.Y.Cols, p.Y.Data[:at.Size*p.Y.Cols])) // it only warns of the condition
	predictions.Mul(alpha.T(), mat.NewDense(at.Size, test.Rows, must(p.Kernel.Between(t.Context(), x, test)).Data))
	return &predictions
}

func squaredError(predictions []float64, y dense.Matrix, output int) (sum float64) {
	for i, f := range predictions {
		sum += (f - y.At(i, output)) * (f - y.At(i, output))
	}
	return sum
}

func checkTestErrors(t *testing.T, p Problem, settings ...Setting) []Fit {
	t.Helper()
	test, y := draw(500, p.X.Cols, 2)
	fits := must(Predict(t.Context(), p, settings, test))
	for i, at := range settings {
		if fits[i].Err != nil {
			t.Fatal(fits[i].Err)
		}
		exact := byGonum(t, p, at, test)
		for c := range y.Cols {
			if ratio := squaredError(fits[i].Predictions.Row(c), y, c) / squaredError(exact.RawRowView(c), y, c); !(math.Abs(ratio-1) < 0.003) {
				t.Errorf("%s at %v, output %d: the test error is %g times Cholesky's", p.Kernel.Name(), at, c, ratio)
			}
		}
	}
	return fits
}

func TestErrorIsCholeskysAtEveryRidge(t *testing.T) {
	iterating(t)
	for _, name := range []string{"laplace", "rbf"} {
		for _, features := range []int{4, 20} {
			checkTestErrors(t, problem(name, 900, features), Setting{500, 1e-6}, Setting{768, 1}, Setting{900, 1e-3})
		}
	}
}

func TestEveryKernelConverges(t *testing.T) {
	iterating(t)
	for _, name := range kernels.Names() {
		features := 20
		if name == "fourier" {
			features = 1
		}
		if fits := checkTestErrors(t, problem(name, 500, features), Setting{500, 0.01}); fits[0].Steps == 0 {
			t.Errorf("%s took no steps", name)
		}
	}
}

func TestWeightsAndDuplicates(t *testing.T) {
	p := problem("laplace", 600, 20)
	for i := range p.X.Rows {
		p.Weights = append(p.Weights, 0.1+float64(i%7))
		if i%3 == 2 { // copies with other targets, and rows too near for single precision to subtract
			copy(p.X.Row(i), p.X.Row(i/2))
			p.X.Row(i)[0] += 1e-5 * float64(i%2)
		}
	}
	checkTestErrors(t, p, Setting{300, 1e-2}, Setting{600, 1e-3})
	iterating(t)
	checkTestErrors(t, p, Setting{300, 1e-2}, Setting{600, 1e-3})
}

// The linear kernel on one feature at ridge 0 is least squares through the origin: the slope is Σwxy/Σwx².
func TestSingularSystemHasLeastNorm(t *testing.T) {
	p := Problem{must(kernels.New(kernels.Options{Kernel: "linear"}, 1, 0)), dense.Wrap(3, 1, []float64{1, 2, 3}), dense.Wrap(3, 1, []float64{1, 0, 2}), []float64{1, 2, 1}}
	fit := must(Predict(t.Context(), p, []Setting{{3, 0}}, dense.Wrap(1, 1, []float64{1})))[0]
	if got := fit.Predictions.At(0, 0); math.Abs(got-7.0/18) > 1e-12 {
		t.Errorf("the slope is %g, want 7/18", got)
	}
}

func TestProductIsTheSameWhateverIsKept(t *testing.T) {
	const n = 2*side + 100
	p, rng := problem("laplace", n, 20), rand.New(rand.NewPCG(3, 3))
	k, v := must(p.Kernel.Matrix(t.Context(), p.X)), make([]float64, 3*side)
	for i := range n {
		v[i] = rng.NormFloat64()
	}
	var want mat.VecDense
	want.MulVec(mat.NewDense(n, n, k.Data), mat.NewVecDense(n, v[:n]))
	for precision, tolerance := range map[precision]float64{double: 1e-12, single: 2e-5, fixed: 1e-3} {
		var first []float64
		for kept := range 4 {
			tiles, got := &triangle{kernel: p.Kernel, x: p.X}, make([]float64, len(v))
			if err := errors.Join(tiles.setPrecision(precision), tiles.keep(t.Context(), kept, func(float64) error { return nil }),
				tiles.multiply(t.Context(), [][]float64{got}, [][]float64{v})); err != nil {
				t.Fatal(err)
			}
			if kept == 0 {
				first = got
			}
			if !slices.Equal(got, first) || !mat.EqualApprox(mat.NewVecDense(n, got[:n]), &want, tolerance) {
				t.Errorf("precision %d, %d bands kept: the product is wrong, or differs from that with none", precision, kept)
			}
		}
	}
}

func TestThreadsChangeNoDigit(t *testing.T) {
	iterating(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	p, at := problem("laplace", 1200, 20), []Setting{{1200, 1e-3}}
	one := must(Solve(t.Context(), p, at))[0]
	runtime.GOMAXPROCS(5)
	if five := must(Solve(t.Context(), p, at))[0]; !slices.Equal(one.Alpha.Data, five.Alpha.Data) {
		t.Error("the coefficients depend on the number of threads")
	}
}

func TestFailureGivesNoNumber(t *testing.T) {
	iterating(t)
	p := problem("linear", 2000, 4) // no coefficients fit the noise at ridge 0, and there is no room to factorise
	runtime.GC()
	ctx := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: uint64(held() + Need(2000, 4, 2, 0).Bytes)})
	fits := must(Predict(ctx, p, []Setting{{2000, 0}, {2000, 1}}, p.X))
	if failure, ok := errors.AsType[*NotConvergedError](fits[0].Err); !ok || !failure.Cramped || !fits[0].Predictions.Empty() {
		t.Errorf("at ridge 0 the error is %v", fits[0].Err)
	}
	if fits[1].Err != nil || fits[1].Predictions.Cols != 2000 {
		t.Errorf("at ridge 1 the error is %v", fits[1].Err)
	}
}

func TestCancelledInEveryPhase(t *testing.T) {
	iterating(t)
	p := problem("laplace", 900, 4)
	for _, phase := range []string{"preconditioner, 900 rows", "kernel, 900 rows", "conjugate gradients, 900 rows"} {
		ctx, cancel := context.WithCancel(t.Context())
		ctx = job.WithMonitor(ctx, job.Monitor{Progress: func(task string, _ float64) {
			if task == phase {
				cancel()
			}
		}})
		if _, err := Solve(ctx, p, []Setting{{900, 1e-3}}); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled in %q: %v", phase, err)
		}
		cancel()
	}
}

// peak returns the most memory that is live, above what was before, at the points where a fit reports progress.
func peak(t *testing.T, p Problem, allowed float64) (Fit, float64) {
	var mutex sync.Mutex
	runtime.GC()
	runtime.GC() // which empties the pools
	before, most, seen := held(), 0.0, map[string]bool{}
	ctx := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: uint64(before + allowed), Progress: func(task string, fraction float64) {
		mutex.Lock()
		defer mutex.Unlock()
		if stage := fmt.Sprint(task, int(3*fraction)); !seen[stage] {
			runtime.GC()
			seen[stage], most = true, max(most, held()-before)
		}
	}})
	return must(Solve(ctx, p, []Setting{{p.X.Rows, 1e-2}}))[0], most
}

func TestMemoryLimitHoldsAndChangesNoDigit(t *testing.T) {
	defer func(size int) { directSize = size }(directSize)
	directSize = 0
	p, need := problem("laplace", 6000, 20), Need(6000, 20, 2, 0).Bytes
	roomy, all := peak(t, p, 1e9)
	for _, allowed := range []float64{need, need + 20e6} {
		fit, used := peak(t, p, allowed)
		if used > allowed || used < allowed/3 || used > all-10e6 {
			t.Errorf("with %.0f MB allowed it used %.0f, and with no limit %.0f", allowed/1e6, used/1e6, all/1e6)
		}
		if !slices.Equal(fit.Alpha.Data, roomy.Alpha.Data) {
			t.Errorf("with %.0f MB the coefficients differ", allowed/1e6)
		}
	}
}

func TestIterationStandsInForAFactorisationThatDoesNotFit(t *testing.T) {
	p := problem("laplace", 3000, 4)
	factorised, used := peak(t, p, 1e9)
	if estimate := (shape{3000, 4, 2}).directBytes(true); factorised.Steps > 0 || used > estimate || used < estimate/2 {
		t.Errorf("%d steps and %.0f MB, for an estimate of %.0f", factorised.Steps, used/1e6, estimate/1e6)
	}
	iterated, _ := peak(t, p, max(60e6, Need(3000, 4, 2, 0).Bytes))
	if gap := floats.Distance(iterated.Alpha.Row(0), factorised.Alpha.Row(0), 2); !(gap < 1e-7*norm(factorised.Alpha.Row(0))) {
		t.Errorf("after %d steps the coefficients are %g apart", iterated.Steps, gap)
	}
}
