package parquet_test

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	pqfile "github.com/apache/arrow-go/v18/parquet/file"

	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/io/text"
	"github.com/krr-toolkit/krr/schemas"
)

func TestMatricesOfEveryShape(t *testing.T) {
	// A block holds 4,096 numbers, and a row group 262,144.
	for _, shape := range [][2]int{{1, 1}, {4097, 1}, {9, 2}, {6000, 3}, {129, 32}, {3, 4096}, {3, 4097}, {600, 1000}} {
		padded := random(shape[0], shape[1]+3).View(0, 1, shape[0], shape[1])
		padded.Set(shape[0]/2, shape[1]/2, math.Inf(-1))
		for _, m := range []schemas.Matrix{padded, padded.Clone()} {
			got := decode(t, encode(t, schemas.Table{Columns: []schemas.Column{schemas.Lists("k", m)}})).Columns[0].Lists
			if got.Rows != m.Rows || !slices.Equal(got.Data, padded.Clone().Data) {
				t.Errorf("read other numbers from %d rows of %d", m.Rows, m.Cols)
			}
		}
	}
}

func stream(batches ...schemas.Table) func(func(schemas.Table, error) bool) {
	return func(yield func(schemas.Table, error) bool) {
		for _, batch := range batches {
			if !yield(batch, nil) {
				return
			}
		}
	}
}

func TestStreamGivesTheWholeTable(t *testing.T) {
	want := everyType()
	var batches []schemas.Table
	for _, rows := range [][]int{{0}, {}, {1, 2}} {
		batch := want
		batch.Columns = nil
		for _, c := range want.Columns {
			if c = c.Take(rows); !slices.Contains(c.Null, true) {
				c.Null = nil
			}
			batch.Columns = append(batch.Columns, c)
		}
		batches = append(batches, batch)
	}
	var out bytes.Buffer
	must(t, parquet.Stream(&out, stream(batches...)))
	expectSame(t, want, decode(t, out.Bytes()))
	expectError(t, parquet.Stream(io.Discard, stream(want, *want.Points)), "other columns")
	expectError(t, parquet.Stream(io.Discard, stream()), "no batch")
}

// Rows of several lengths can add up to a rectangle.
func TestRaggedRowsAreFound(t *testing.T) {
	lists := func(cols int) schemas.Table {
		return schemas.Table{Columns: []schemas.Column{schemas.Lists("x", random(1, cols))}}
	}
	for _, lengths := range [][2]int{{2, 4}, {4, 2}} {
		var out bytes.Buffer
		must(t, parquet.Stream(&out, stream(lists(3), lists(3), lists(lengths[0]), lists(lengths[1]))))
		expectRefusal(t, out.Bytes(), "row 3 has a list of another length")
	}
}

func TestInvalidTablesAreErrors(t *testing.T) {
	for _, columns := range [][]schemas.Column{
		{schemas.Ints("a", []int64{1}), schemas.Ints("b", nil)},
		{{Name: "a", Type: schemas.Text, Floats: []float64{1}}},
		{schemas.Lists("x", schemas.Matrix{Rows: 2, Cols: 2, Stride: 2})},
	} {
		for _, write := range []func(io.Writer, schemas.Table) error{parquet.Write, text.WriteCSV, text.WriteJSON, text.WriteTable} {
			if write(io.Discard, schemas.Table{Columns: columns}) == nil {
				t.Errorf("%+v was written", columns)
			}
		}
	}
}

func footerOf(t *testing.T, data []byte) *pqfile.Reader {
	reader, err := pqfile.NewParquetReader(bytes.NewReader(data))
	must(t, err)
	return reader
}

func TestFooterNamesItsWriterAsTheFormatAsks(t *testing.T) {
	footer := footerOf(t, encode(t, everyType())).MetaData()
	if footer.GetVersion() != 1 || !regexp.MustCompile(`^krr version \d+\.\d+\.\d+\S* \(build \w+\)$`).MatchString(footer.GetCreatedBy()) {
		t.Errorf("version %d, created by %q", footer.GetVersion(), footer.GetCreatedBy())
	}
}

func TestLongMetadataStaysOutOfTheFooter(t *testing.T) {
	want := everyType()
	points := random(100, 17_000)
	want.Points = &schemas.Table{Columns: []schemas.Column{schemas.Lists("kept", points)}}
	want.Metadata = map[string]json.RawMessage{"levels": json.RawMessage(strconv.Quote(strings.Repeat("a", 17<<20)))}
	data := encode(t, want)
	if size := footerOf(t, data).MetaData().Size(); size > 1e4 {
		t.Errorf("the footer has %d bytes", size)
	}
	got := decode(t, data)
	if !slices.Equal(got.Points.Columns[0].Lists.Data, points.Data) || !bytes.Equal(got.Metadata["levels"], want.Metadata["levels"]) {
		t.Error("the points or the metadata changed")
	}
	clear(data[len(data)-1e6:][:10]) // as if another program had kept their place, and put something else there
	if decode(t, data).Points != nil {
		t.Error("other bytes were taken for the points")
	}
}
