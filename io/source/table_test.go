package source

import (
	"bytes"
	"io"
	"math"
	"testing"

	"github.com/krr-toolkit/krr/io/text"
	"github.com/krr-toolkit/krr/schemas"
)

func TestOurOwnTextReadsBack(t *testing.T) {
	want := schemas.Table{Columns: []schemas.Column{
		schemas.Ints("id", []int64{0, 1, 1<<53 + 1}),
		schemas.Lists("x", schemas.MatrixOf([][]float64{{0.1, 1.0 / 3}, {1e-300, -2}, {5e-324, math.MaxFloat64}})),
		schemas.Floats("eg", []float64{1.234, math.NaN(), math.Inf(1)}),
		schemas.Floats("eg_fresh", []float64{math.NaN(), math.NaN(), math.NaN()}),
		{Name: "agrees", Type: schemas.Bool, Bools: []bool{true, false, false}, Null: []bool{false, true, false}},
		schemas.Texts("label", []string{"=1+1", " a, \"b\"\n", "NA"}),
		schemas.Texts("zip", []string{"007", "120", "5"}),
	}}
	for name, write := range map[string]func(io.Writer, schemas.Table) error{"csv": text.WriteCSV, "json": text.WriteJSON} {
		var b bytes.Buffer
		if err := write(&b, want); err != nil {
			t.Fatal(err)
		}
		got, err := ReadTable(t.Context(), input(b.Bytes()))
		if err != nil {
			t.Fatal(name, err)
		}
		same(t, name, got, want)
	}
}

func TestTablesWrittenByHand(t *testing.T) {
	table, err := ReadTable(t.Context(), input("My model\r\nEigenvalue ; POWER\r\n0,5; 1\r\n\r\n1e-3;2\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	same(t, "spectrum", table.Columns, []schemas.Column{schemas.Floats("eigenvalue", []float64{0.5, 0.001}), schemas.Floats("power", []float64{1, 2})})
	_, err = ReadTable(t.Context(), input("id,weight\n0,1\n1,0..5\n2,1\n"))
	fails(t, err, `row 2 (line 3): column "weight"`)
}

func TestReadMatrix(t *testing.T) {
	exact, rounded := [][]float64{{1, 0.1}, {0.25, 2}}, [][]float64{{1, float64(float32(0.1))}, {0.25, 2}}
	for name, c := range map[string]struct {
		data   string
		want   [][]float64
		single bool
	}{
		"npy":     {npyFile("<f8", "False", "(2, 2)", []float64{1, 0.1, 0.25, 2}), exact, false},
		"float32": {npyFile("<f4", "True", "(2, 2)", []float32{1, 0.25, 0.1, 2}), rounded, true},
		"lists":   {string(parquetFile(t, schemas.Table{Columns: []schemas.Column{schemas.Lists("row", schemas.MatrixOf(exact))}})), exact, false},
		"columns": {string(parquetFile(t, schemas.Table{Columns: []schemas.Column{
			schemas.Floats("0", []float64{1, 0.25}), schemas.Floats("1", []float64{rounded[0][1], 2})}})), rounded, true},
		"text":          {"1 0.1\n0.25 2\n", exact, false},
		"whole numbers": {"1,2\n2,1\n", [][]float64{{1, 2}, {2, 1}}, false},
	} {
		m, single, err := ReadMatrix(t.Context(), input(c.data))
		if err != nil || single != c.single {
			t.Errorf("%s: single %v, %v", name, single, err)
		}
		same(t, name, m, c.want)
	}
	_, _, err := ReadMatrix(t.Context(), input(npyFile("<f8", "False", "(90000, 90000)", 1.0)))
	fails(t, err, "cut short")
	_, _, err = ReadMatrix(t.Context(), input(npyFile("<f8", "False", "(1,)", 1.0)))
	fails(t, err, "not a matrix")
}
