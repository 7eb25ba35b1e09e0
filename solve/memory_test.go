package solve_test

import (
	"context"
	"math"
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
	"github.com/krr-toolkit/krr/solve/papers"
)

func liveBytes() float64 {
	runtime.GC()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return float64(live[0].Value.Uint64())
}

// peakBytes returns the most that work was seen to add to the live heap.
func peakBytes(work func()) (peak float64) {
	liveBytes() // the pools empty in two collections
	before, done := liveBytes(), make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-done:
			return peak
		default:
			peak = max(peak, liveBytes()-before)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

// A stage's first estimate with any arithmetic is the one that the command's --estimate gives, so that one must hold.
func TestEstimatesHoldTheMemoryTaken(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs matrices that are large beside the threads' scratch space")
	}
	const rows, matrix = 1300, 8 * 1300 * 1300
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	data := noisySine(rows, 8)
	grouped, shifted, unlabelled := data, data, data
	for i := range rows {
		grouped.Group = append(grouped.Group, int64(i/4))
	}
	shifted.TrainWeight, shifted.TestWeight = slices.Repeat([]float64{1, 0}, rows/2), slices.Repeat([]float64{0, 1}, rows/2)
	unlabelled.Unlabelled = data.X.View(0, 0, rows/2, 8)
	gram := orFail(kernels.Gram(t.Context(), data, kernels.Options{}))(t)
	spectrum := orFail(solve.Eigen(t.Context(), gram, solve.EigenOptions{}))(t)
	run := func(data schemas.Dataset, o solve.RunOptions) func(context.Context) error {
		return func(ctx context.Context) error { return errorOf(solve.Run(ctx, data, kernels.Options{}, o)) }
	}
	classes := schemas.NewDataset(data.X, data.Y.Clone())
	for i, y := range classes.Y.Data {
		classes.Y.Data[i] = math.Copysign(1, y)
	}
	fromPool := func(data schemas.Dataset) func(context.Context) error {
		return func(ctx context.Context) error {
			return errorOf(solve.FromData(data, kernels.Options{}).Select(ctx, poolOf(noisySine(2000, 8).X), solve.SelectOptions{Samples: 5 + 195*data.Y.Cols}))
		}
	}
	by := func(what string, top int) func(context.Context) error {
		return func(ctx context.Context) error {
			return errorOf(solve.Breakdown(ctx, spectrum, solve.BreakdownOptions{By: what, Top: top}))
		}
	}
	for name, stage := range map[string]struct {
		input float64
		work  func(context.Context) error
	}{
		"ingest": {matrix, func(ctx context.Context) error {
			return errorOf(ingest.Dataset(ctx, ingest.Of(ingest.FromMatrix("k", gram.K)), ingest.Options{Scale: ingest.ScaleStandard}))
		}},
		"synth": {0, func(ctx context.Context) error {
			return errorOf(papers.Linear{Dim: 500}.Draw(ctx, papers.Sample{Rows: 4000}))
		}},
		"gram":  {0, func(ctx context.Context) error { return errorOf(kernels.Gram(ctx, data, kernels.Options{})) }},
		"eigen": {matrix, func(ctx context.Context) error { return errorOf(solve.Eigen(ctx, gram, solve.EigenOptions{})) }},
		"eigenvalues": {matrix, func(ctx context.Context) error {
			return errorOf(solve.Eigen(ctx, gram, solve.EigenOptions{ValuesOnly: true}))
		}},
		"curve": {matrix, func(ctx context.Context) error {
			return errorOf(solve.Curve(ctx, spectrum, solve.CurveOptions{BestRidge: true}))
		}},
		"by point": {matrix, by("point", 0)}, "by mode": {matrix, by("mode", 0)}, "by overlap": {matrix, by("overlap", 500)},
		"plan": {matrix, func(ctx context.Context) error {
			return errorOf(solve.Plan(ctx, spectrum, solve.PlanOptions{Errors: []float64{0.2}}))
		}},
		"run": {0, run(data, solve.RunOptions{})}, "run, values only": {0, run(data, solve.RunOptions{ValuesOnly: true})},
		"run in groups": {0, run(grouped, solve.RunOptions{})}, "run on test rows": {0, run(shifted, solve.RunOptions{})},
		"run on a pilot": {0, run(data, solve.RunOptions{Pilot: 200})}, "run on unlabelled rows": {0, run(unlabelled, solve.RunOptions{})},
		"simulate": {matrix, func(ctx context.Context) error {
			return errorOf(solve.Simulate(ctx, gram, solve.SimulateOptions{Samples: []int{900}, Trials: new(4)}))
		}},
		"held-out fits": {matrix, func(ctx context.Context) error {
			return errorOf(solve.Simulate(ctx, gram, solve.SimulateOptions{Samples: []int{1200}, Trials: new(4), Draw: solve.DrawHoldout}))
		}},
		"networks": {0, func(ctx context.Context) error {
			return errorOf(solve.SimulateNetwork(ctx, data, solve.NetworkOptions{NetworkWidth: 800, MaxSteps: 3,
				SimulateOptions: solve.SimulateOptions{Samples: []int{20}, Trials: new(2)}}))
		}},
		"optimize": {matrix, func(ctx context.Context) error {
			return errorOf(solve.Optimize(ctx, gram, solve.OptimizeOptions{Samples: 20, Steps: new(1), Trials: new(4)}))
		}},
		"select": {matrix, func(ctx context.Context) error {
			return errorOf(solve.Select(ctx, gram, solve.SelectOptions{Samples: 5}))
		}},
		"select by margin": {0, fromPool(classes)}, "select by variance": {0, fromPool(data)},
		"select without labels": {0, fromPool(schemas.NewDataset(data.X, schemas.Matrix{}))},
		"crossover": {matrix, func(ctx context.Context) error {
			return errorOf(solve.Crossover(ctx, gram, solve.CrossoverOptions{Samples: []int{200}, Ridges: []float64{0.1}, Trials: new(2)}))
		}},
		"search": {0, func(ctx context.Context) error {
			return errorOf(solve.BestKernel(ctx, grouped, kernels.Options{Bandwidth: kernels.Bandwidth{Best: true}}, solve.SearchOptions{}))
		}},
		"fit": {0, func(ctx context.Context) error {
			return errorOf(solve.Fit(ctx, data, kernels.Options{}, solve.FitOptions{}))
		}},
	} {
		var estimate float64
		settled := false
		ctx := solve.WithMonitor(t.Context(), solve.Monitor{Admit: func(need solve.Need) error {
			if !settled {
				estimate, settled = max(estimate, need.Bytes), need.Flops > 0
			}
			return nil
		}})
		taken := stage.input + peakBytes(func() {
			if err := stage.work(ctx); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
		t.Logf("%s took %.1f MB, and said %.1f", name, taken/1e6, estimate/1e6)
		if taken > 1.1*estimate+0.5*matrix { // the threads' scratch space is not counted
			t.Errorf("%s took more than it said", name)
		}
	}
}
