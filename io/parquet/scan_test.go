package parquet_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/io/text"
	"github.com/krr-toolkit/krr/schemas"
)

// fixture returns a file that testdata/interop/fixtures.py wrote.
func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return data
}

var otherWriters = []string{"types-pyarrow.parquet", "types-duckdb.parquet", "types-polars.parquet", "types-polars.arrow", "types-pyarrow.arrows"}

func scanner(t *testing.T, data []byte) *parquet.Scanner {
	t.Helper()
	in := input(data)
	t.Cleanup(func() { in.Close() })
	s, err := parquet.NewScanner(in)
	must(t, err)
	return s
}

// valuesOf returns the columns of some batches as JSON holds them.
func valuesOf(t *testing.T, batches ...schemas.Table) map[string][]any {
	var lines bytes.Buffer
	for _, batch := range batches {
		must(t, text.WriteJSON(&lines, batch))
	}
	columns := map[string][]any{}
	for line := range bytes.Lines(lines.Bytes()) {
		var row map[string]any
		must(t, json.Unmarshal(line, &row))
		for name, value := range row {
			columns[name] = append(columns[name], value)
		}
	}
	return columns
}

func scanValues(t *testing.T, s *parquet.Scanner, fields []int) map[string][]any {
	var batches []schemas.Table
	for batch, err := range s.Scan(t.Context(), fields) {
		must(t, err)
		batches = append(batches, batch)
	}
	return valuesOf(t, batches...)
}

func TestOtherWriters(t *testing.T) {
	var want map[string][]any
	must(t, json.Unmarshal([]byte(strings.NewReplacer("[true]", "[1]", "[false]", "[0]").Replace(string(fixture(t, "types.json")))), &want))
	for _, name := range otherWriters {
		t.Run(name, func(t *testing.T) {
			s := scanner(t, fixture(t, name))
			var readable []int
			for i, f := range s.Fields {
				if f.Date != slices.Contains([]string{"date", "time", "instant", "nanos"}, f.Name) ||
					f.Bytes != (f.Name == "uint8" || f.Name == "fixed_list") {
					t.Errorf("wrong marks on %+v", f)
				}
				if f.Unreadable == "" {
					readable = append(readable, i)
				}
			}
			if diff := cmp.Diff(want, scanValues(t, s, readable)); diff != "" {
				t.Errorf("values differ (-want +got):\n%s", diff)
			}
			expectRefusal(t, fixture(t, name), `column "struct" holds structs`)
		})
	}
}

func TestListsThatStartWithNulls(t *testing.T) {
	data := fixture(t, "late-list.parquet")
	want := schemas.Lists("x", schemas.MatrixOf([][]float64{{0, 0}, {0, 0}, {0, 0}, {1, 2}}))
	want.Null = []bool{true, true, true, false}
	expectSame(t, schemas.Table{Columns: []schemas.Column{want}}, decode(t, data))
	if diff := cmp.Diff([]any{nil, nil, nil, []any{1.0, 2.0}}, scanValues(t, scanner(t, data), []int{0})["x"]); diff != "" {
		t.Error(diff)
	}
}

func TestBatchesAndGroupsKeepTheOrder(t *testing.T) {
	for _, shape := range [][2]int{{150_000, 15}, {520, 4097}} {
		x := random(shape[0], shape[1]+1).View(0, 0, shape[0], shape[1])
		data := encode(t, schemas.NewDataset(x, schemas.Matrix{}).Table())
		check := func(first int, ids []int64, got schemas.Matrix) {
			for i, id := range ids {
				if id != int64(first+i) || !slices.Equal(got.Row(i), x.Row(first+i)) {
					t.Fatalf("shape %v: row %d differs", shape, first+i)
				}
			}
		}
		whole := decode(t, data)
		check(0, whole.Columns[0].Ints, whole.Columns[1].Lists)
		s, rows, batches := scanner(t, data), 0, 0
		for range s.Scan(t.Context(), []int{0}) {
			break
		}
		for batch, err := range s.Scan(t.Context(), []int{1, 0}) {
			must(t, err)
			check(rows, batch.Columns[1].Ints, batch.Columns[0].Lists)
			rows, batches = rows+batch.Len(), batches+1
		}
		if rows != x.Rows || whole.Len() != x.Rows || s.Rows != int64(rows) || batches < 3 {
			t.Errorf("shape %v: read %d rows, and scanned %d of %d in %d batches", shape, whole.Len(), rows, s.Rows, batches)
		}
	}
}

func TestIs(t *testing.T) {
	for _, csv := range []string{"PAR1,PAR2\n1,2\n", "PAR1\n1\n", "PAR1\tPAR2\n", "ARROW1,b\n1,2\n", "a"} {
		if parquet.Is(input([]byte(csv))) {
			t.Errorf("%q was taken for Parquet or Arrow", csv)
		}
	}
}
