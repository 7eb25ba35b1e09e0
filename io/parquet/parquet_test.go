package parquet_test

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/schemas"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(ctx context.Context, data []byte) (schemas.Table, error) {
	in := input(data)
	defer in.Close()
	return parquet.Read(ctx, in)
}

func decode(t *testing.T, data []byte) schemas.Table {
	t.Helper()
	table, err := read(t.Context(), data)
	must(t, err)
	return table
}

func encode(t testing.TB, table schemas.Table) []byte {
	t.Helper()
	var out bytes.Buffer
	must(t, parquet.Write(&out, table))
	return out.Bytes()
}

func input(data []byte) *file.Input { return file.Wrap("test", bytes.NewReader(data)) }

func random(rows, cols int) schemas.Matrix {
	m, rng := dense.New(rows, cols), rand.New(rand.NewPCG(1, 2))
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}

// everyType has each type of column, with and without nulls.
func everyType() schemas.Table {
	null := func(c schemas.Column) schemas.Column { c.Null = []bool{true, false, true}; return c }
	single := schemas.Lists("single", schemas.MatrixOf([][]float64{{0.5}, {-2}, {1 << 30}}))
	single.Single = true
	return schemas.Table{
		Columns: []schemas.Column{
			schemas.Floats("float", []float64{math.NaN(), math.Inf(1), 0.1}),
			schemas.Ints("int", []int64{math.MinInt64, 0, math.MaxInt64}), null(schemas.Ints("null int", []int64{0, 7, 0})),
			schemas.Bools("bool", []bool{true, false, true}), null(schemas.Bools("null bool", []bool{false, true, false})),
			schemas.Texts("a.b", []string{"", "=1+1", "猫"}), null(schemas.Texts("null text", []string{"", "a", ""})),
			schemas.Lists("list", random(3, 4)), single,
			null(schemas.Lists("null list", schemas.MatrixOf([][]float64{{0, 0}, {1, 2}, {0, 0}}))),
			schemas.Lists("empty lists", dense.New(3, 0)),
		},
		History: schemas.History{{Command: "gram", Options: map[string]string{"kernel": "rbf", "bandwidth": "2"}, Warnings: []string{"w"}}},
		Points:  &schemas.Table{Columns: []schemas.Column{schemas.Ints("id", []int64{4, 2}), schemas.Lists("y", random(2, 3))}},
	}
}

func expectSame(t *testing.T, want, got schemas.Table) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("tables differ (-want +got):\n%s", diff)
	}
}

func TestRoundTrip(t *testing.T) {
	noRows := schemas.Table{Columns: []schemas.Column{schemas.Floats("a", nil), schemas.Lists("x", schemas.Matrix{})}}
	for _, want := range []schemas.Table{everyType(), noRows} {
		data := encode(t, want)
		got := decode(t, data)
		expectSame(t, want, got)
		if !bytes.Equal(data, encode(t, got)) {
			t.Error("the same table gave other bytes")
		}
	}
}
