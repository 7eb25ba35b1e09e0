package solve_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// leastSquares has a linear target in 20 dimensions with noise of variance 1, so that P rows give the error 1 + 20/(P − 21).
func leastSquares(rows int) schemas.Dataset {
	rng := rand.New(rand.NewPCG(5, 0))
	x := densetest.Fill(dense.New(rows, 20), func(int, int) float64 { return rng.NormFloat64() })
	return schemas.NewDataset(x, densetest.Fill(dense.New(rows, 1), func(i, _ int) float64 { return 3*x.At(i, 0) + rng.NormFloat64() }))
}

func TestRealFitsGoPastThePilot(t *testing.T) {
	curve := orFail(solve.Run(t.Context(), leastSquares(6000), kernels.Options{Kernel: "linear"}, solve.RunOptions{Pilot: 100}))(t)
	if !slices.ContainsFunc(curve.Rows, func(r schemas.CheckedRow) bool { return r.Samples == 800 }) || curve.Rows[len(curve.Rows)-1].Samples != 6000 {
		t.Errorf("the sizes miss eight times the pilot, or the rows in hand: %+v", curve.Rows)
	}
	for _, row := range curve.Rows {
		want := 1 + 20/float64(row.Samples-21)
		if row.Extrapolated != (row.Samples > 800) || row.Samples > 50 && !(math.Abs(row.Estimate/want-1) < 0.1) {
			t.Errorf("want the error %g, got %+v", want, row)
		}
	}
}

// Each row stands twice. A fit that has seen a row's copy would all but interpolate it under this kernel.
func TestLargeFitsHoldGroupsOut(t *testing.T) {
	if testing.Short() {
		t.Skip("it fits 12,000 rows")
	}
	data, rows := leastSquares(8000), make([]int, 16_000)
	for i := range rows {
		rows[i] = i / 2
	}
	twice := schemas.NewDataset(data.X.Take(rows, nil), data.Y.Take(rows, nil))
	twice.Group = data.Take(rows).ID
	options := solve.SimulateOptions{Samples: []int{12_000}, Draw: solve.DrawHoldout}
	row := orFail(solve.FromData(twice, kernels.Options{}).Simulate(t.Context(), options))(t).Rows[0]
	if !(0.9 < row.Error && row.Error < 1.3 && row.ScoreLow < row.Score && row.Baseline > 3) {
		t.Errorf("want a little over the noise of 1, got %+v", row)
	}
}
