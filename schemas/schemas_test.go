package schemas_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/krr-toolkit/krr/schemas"
)

func gramTable() schemas.Table {
	return schemas.Gram{
		Points: schemas.Points{ID: []int64{10, 11, 12}, Y: schemas.MatrixOf([][]float64{{1}, {2}, {3}}),
			Carried: []schemas.Column{schemas.Texts("label", []string{"a", "b", "c"})}},
		K: schemas.MatrixOf([][]float64{{9, 1, 2}, {1, 8, 3}, {2, 3, 7}}),
	}.Table()
}

func spectrumTable() schemas.Table {
	return schemas.Spectrum{Eigenvalue: []float64{3, 0, 0}, Power: []float64{1, 2, 1},
		Coefficient: schemas.MatrixOf([][]float64{{1}, {math.Sqrt2}, {-1}})}.Table()
}

// rows keeps some rows, as a query would.
func rows(t schemas.Table, keep ...int) schemas.Table {
	for i, c := range t.Columns {
		t.Columns[i] = c.Take(keep)
	}
	return t
}

func without(t schemas.Table, name string) schemas.Table {
	t.Columns = slices.DeleteFunc(t.Columns, func(c schemas.Column) bool { return c.Name == name })
	return t
}

func with(t schemas.Table, c schemas.Column) schemas.Table {
	t = without(t, c.Name)
	t.Columns = append(t.Columns, c)
	return t
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFilteredAndSortedGramIsRealigned(t *testing.T) {
	gram, err := schemas.GramFrom(rows(gramTable(), 2, 0))
	same(t, err, nil)
	same(t, gram.K.Clone().Data, []float64{7, 2, 2, 9})
	same(t, gram.ID, []int64{12, 10})
	same(t, gram.Carried[0].Texts, []string{"c", "a"})
}

func TestSortedSpectrumIsPutBack(t *testing.T) {
	got, err := schemas.SpectrumFrom(rows(spectrumTable(), 2, 0, 1))
	same(t, err, nil)
	same(t, got.Table(), spectrumTable())
	cumulative, _ := got.Table().Numbers("cumulative_power")
	same(t, cumulative, []float64{0.25, 0.75, 1})
}

func TestRefusalsNameTheCause(t *testing.T) {
	gram := func(t schemas.Table) error { _, err := schemas.GramFrom(t); return err }
	spectrum := func(t schemas.Table) error { _, err := schemas.SpectrumFrom(t); return err }
	measure := func(ids []int64, weights ...float64) error {
		_, err := schemas.Points{ID: []int64{1, 2}}.TrainedOn(schemas.Measure{ID: ids, Weight: weights})
		return err
	}
	nan, dataset := math.NaN(), schemas.NewDataset(schemas.MatrixOf([][]float64{{1}}), schemas.Matrix{}).Table()
	for cause, err := range map[string]error{
		"not symmetric":                          gram(without(rows(gramTable(), 2, 0, 1), "position")),
		"not square":                             gram(without(rows(gramTable(), 0, 1), "position")),
		"row 2 repeats position 0":               gram(rows(gramTable(), 0, 0, 1)),
		`"position" is 3`:                        gram(with(gramTable(), schemas.Ints("position", []int64{0, 1, 3}))),
		"has no rows":                            gram(rows(gramTable())),
		`row 2: "id" is 0.5`:                     gram(with(gramTable(), schemas.Floats("id", []float64{0, 0.5, 1}))),
		"row 3 repeats id 4":                     gram(with(gramTable(), schemas.Ints("id", []int64{4, 5, 4}))),
		`column "y" holds text`:                  gram(with(gramTable(), schemas.Texts("y", []string{"a", "b", "c"}))),
		`row 2: "test_weight" is null`:           gram(with(gramTable(), schemas.Floats("test_weight", []float64{1, nan, 1}))),
		"no row has any train_weight":            gram(with(gramTable(), schemas.Ints("train_weight", []int64{0, 0, 0}))),
		`give it the output of "krr gram"`:       gram(spectrumTable()),
		`run "krr eigen" on it first`:            spectrum(gramTable()),
		`run "krr gram | krr eigen" on it first`: spectrum(dataset),
		`has 2 rows but "modes" says 3`:          spectrum(rows(spectrumTable(), 0, 1)),
		"row 3 repeats mode 1":                   spectrum(rows(spectrumTable(), 0, 1, 1)),
		`row 3: "eigenvalue" is -1`:              spectrum(with(spectrumTable(), schemas.Floats("eigenvalue", []float64{2, 1, -1}))),
		`row 2: "power" is null`:                 spectrum(with(spectrumTable(), schemas.Floats("power", []float64{2, nan, 1}))),
		`row 1: "multiplicity" is 0`:             spectrum(with(spectrumTable(), schemas.Floats("multiplicity", []float64{0, 1, 1}))),
		"row 2: no point has id 7":               measure([]int64{1, 7}, 1, 1),
		"row 2 repeats id 1":                     measure([]int64{1, 1}, 1, 1),
		`row 1: "weight" is -1`:                  measure([]int64{1, 2}, -1, 1),
		"no row has any weight":                  measure([]int64{1, 2}, 0, 0),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got error %v, want one that says %q", err, cause)
		}
	}
}

func TestATrainingMeasureLeavesTheTestMeasure(t *testing.T) {
	points, err := schemas.Points{ID: []int64{5, 6, 7, 8}}.TrainedOn(schemas.Measure{ID: []int64{8, 6}, Weight: []float64{1e308, 1e308}})
	same(t, err, nil)
	same(t, points.TrainMeasure(), schemas.Weights{0, 0.5, 0, 0.5})
	same(t, points.TestMeasure(), schemas.Weights{0.25, 0.25, 0.25, 0.25})
	same(t, points.Shifted(), true)
}

func TestATagLeavesTheKind(t *testing.T) {
	curve, err := schemas.Curve{Rows: make([]schemas.CurveRow, 1)}.Table().Tagged("mode", "fast")
	same(t, err, nil)
	same(t, curve.Kind(), schemas.KindCurve)
}

func TestResultColumns(t *testing.T) {
	type row struct {
		schemas.Setting
		Agrees *bool   `krr:"agrees"`
		Unused float64 `krr:"unused,optional"`
	}
	got := schemas.Result[row]{
		Rows:    []row{{schemas.Setting{Samples: 1, Ridge: 2}, nil, math.NaN()}, {schemas.Setting{Samples: 3, Ridge: 4}, new(true), math.NaN()}},
		Carried: []schemas.Column{schemas.Texts("ridge", []string{"north", "south"})},
	}.Table()
	same(t, got.Columns, []schemas.Column{
		schemas.Ints("samples", []int64{1, 3}), schemas.Floats("ridge", []float64{2, 4}),
		{Name: "agrees", Type: schemas.Bool, Bools: []bool{false, true}, Null: []bool{true, false}},
		schemas.Texts("kept_ridge", []string{"north", "south"}),
	})
}
