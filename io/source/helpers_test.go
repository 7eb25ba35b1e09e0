package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

func input[T string | []byte](data T) *file.Input {
	return file.Wrap("f", bytes.NewReader([]byte(data)))
}

// load ingests a file's contents, unscaled unless the options say otherwise.
func load[T string | []byte](ctx context.Context, data T, reading Options, o ingest.Options) (schemas.Dataset, error) {
	s := From(input(data), reading)
	defer s.Close()
	if o.Scale == "" {
		o.Scale = ingest.ScaleNone
	}
	return ingest.Dataset(ctx, ingest.Of(s), o)
}

func mustLoad[T string | []byte](t *testing.T, data T, o ingest.Options) schemas.Dataset {
	t.Helper()
	d, err := load(t.Context(), data, Options{}, o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func rowsOf(m schemas.Matrix) (rows [][]float64) {
	for i := range m.Rows {
		rows = append(rows, m.Row(i))
	}
	return rows
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if m, ok := got.(schemas.Matrix); ok {
		got = rowsOf(m)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

// columns returns all of a file as its source yields it, each column in the same use, and the source's notes.
func columns[T string | []byte](ctx context.Context, data T, o Options, use ingest.Use) (all []schemas.Column, notes []string, err error) {
	s := From(input(data), o)
	defer s.Close()
	header, err := s.Header(ctx)
	parts := make([][]schemas.Column, len(header.Fields))
	for err == nil {
		var batch ingest.Batch
		if batch, err = s.Read(ctx, slices.Repeat([]ingest.Use{use}, len(parts))); err == nil {
			for j, c := range batch.Columns {
				parts[j] = append(parts[j], c)
			}
			notes = append(notes, batch.Notes...)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	for _, p := range parts {
		all = append(all, schemas.Concat(p))
	}
	return all, notes, nil
}

func values[T string | []byte](t *testing.T, data T, o Options) []schemas.Column {
	t.Helper()
	all, _, err := columns(t.Context(), data, o, ingest.AsValues)
	if err != nil {
		t.Fatalf("%.80q: %v", data, err)
	}
	return all
}

func refused[T string | []byte](t *testing.T, data T, want string) {
	t.Helper()
	_, _, err := columns(t.Context(), data, Options{}, ingest.AsValues)
	fails(t, err, want)
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
