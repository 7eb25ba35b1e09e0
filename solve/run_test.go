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
	if diff := cmp.Diff(want.Table().Columns, unchecked.Table().Columns, cmpopts.EquateApprox(1e-6, 0)); diff != "" {
		t.Error(diff)
	}
	gram := orFail(kernels.Gram(t.Context(), data, kernels.Options{}))(t)
	before := gram.K.Clone()
	fromGram := orFail(solve.FromGram(gram).Run(t.Context(), solve.RunOptions{}))(t)
	densetest.Near(t, "the caller's K", gram.K, before, 0)
	if diff := cmp.Diff(orFail(solve.Run(t.Context(), data, kernels.Options{}, solve.RunOptions{}))(t).Rows, fromGram.Rows, cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
}

func TestRunMeasuresEverySizeUpToTheRows(t *testing.T) {
	uniform, weighted, split := noisySine(400, 6), noisySine(400, 6), noisySine(600, 6)
	weighted.TrainWeight = slices.Repeat([]float64{1, 2}, 200)
	split.TrainWeight, split.TestWeight = slices.Repeat([]float64{1, 1, 0}, 200), slices.Repeat([]float64{0, 0, 1}, 200)
	options := solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: []int{401, 20, 400, 60, 20}, Ridges: []float64{1, 0.3}, Noise: 0.1}}
	for _, data := range []schemas.Dataset{uniform, weighted, split} {
		even := data.TrainMeasure().Uniform()
		for _, row := range orFail(solve.Run(t.Context(), data, kernels.Options{}, options))(t).Rows {
			fitted := row.Samples <= 400
			if row.Extrapolated == fitted || (row.MeasuredSE > 0) != fitted || (row.Agrees != nil) != (fitted && even) || row.Agrees != nil && !*row.Agrees {
				t.Errorf("got %+v", row)
			}
			if known := row.EstimateLow < row.Estimate && row.Estimate < row.EstimateHigh; known != (fitted || even) {
				t.Errorf("only unequal weights leave no forecast past the rows, and got %+v", row)
			} else if known {
				wantClose(t, "RMSE", []float64{row.Score, row.ScoreLow}, math.Sqrt(row.Estimate), math.Sqrt(row.EstimateLow))
			}
			if fitted {
				wantClose(t, "estimate", []float64{row.Estimate}, row.Measured)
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
	if *row.Agrees || !(math.Abs(row.Estimate/power.At(0, 0)-2) < 0.12) || !(row.EgFresh < row.Estimate-2*row.MeasuredSE) {
		t.Errorf("got %+v and %+v", row, curve.History[3])
	}
}

func TestRunOnTinyData(t *testing.T) {
	for points := 2; points <= 4; points++ {
		options := solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: []int{1, 2, 4, 8}, BestRidge: true}}
		for _, row := range orFail(solve.Run(t.Context(), noisySine(points, 2), kernels.Options{}, options))(t).Rows {
			if !(0 <= row.EstimateLow && row.EstimateLow <= row.Estimate && row.Estimate <= min(10, row.EstimateHigh)) || math.IsNaN(row.EgFreshLow+row.EgFreshHigh) {
				t.Errorf("%d points: got %+v", points, row)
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
	wantRefusal(t, refusal(noisySine(1, 2), solve.RunOptions{}), "never varies")
	wantRefusal(t, refusal(shifted, solve.RunOptions{Metric: "auc"}), "is for classes")
	few := noisySine(8, 2)
	few.Group = []int64{0, 0, 1, 1, 2, 2, 3, 3}
	wantRefusal(t, refusal(few, solve.RunOptions{}), "only 4 groups")
	wantRefusal(t, refusal(large, solve.RunOptions{Trials: new(0)}), "`Pilot`")
	if len(needs) != 1 || !(needs[0].Bytes <= 3.5*8*8000*8000) {
		t.Errorf("got %+v, want one need of at most 3.5 matrices", needs)
	}
}
