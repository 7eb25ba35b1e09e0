package ingest

import (
	"context"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/krr-toolkit/krr/schemas"
)

func numbers(name string, values ...float64) schemas.Column { return schemas.Floats(name, values) }

// words makes a text column, in which "-" is null.
func words(name, text string) schemas.Column {
	c := schemas.Texts(name, strings.Fields(text))
	for i, word := range c.Texts {
		if word == "-" {
			if c.Null == nil {
				c.Null = make([]bool, len(c.Texts))
			}
			c.Texts[i], c.Null[i] = "", true
		}
	}
	return c
}

func lists(name string, rows ...[]float64) schemas.Column {
	return schemas.Lists(name, schemas.MatrixOf(rows))
}

// series makes a column of n numbers.
func series(name string, n int, value func(i int) float64) schemas.Column {
	c := schemas.Floats(name, make([]float64, n))
	for i := range n {
		c.Floats[i] = value(i)
	}
	return c
}

func table(columns ...schemas.Column) Source { return FromTable("t", schemas.Table{Columns: columns}) }

// batched hands on a table some rows at a time, and counts them.
type batched struct {
	schemas.Table
	size, read             int
	arrays, untyped, bytes bool
}

func (b *batched) Name() string { return "t" }
func (b *batched) Header(context.Context) (Header, error) {
	h := HeaderOf(b.Table)
	h.Arrays = b.arrays
	for i := range h.Fields {
		h.Fields[i].Untyped, h.Fields[i].Bytes = b.untyped, b.bytes
	}
	return h, nil
}

func (b *batched) Read(context.Context, []Use) (batch Batch, err error) {
	if b.read == b.Len() {
		return batch, io.EOF
	}
	end := min(b.Len(), b.read+b.size)
	for _, c := range b.Columns {
		batch.Columns = append(batch.Columns, c.Slice(b.read, end))
	}
	b.read = end
	return batch, nil
}

func inBatches(size int, columns ...schemas.Column) *batched {
	return &batched{Table: schemas.Table{Columns: columns}, size: size}
}

// textFile is a source that has no types of its own.
func textFile(columns ...schemas.Column) Source {
	b := inBatches(1000, columns...)
	b.untyped = true
	return b
}

func must(t *testing.T, in Inputs, o Options) schemas.Dataset {
	t.Helper()
	d, err := Dataset(t.Context(), in, o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if m, ok := got.(schemas.Matrix); ok {
		var rows [][]float64
		for i := range m.Rows {
			rows = append(rows, m.Row(i))
		}
		got = rows
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-12), cmp.Comparer(sameColumn)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func sameColumn(a, b schemas.Column) bool {
	type plain schemas.Column
	return cmp.Equal(plain(a), plain(b), cmpopts.EquateNaNs())
}

func last(d schemas.Dataset) schemas.Step { return d.History[len(d.History)-1] }

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not say %q", text, part)
		}
	}
}

var inf = math.Inf(1)
