package solve_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
	"github.com/krr-toolkit/krr/solve/papers"
)

// Four unrelated points: a fit learns those that it draws, and predicts 0 at the others.
func ExampleSimulate() {
	gram := schemas.Gram{
		Points: schemas.Points{ID: schemas.Sequence(4), Y: schemas.MatrixOf([][]float64{{1}, {-1}, {1}, {-1}})},
		K:      schemas.MatrixOf([][]float64{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}),
	}
	trials, err := solve.Simulate(context.Background(), gram, solve.SimulateOptions{Samples: []int{1, 100}, Ridges: []float64{0}})
	if err != nil {
		panic(err)
	}
	for _, row := range trials.Rows {
		fmt.Printf("%d samples: error %.2f\n", row.Samples, row.Error)
	}
	// Output:
	// 1 samples: error 0.75
	// 100 samples: error 0.00
}

// Least squares on P Gaussian points in D dimensions has the error ε²D/(P − D − 1).
func TestSimulateMatchesLeastSquares(t *testing.T) {
	data := orFail(papers.Linear{Dim: 5}.Draw(t.Context(), papers.Sample{Rows: 1000}))(t)
	gram := orFail(kernels.Gram(t.Context(), data, kernels.Options{Kernel: "linear"}))(t)
	options := solve.SimulateOptions{Samples: []int{26, 16}, Ridges: []float64{0}, Noise: 0.4, Draw: solve.DrawHoldout}
	for _, row := range orFail(solve.Simulate(t.Context(), gram, options))(t).Rows {
		if want := 0.4 * 5 / float64(row.Samples-6); !(math.Abs(row.Error-want) <= 4*row.ErrorSE && row.ErrorSE < 0.04*want) {
			t.Errorf("%d samples: error %g ± %g, want %g", row.Samples, row.Error, row.ErrorSE, want)
		}
	}
}

func TestSimulateAtRidgeZeroIsTheLimitOfSmallRidges(t *testing.T) {
	gram := rankFiveGram(func(x []float64) float64 { return x[0] + x[1]*x[2] })
	rows := orFail(solve.Simulate(t.Context(), gram, solve.SimulateOptions{Samples: []int{100}, Ridges: []float64{0, 1e-8}, Trials: new(10)}))(t).Rows
	if !(math.Abs(rows[0].Error-rows[1].Error) <= 1e-6) {
		t.Errorf("error %g at ridge 0 and %g at 1e-8", rows[0].Error, rows[1].Error)
	}
}

func TestSimulateCannotTellIdenticalRowsApart(t *testing.T) {
	gram := gramOfRows(slices.Repeat([][]float64{{1, 1, 1, 1}}, 4), 1, -1, 1, -1)
	options := solve.SimulateOptions{Samples: []int{1, 4}, Ridges: []float64{0}, Draw: solve.DrawHoldout}
	_, err := solve.Simulate(t.Context(), gram, options)
	wantRefusal(t, err, "only 1 group")
	// As independent rows, they predict each other by their mean. The one row of the smallest fit is itself predicted as 0.
	gram.Group = schemas.Sequence(4)
	wantClose(t, "errors", numbersOf(t, orFail(solve.Simulate(t.Context(), gram, options))(t).Table(), "error"), 9.0/4, 16.0/9)
}

func TestSimulateRefusals(t *testing.T) {
	identity := [][]float64{{1, 0}, {0, 1}}
	for cause, c := range map[string]struct {
		gram    schemas.Gram
		options solve.SimulateOptions
	}{
		"no targets":      {gram: gramOfRows(identity)},
		"at most 2 of":    {gramOfRows(identity, 1, 2), solve.SimulateOptions{Samples: []int{3}, Draw: solve.DrawHoldout}},
		"eigenvalue -1,":  {gramOfRows([][]float64{{1, 2}, {2, 1}}, 1, 2), solve.SimulateOptions{Ridges: []float64{5}}},
		"`Ridges` is -1":  {gramOfRows(identity, 1, 2), solve.SimulateOptions{Ridges: []float64{-1}}},
		"`Trials` is -1":  {gramOfRows(identity, 1, 2), solve.SimulateOptions{Trials: new(-1)}},
		"pool or holdout": {gramOfRows(identity, 1, 2), solve.SimulateOptions{Draw: "fresh"}},
		"overflow":        {gram: gramOfRows(identity, 1e200, 1e200)},
		"of memory":       {gramOfRows(identity, 1, 2), solve.SimulateOptions{Samples: []int{1e15}}},
	} {
		_, err := solve.Simulate(t.Context(), c.gram, c.options)
		wantRefusal(t, err, cause)
	}
}
