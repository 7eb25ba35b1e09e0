package parquet_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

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
