package text_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/io/text"
	"github.com/krr-toolkit/krr/schemas"
)

type writer = func(io.Writer, schemas.Table) error

func written(t *testing.T, write writer, table schemas.Table) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, table); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func expect(t *testing.T, write writer, table schemas.Table, want string) {
	t.Helper()
	if got := written(t, write, table); got != strings.TrimPrefix(want, "\n") {
		t.Errorf("got\n%swant%s", got, want)
	}
}

func tableOf(columns ...schemas.Column) schemas.Table { return schemas.Table{Columns: columns} }

func mixed() schemas.Table {
	ok := schemas.Bools("ok", []bool{true, false, false})
	ok.Null = []bool{false, false, true}
	return tableOf(schemas.Ints("n", []int64{-1, 20, 300}), schemas.Floats("eg", []float64{1.0 / 3, math.Inf(1), math.NaN()}), ok,
		schemas.Texts("label", []string{"=1+1", "猫<b>", "a\n\"b\"\x1b"}))
}

func TestCSV(t *testing.T) {
	expect(t, text.WriteCSV, mixed(), `
n,eg,ok,label
-1,0.3333333333333333,true,'=1+1
20,1e999,false,猫<b>
300,,,"a
""b""`+"\x1b\"\n")
	expect(t, text.WriteCSV, tableOf(schemas.Floats("only", []float64{2e6, math.NaN()})), "only\n2000000\n\"\"\n")
}

func TestCSVGuardsOnlyFormulas(t *testing.T) {
	for label, want := range map[string]string{
		"-1": "-1", "+1": "+1", "-2.5e-3": "-2.5e-3", "-": "-", "a=b": "a=b", "": `""`, "a;=1+1": `"a;=1+1"`,
		"-1+1": "'-1+1", "+A1": "'+A1", "@SUM(A1)": "'@SUM(A1)", "\t=1": "\"'\t=1\"",
	} {
		expect(t, text.WriteCSV, tableOf(schemas.Texts(label, []string{label})), want+"\n"+want+"\n")
	}
}

func TestJSON(t *testing.T) {
	expect(t, text.WriteJSON, mixed(), `
{"n":-1,"eg":0.3333333333333333,"ok":true,"label":"=1+1"}
{"n":20,"eg":Infinity,"ok":false,"label":"猫<b>"}
{"n":300,"eg":null,"ok":null,"label":"a\n\"b\"\u001b"}
`)
}

func TestEveryBitAndRowSurvives(t *testing.T) {
	m, rng := dense.New(3000, 60), rand.New(rand.NewPCG(1, 2))
	for i := range m.Data {
		m.Data[i] = math.Ldexp(rng.NormFloat64(), rng.IntN(140)-70)
	}
	table := tableOf(schemas.Ints("id", schemas.Sequence(m.Rows)), schemas.Lists("x", m))
	records, err := csv.NewReader(strings.NewReader(written(t, text.WriteCSV, table))).ReadAll()
	if err != nil || len(records) != m.Rows+1 {
		t.Fatalf("%d records, %v", len(records), err)
	}
	lines := strings.Split(written(t, text.WriteJSON, table), "\n")
	for i, record := range records[1:] {
		var row []float64
		if err := json.Unmarshal([]byte(record[1]), &row); err != nil || record[0] != strconv.Itoa(i) || !slices.Equal(row, m.Row(i)) {
			t.Fatalf("row %d is %v (%v), want %v", i, record, err, m.Row(i))
		}
		if want := `{"id":` + record[0] + `,"x":` + record[1] + "}"; lines[i] != want {
			t.Fatalf("line %d is %s, want %s", i, lines[i], want)
		}
	}
}

func TestTable(t *testing.T) {
	expect(t, text.WriteTable, mixed(), `
  n         eg  ok     label
───  ─────────  ─────  ──────────
 -1    0.33333  true   =1+1
 20  inf        false  猫<b>
300    -        -      a\n"b"\x1b
`)
	expect(t, text.WriteTable, tableOf(schemas.Floats("ridge", []float64{0.0010000000000000002, 10, 0}), schemas.Floats("eg", []float64{12.5, 0.123456, 123456.7})), `
 ridge            eg
──────  ────────────
 0.001      12.500
10           0.12346
 0      123457
`)
}

func TestOnlyMatricesAreSummarised(t *testing.T) {
	x := dense.New(1200, 4)
	x.Set(1199, 0, 2.0/3)
	dataset := schemas.NewDataset(x, schemas.Matrix{}).Table()
	expect(t, text.WriteTable, dataset, `
dataset table, 1,200 rows; x is 1,200 × 4

  id  x
────  ────────────────
   0  [0, 0, 0, …]
   1  [0, 0, 0, …]
   2  [0, 0, 0, …]
   3  [0, 0, 0, …]
   4  [0, 0, 0, …]
   ⋮  ⋮
1195  [0, 0, 0, …]
1196  [0, 0, 0, …]
1197  [0, 0, 0, …]
1198  [0, 0, 0, …]
1199  [0.667, 0, 0, …]
`)
	if lines := strings.Count(written(t, text.WriteTable, tableOf(dataset.Columns[0])), "\n"); lines != 1202 {
		t.Errorf("a flat table of 1,200 rows took %d lines", lines)
	}
}

func TestHistory(t *testing.T) {
	expect(t, text.WriteHistory, schemas.Table{History: schemas.History{
		{Command: "gram", Options: map[string]string{"kernel": "rbf"}, Summary: "3 rows", Warnings: []string{"a\nb"}}, {Command: "eigen"},
	}}, "\nkrr gram --kernel rbf\n  # 3 rows\n  # warning: a\\nb\nkrr eigen\n")
}

func TestFailedWriteIsReported(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	for _, write := range []writer{text.WriteCSV, text.WriteJSON, text.WriteTable, text.WriteHistory} {
		if err := write(w, mixed()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got error %v", err)
		}
	}
}
