package parquet_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/schemas"
)

func TestFrugalScanGivesTheSameRows(t *testing.T) {
	const rows, floats = 60_000, 38 // two row groups, of which only the first is spilled
	x, ints, texts := random(floats, rows), schemas.Ints("n", make([]int64, rows)), schemas.Texts("t", make([]string, rows))
	ints.Null = make([]bool, rows)
	for i := range rows {
		ints.Ints[i], texts.Texts[i] = 1<<60+int64(i), strconv.Itoa(i)
	}
	ints.Null[40_000], ints.Ints[40_000], x.Row(3)[17] = true, 0, math.NaN()
	table, fields := schemas.Table{Columns: []schemas.Column{ints, texts}}, []int{0, 1}
	for j := range floats {
		table.Columns, fields = append(table.Columns, schemas.Floats(strconv.Itoa(j), x.Row(j))), append(fields, j+2)
	}
	var file bytes.Buffer
	must(t, parquet.WriteInGroups(&file, table, 1<<21))
	s, done := scanner(t, file.Bytes()), 0
	s.Frugal = true
	for batch, err := range s.Scan(t.Context(), fields) {
		must(t, err)
		for j, got := range batch.Columns {
			for i, want := 0, table.Columns[j]; i < got.Len(); i++ {
				at := done + i
				if got.IsNull(i) != want.IsNull(at) || !got.IsNull(i) && (j < 2 && got.Text(i) != want.Text(at) || j >= 2 && got.Floats[i] != want.Floats[at]) {
					t.Fatalf("column %d differs on row %d", j, at)
				}
			}
		}
		if done += batch.Len(); batch.Len()*len(fields) > 1<<20 {
			t.Errorf("a batch has %d rows", batch.Len())
		}
	}
	if done != rows {
		t.Errorf("scanned %d rows", done)
	}
	if filepath.Separator == '/' {
		t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
		for _, err := range s.Scan(t.Context(), fields) {
			expectError(t, err, "set TMPDIR")
		}
	}
}

func TestPandasIndexIsMarked(t *testing.T) {
	metadata := arrow.MetadataFrom(map[string]string{"pandas": `{"index_columns": ["subject", {"kind": "range"}]}`})
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: arrow.PrimitiveTypes.Int64}, {Name: "subject", Type: arrow.PrimitiveTypes.Int64}}, &metadata)
	var data bytes.Buffer
	must(t, ipc.NewWriter(&data, ipc.WithSchema(schema)).Close())
	if fields := scanner(t, data.Bytes()).Fields; fields[0].Index || !fields[1].Index {
		t.Errorf("got %+v", fields)
	}
}

// Each word in turn claims two thousand million of whatever it counts.
func TestArrowCountsAreNotTrusted(t *testing.T) {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{{Name: "t", Type: arrow.BinaryTypes.StringView}}, nil))
	builder.Field(0).(*array.StringViewBuilder).Append("too long to be held inline")
	batch := builder.NewRecordBatch()
	var stream, whole bytes.Buffer
	streamWriter := ipc.NewWriter(&stream, ipc.WithSchema(batch.Schema()))
	fileWriter, err := ipc.NewFileWriter(&whole, ipc.WithSchema(batch.Schema()))
	for _, err := range []error{err, streamWriter.Write(batch), streamWriter.Close(), fileWriter.Write(batch), fileWriter.Close()} {
		must(t, err)
	}
	for _, data := range [][]byte{stream.Bytes(), whole.Bytes()} {
		for at := 0; at+4 <= len(data); at += 4 {
			damaged := slices.Clone(data)
			binary.LittleEndian.PutUint32(damaged[at:], 2e9)
			if spent := allocatedBy(func() { _, _ = read(t.Context(), damaged) }); spent > 100e6 {
				t.Errorf("damage at byte %d of %d allocated %d bytes", at, len(data), spent)
			}
		}
	}
}
