package parquet_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/krr-toolkit/krr/internal/job"
)

// record returns columns named a, b and so on.
func record(columns ...arrow.Array) arrow.RecordBatch {
	var fields []arrow.Field
	for i, c := range columns {
		fields = append(fields, arrow.Field{Name: string(rune('a' + i)), Type: c.DataType(), Nullable: true})
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(columns[0].Len()))
}

func asParquet(t *testing.T, batch arrow.RecordBatch, options ...pq.WriterProperty) []byte {
	var out bytes.Buffer
	w, err := pqarrow.NewFileWriter(batch.Schema(), &out, pq.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	must(t, err)
	must(t, w.Write(batch))
	must(t, w.Close())
	return out.Bytes()
}

func asArrow(t *testing.T, batch arrow.RecordBatch) []byte {
	var out bytes.Buffer
	w, err := ipc.NewFileWriter(&out, ipc.WithSchema(batch.Schema()), ipc.WithZstd())
	must(t, err)
	must(t, w.Write(batch))
	must(t, w.Close())
	return out.Bytes()
}

func fromJSON(t *testing.T, as arrow.DataType, values string) arrow.Array {
	a, _, err := array.FromJSON(memory.DefaultAllocator, as, strings.NewReader(values))
	must(t, err)
	return a
}

// The 1,024 least values of half precision are the multiples of 2⁻²⁴.
func TestSubnormalHalves(t *testing.T) {
	builder := array.NewFloat16Builder(memory.DefaultAllocator)
	var want []float64
	for i := range 1025 {
		builder.Append(float16.FromBits(uint16(i)))
		want = append(want, math.Ldexp(float64(i), -24))
	}
	batch := record(builder.NewArray())
	for _, data := range [][]byte{asParquet(t, batch), asArrow(t, batch)} {
		if got := decode(t, data).Columns[0].Floats; !slices.Equal(got, want) {
			t.Errorf("got %v…", got[:3])
		}
	}
}

func TestNullEntriesKeepTheirPlace(t *testing.T) {
	for _, element := range []arrow.DataType{arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Int64} {
		got := decode(t, asParquet(t, record(fromJSON(t, arrow.ListOf(element), `[[1,null,2],[null,200,4]]`)))).Columns[0]
		if got.Text(0)+got.Text(1) != "[1 NaN 2][NaN 200 4]" {
			t.Errorf("lists of %s gave %v", element, got.Lists)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	numbers := fromJSON(t, arrow.PrimitiveTypes.Float64, "[1.5]")
	key := strings.Repeat("k", 16)
	encrypted := asParquet(t, record(numbers, numbers), pq.WithEncryptionProperties(pq.NewFileEncryptionProperties(key, pq.WithPlaintextFooter(),
		pq.WithEncryptedColumns(pq.ColumnPathToEncryptionPropsMap{"b": pq.NewColumnEncryptionProperties("b", pq.WithKey(key))}))))
	expectRefusal(t, encrypted, `column "b" holds encrypted values`)
	if got := scanValues(t, scanner(t, encrypted), []int{0}); !slices.Equal(got["a"], []any{1.5}) {
		t.Errorf("the plain column gave %v", got)
	}
	// In the footer the codec follows the column's path, as twice its number.
	snappy := asParquet(t, record(numbers), pq.WithCompression(compress.Codecs.Snappy))
	expectRefusal(t, bytes.Replace(snappy, []byte("\x01a\x15\x02"), []byte("\x01a\x15\x0a"), 1), "the LZ4 codec")
	expectRefusal(t, fixture(t, "int128.arrow"), "Int128")
}

func TestSmallFilesThatUnpackAreRefusedWithinTheCap(t *testing.T) {
	const limit = 20e6
	zeros := array.NewFloat64Builder(memory.DefaultAllocator)
	zeros.AppendEmptyValues(2 * limit / 8)
	capped := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: limit})
	for name, data := range map[string][]byte{"long text": fixture(t, "long-text.parquet"), "a long batch": asArrow(t, record(zeros.NewArray()))} {
		var failure error
		spent := allocatedBy(func() {
			s := scanner(t, data)
			for _, failure = range s.Scan(capped, []int{len(s.Fields) - 1}) {
				break
			}
		})
		if expectError(t, failure, "20 MB is allowed"); spent > 1.5*limit { // garbage included
			t.Errorf("%s allocated %d bytes", name, spent)
		}
	}
}
