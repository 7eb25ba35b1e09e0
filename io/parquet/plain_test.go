package parquet_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/schemas"
)

// foreign changes the creator in a file's footer, so that the library decodes every page.
func foreign(t *testing.T, data []byte) []byte {
	t.Helper()
	const creator = "\x18\x03krr"
	at := bytes.LastIndex(data, []byte(creator))
	if at < 0 {
		t.Fatal("the footer names no creator")
	}
	data = bytes.Clone(data)
	data[at+len(creator)-1] = '?'
	return data
}

func TestPlainPagesAreParquet(t *testing.T) {
	// A page holds 16,384 numbers, and a row group 1,048,576.
	for _, shape := range [][2]int{{1, 1}, {16_385, 1}, {9, 2}, {6000, 3}, {1, 31}, {600, 31}, {1, 32}, {511, 32}, {512, 32}, {513, 32}, {700, 65}, {3, 16_385}, {2100, 1000}} {
		rows, cols := shape[0], shape[1]
		padded := random(rows, cols+3).View(0, 1, rows, cols)
		table := func(m schemas.Matrix) schemas.Table {
			return schemas.Table{Columns: []schemas.Column{schemas.Ints("id", schemas.Sequence(rows)), schemas.Lists("k", m)}}
		}
		data, want := encode(t, table(padded)), padded.Clone()
		for reader, data := range map[string][]byte{"krr": data, "the library": foreign(t, data)} {
			got := decode(t, data).Columns
			if !slices.Equal(got[0].Ints, schemas.Sequence(rows)) || got[1].Lists.Rows != rows || !slices.Equal(got[1].Lists.Data, want.Data) {
				t.Errorf("%s read other numbers from %d rows of %d", reader, rows, cols)
			}
		}
	}
}

func TestDamagedMatrixPageIsRefused(t *testing.T) {
	data := encode(t, schemas.Table{Columns: []schemas.Column{schemas.Lists("k", random(2000, 32))}})
	levels := bytes.Repeat([]byte{1 << 1, 0, 31 << 1, 1}, 10) // a run of one 0, then a run of 31 ones
	data[bytes.LastIndex(data, levels)+1] = 1
	expectRefusal(t, data, "damaged")
}

func TestScanCutsMatrixPagesAnywhere(t *testing.T) {
	want := random(2100, 1001) // read twice over, a batch is 523 rows; a page is 16
	var got []float64
	for batch, err := range scanner(t, encode(t, schemas.Table{Columns: []schemas.Column{schemas.Lists("k", want)}})).Scan(t.Context(), []int{0, 0}) {
		must(t, err)
		got = append(got, batch.Columns[0].Lists.Data...)
	}
	if !slices.Equal(got, want.Data) {
		t.Error("the batches hold other numbers")
	}
}
