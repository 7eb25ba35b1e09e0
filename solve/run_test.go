package solve_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

func TestRunIsTheStagesInTurn(t *testing.T) {
	data := noisySine(120, 4)
	want := orFail(solve.Curve(t.Context(), sineSpectrum(t, 120, solve.EigenOptions{}), solve.CurveOptions{}))(t)
	unchecked := orFail(solve.Run(t.Context(), data, kernels.Options{}, solve.RunOptions{Trials: new(0)}))(t)
	if diff := cmp.Diff(want, schemas.Predicted(unchecked)); diff != "" {
		t.Error(diff)
	}
	gram := orFail(kernels.Gram(t.Context(), data, kernels.Options{}))(t)
	before := gram.K.Clone()
	fromGram := orFail(solve.RunGram(t.Context(), gram, solve.RunOptions{}))(t)
	densetest.Near(t, "the caller's K", gram.K, before, 0)
	if diff := cmp.Diff(orFail(solve.Run(t.Context(), data, kernels.Options{}, solve.RunOptions{}))(t), fromGram, cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
}

func TestRunChecksTheSmallerSizes(t *testing.T) {
	uniform, weighted, split := noisySine(400, 6), noisySine(400, 6), noisySine(600, 6)
	weighted.TrainWeight = slices.Repeat([]float64{1, 2}, 200)
	split.TrainWeight, split.TestWeight = slices.Repeat([]float64{1, 1, 0}, 200), slices.Repeat([]float64{0, 0, 1}, 200)
	options := solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: []int{201, 20, 200, 60, 20}, Ridges: []float64{1, 0.3}, Noise: 0.1}}
	for _, data := range []schemas.Dataset{uniform, weighted, split} {
		for _, row := range orFail(solve.Run(t.Context(), data, kernels.Options{}, options))(t).Rows {
			checked := row.Samples <= 200
			if (row.Agrees != nil) != checked || (row.MeasuredSE > 0) != checked || math.IsNaN(row.Measured) == checked || row.Disagrees() {
				t.Errorf("got %+v", row)
			}
			if row.Estimate != row.EgFresh && (!math.IsNaN(row.EgFresh) || row.Estimate != row.Eg) || row.Measured < row.EgFreshLow || row.Measured > row.EgFreshHigh {
				t.Errorf("the estimate is not the prediction, or the interval misses the fits: %+v", row)
			}
		}
	}
}

// Least squares on D Gaussian features has the error ε²(1 + D/(P − D − 1)), where the
// formula, made for large D, has P − D. At D = 3 and P = 7 that is 2 for 1.75.
func TestRunSidesWithRealFits(t *testing.T) {
	data := noisySine(600, 4)
	data.X, data.Y = data.X.Take(nil, []int{0, 1, 2}), data.X.Take(nil, []int{3})
	power := dense.New(1, 1)
	dense.Mul(power, 1.0/600, data.Y.T(), data.Y, 0)
	options := solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: []int{7}, Ridges: []float64{0}}, Trials: new(3000)}
	curve := orFail(solve.Run(t.Context(), data, kernels.Options{Kernel: "linear"}, options))(t)
	row := curve.Rows[0]
	if !row.Disagrees() || row.Estimate != row.Measured || !(math.Abs(row.Estimate/power.At(0, 0)-2) < 0.12) ||
		!(row.EgFreshLow < row.EgFresh && row.EgFreshHigh > row.Measured+row.MeasuredSE) || len(curve.History[3].Warnings) != 1 {
		t.Errorf("got %+v and %+v", row, curve.History[3])
	}
}

func TestRunOnTinyAndTrivialData(t *testing.T) {
	for points := 1; points <= 4; points++ {
		for _, scale := range []float64{0, 1} {
			data := noisySine(points, 2)
			densetest.Fill(data.Y, func(i, _ int) float64 { return scale * data.Y.At(i, 0) })
			options := solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: []int{1, 2, 4, 8}, BestRidge: scale > 0}}
			for _, row := range orFail(solve.Run(t.Context(), data, kernels.Options{}, options))(t).Rows {
				if !(row.Estimate >= 0 && row.Estimate <= 10*scale) || math.IsNaN(row.EgFreshLow+row.EgFreshHigh) != (points == 1) {
					t.Errorf("%d points: got %+v", points, row)
				}
			}
		}
	}
}

func TestRunRefusesBeforeTheWork(t *testing.T) {
	var needs []solve.Need
	ctx := solve.WithMonitor(t.Context(), solve.Monitor{MaxMemory: 1e9, Admit: func(need solve.Need) error {
		needs = append(needs, need)
		return nil
	}})
	refusal := func(data schemas.Dataset, options solve.RunOptions) error {
		_, err := solve.Run(ctx, data, kernels.Options{}, options)
		return err
	}
	shifted, large := noisySine(4, 2), noisySine(8000, 2)
	shifted.TestWeight = []float64{1, 0, 0, 0}
	wantRefusal(t, refusal(shifted, solve.RunOptions{ValuesOnly: true}), "leave out `ValuesOnly`")
	wantRefusal(t, refusal(schemas.NewDataset(shifted.X, dense.Matrix{}), solve.RunOptions{}), "no targets")
	wantRefusal(t, refusal(shifted, solve.RunOptions{Trials: new(-1)}), "`Trials` is -1")
	wantRefusal(t, refusal(large, solve.RunOptions{Trials: new(0)}), "`Subsample`")
	if len(needs) != 1 || !(needs[0].Bytes <= 3.5*8*8000*8000) {
		t.Errorf("got %+v, want one need of at most 3.5 matrices", needs)
	}
}
