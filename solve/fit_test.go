package solve_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

func ExampleFit() {
	data := schemas.NewDataset(schemas.MatrixOf([][]float64{{1}, {2}, {3}}), schemas.MatrixOf([][]float64{{2}, {4}, {6}}))
	model, err := solve.Fit(context.Background(), data, kernels.Options{Kernel: "rbf"}, solve.FitOptions{Ridge: new(0.1)})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(model.History[0].Summary)
	// Output: rbf kernel, bandwidth 1 (the median distance); ridge 0.1; fitted to 3 rows
}

func ExamplePredict() {
	ctx := context.Background()
	data := schemas.NewDataset(schemas.MatrixOf([][]float64{{1}, {2}, {3}}), schemas.MatrixOf([][]float64{{2}, {4}, {6}}))
	model, err := solve.Fit(ctx, data, kernels.Options{Kernel: "linear"}, solve.FitOptions{Ridge: new(0.0)})
	if err != nil {
		fmt.Println(err)
		return
	}
	// Apply prepares raw rows, from any source, as the training rows were.
	raw := ingest.FromMatrix("new rows", schemas.MatrixOf([][]float64{{5}, {-1}}))
	_, err = ingest.Apply(ctx, model.Preparation, []ingest.Source{raw}, nil, func(batch schemas.Dataset) error {
		table, err := solve.Predict(ctx, model, batch)
		prediction, _ := table.Column("prediction")
		fmt.Printf("%.2f\n", prediction.Floats)
		return err
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output: [10.00 -2.00]
}

func fitLine(t *testing.T, weights []float64, options solve.FitOptions) schemas.Model {
	t.Helper()
	data := schemas.NewDataset(schemas.MatrixOf([][]float64{{1}, {2}, {3}}), schemas.MatrixOf([][]float64{{1}, {0}, {2}}))
	data.TrainWeight = weights
	model, err := solve.Fit(t.Context(), data, kernels.Options{Kernel: "linear"}, options)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// On one feature the linear kernel gives the slope Σwxy/(Σwx² + λ). The default λ is a thousandth of the mean of wx².
func TestFitTakesSampleWeights(t *testing.T) {
	for _, c := range []struct {
		weights []float64
		ridge   *float64
		slope   float64
	}{
		{nil, new(2.0), 7.0 / 16},
		{[]float64{2, 0, 3}, new(1.0), 20.0 / 30},
		{[]float64{2, 0, 3}, nil, 20 / (29 + 0.0145)},
		{[]float64{2e-6, 0, 3e-6}, nil, 20 / (29 + 0.0145)},
	} {
		model, slope := fitLine(t, c.weights, solve.FitOptions{Ridge: c.ridge}), 0.0
		for i := range model.X.Rows {
			slope += model.DualCoef.At(i, 0) * model.X.At(i, 0)
		}
		if math.Abs(slope-c.slope) > 1e-10 {
			t.Errorf("weights %v: the slope is %v, want %v", c.weights, slope, c.slope)
		}
	}
}

func TestEditedModelIsRefused(t *testing.T) {
	take := func(table *schemas.Table, rows ...int) {
		for i, c := range table.Columns {
			table.Columns[i] = c.Take(rows)
		}
	}
	replace := func(table *schemas.Table, old, with string) {
		table.Metadata["model"] = json.RawMessage(bytes.Replace(table.Metadata["model"], []byte(old), []byte(with), 1))
	}
	for want, edit := range map[string]func(*schemas.Table){
		"":                            func(m *schemas.Table) { take(m, 2, 0, 1) },
		"it has 2 rows":               func(m *schemas.Table) { take(m, 0, 1) },
		"checksum of its columns":     func(m *schemas.Table) { m.Columns[2].Lists.Data[1] *= 1 + 1e-15 },
		`"x" and "dual_coef" does no`: func(m *schemas.Table) { m.Columns[1] = m.Columns[1].Take([]int{1, 0, 2}) },
		`lost its column "dual_coef"`: func(m *schemas.Table) { m.Columns = m.Columns[:2] },
		"2 features":                  func(m *schemas.Table) { m.Columns[1].Lists = schemas.MatrixOf(slices.Repeat([][]float64{{1, 2}}, 3)) },
		"lost its metadata":           func(m *schemas.Table) { m.Metadata = nil },
		"kernel or preparation":       func(m *schemas.Table) { replace(m, "linear", "cosine") },
		"upgrade krr":                 func(m *schemas.Table) { replace(m, `"version":1`, `"version":2`) },
	} {
		table := fitLine(t, nil, solve.FitOptions{}).Table()
		edit(&table)
		if _, err := schemas.ModelFrom(table); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestFitRefusesDaysOfWork(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const rows = 2_000_000
	zeros, _ := schemas.NewMatrix(rows, 1, make([]float64, rows))
	_, err := solve.Fit(t.Context(), schemas.NewDataset(zeros, zeros), kernels.Options{}, solve.FitOptions{})
	if err == nil || !strings.Contains(err.Error(), "2,000,000 rows would take about") || !strings.Contains(err.Error(), " days on 1 thread") {
		t.Errorf("the error is %v", err)
	}
}

func TestMistakesWithModelsAreErrors(t *testing.T) {
	model := fitLine(t, nil, solve.FitOptions{})
	rows := schemas.NewDataset(model.X, model.X)
	_, noData := solve.Fit(t.Context(), schemas.Dataset{}, kernels.Options{}, solve.FitOptions{})
	_, negative := solve.Fit(t.Context(), rows, kernels.Options{}, solve.FitOptions{Ridge: new(-1.0)})
	_, noModel := solve.Predict(t.Context(), schemas.Model{}, rows)
	_, noIDs := solve.Predict(t.Context(), model, schemas.Dataset{X: model.X})
	_, wide := solve.Predict(t.Context(), model, schemas.NewDataset(schemas.MatrixOf([][]float64{{1, 2}}), schemas.Matrix{}))
	if errs := []error{noData, negative, noModel, noIDs, wide}; slices.Contains(errs, nil) {
		t.Errorf("some mistake passed: %v", errs)
	}
}
