package source

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/xuri/excelize/v2"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/schemas"
)

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	w.Close()
	return b.Bytes()
}

// zipped takes names and contents in turn.
func zipped(members ...string) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for pair := range slices.Chunk(members, 2) {
		member, _ := w.Create(pair[0])
		_, _ = member.Write([]byte(pair[1]))
	}
	w.Close()
	return b.Bytes()
}

// npyFile follows numpy's description of the format. order is "True" for Fortran's.
func npyFile(descr, order, shape string, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", descr, order, shape)
	data := append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...)
	data, _ = binary.Append(data, map[bool]binary.ByteOrder{false: binary.LittleEndian, true: binary.BigEndian}[descr[0] == '>'], values)
	return string(data)
}

const idxFile = "\x00\x00\x08\x03" + "\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02" + "\x00\xff\x33\x66"

func TestCompression(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	for name, data := range map[string][]byte{
		"gzip": gzipped([]byte(clean)), "zstd": encoder.EncodeAll([]byte(clean), nil), "zip": zipped("a.csv", clean),
		"two gzip members": append(gzipped([]byte(clean[:30])), gzipped([]byte(clean[30:]))...),
	} {
		same(t, name, mustLoad(t, data, ingest.Options{Label: "kind"}).X, cleanX)
		_, err := load(t.Context(), data[:len(data)-3], Options{}, ingest.Options{})
		fails(t, err, "cut short")
	}
	bz2, _ := hex.DecodeString("425a683931415926535988483e0500000359000010000422003000200030c00869b28823278bb9229c284844241f0280") // "a,b\n1,5\n" from Python's bz2
	same(t, "bzip2", mustLoad(t, bz2, ingest.Options{}).X.Data, []float64{1, 5})
}

func TestExpansionIsLimited(t *testing.T) {
	u := &unpacker{from: &endless{text: strings.Repeat("\n", 1<<16)}, packed: &counter{bytes: 1000}}
	var err error
	for buffer := make([]byte, 1<<16); err == nil && u.bytes < 2*freeExpansion; {
		_, err = u.Read(buffer)
	}
	fails(t, err, "unpacks to more than 1000 times")
}

func TestArrays(t *testing.T) {
	want := [][]float64{{1, -2, 3, 4}, {5, 6, 7, 8}}
	for name, data := range map[string]string{
		"f8":      npyFile("<f8", "False", "(2, 4)", []float64{1, -2, 3, 4, 5, 6, 7, 8}),
		"f4":      npyFile(">f4", "False", "(2, 2, 2)", []float32{1, -2, 3, 4, 5, 6, 7, 8}),
		"f2":      npyFile("<f2", "False", "(2, 4)", []uint16{0x3c00, 0xc000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700, 0x4800}),
		"i1":      npyFile("|i1", "False", "(2, 4)", []int8{1, -2, 3, 4, 5, 6, 7, 8}),
		"fortran": npyFile(">i2", "True", "(2, 2, 2)", []int16{1, 5, 3, 7, -2, 6, 4, 8}),
		"idx":     "\x00\x00\x09\x02\x00\x00\x00\x02\x00\x00\x00\x04\x01\xfe\x03\x04\x05\x06\x07\x08",
	} {
		same(t, name, mustLoad(t, data, ingest.Options{Scale: ingest.ScaleAuto}).X, want)
	}
	same(t, "image bytes", mustLoad(t, gzipped([]byte(idxFile)), ingest.Options{Scale: ingest.ScaleAuto}).X, [][]float64{{0, 1}, {0.2, 0.4}})
}

func TestNpz(t *testing.T) {
	data := zipped("x.npy", npyFile("<f8", "False", "(2, 2)", []float64{1, 2, 3, 4}), "y.npy", npyFile("<U2", "False", "(2,)", []rune("né"+"a\x00")),
		"x_test.npy", npyFile("<f8", "False", "(1, 2)", []float64{5, 6}), "seed.npy", npyFile("<i8", "False", "()", int64(1)))
	d := mustLoad(t, data, ingest.Options{Label: "y"})
	same(t, "x", d.X, [][]float64{{1, 2}, {3, 4}})
	same(t, "label", d.Carried[0].Texts, []string{"né", "a"})
	same(t, "chosen", mustLoad(t, data, ingest.Options{Features: []string{"x_test"}}).X.Data, []float64{5, 6})
	_, err := load(t.Context(), data, Options{}, ingest.Options{Features: []string{"x_test"}, Label: "y"})
	fails(t, err, "choose arrays of one length")

	path := filepath.Join(t.TempDir(), "data.npz")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	in := ingest.Of(Open(path+":x", Options{}))
	in.Test.Sources = []ingest.Source{Open(path+":x_test", Options{})}
	if d, err = ingest.Dataset(t.Context(), in, ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	same(t, "one array each", d.X.Data, []float64{1, 2, 3, 4, 5, 6})
	absent := Open(path+":z", Options{})
	defer absent.Close()
	_, err = absent.Header(t.Context())
	fails(t, err, `no array "z"`)
}

func TestCIFAR(t *testing.T) {
	pixels := strings.Repeat("\xff", cifarPixels-1) + "\x33"
	for _, coarse := range []string{"", "\x13"} {
		d := mustLoad(t, coarse+"\x09"+pixels+coarse+"\x02"+pixels, ingest.Options{Scale: ingest.ScaleAuto})
		same(t, "labels", d.Carried[0].Ints, []int64{9, 2})
		same(t, "pixels", d.X.Row(1)[cifarPixels-2:], []float64{1, 0.2})
	}
}

func TestLIBSVM(t *testing.T) {
	d := mustLoad(t, "# made by hand\n-1\n+1 qid:3 1:0.5 3:-2 # a remark\n\n-1 2:1e3\n", ingest.Options{})
	same(t, "x", d.X, [][]float64{{0, 0, 0}, {0.5, 0, -2}, {0, 1000, 0}})
	same(t, "y", d.Y.Data, []float64{-1, 1, -1})
	d = mustLoad(t, "0.5 1:2\n2.5 0:7\n", ingest.Options{})
	same(t, "x from index 0", d.X, [][]float64{{0, 2}, {7, 0}})
	same(t, "targets", d.Y.Data, []float64{-1, 1})

	in := ingest.Of(From(input("1 1:5\n-1 2:6\n"), Options{}))
	in.Test.Sources = []ingest.Source{From(input("1 3:7\n"), Options{})}
	if d, err := ingest.Dataset(t.Context(), in, ingest.Options{}); err != nil {
		t.Error(err)
	} else {
		same(t, "a wider test file", d.X, [][]float64{{5, 0, 0}, {0, 6, 0}, {0, 0, 7}})
	}
}

func TestJSONLines(t *testing.T) {
	d := mustLoad(t, `{"a": 1, "v": [1, 2], "c": "\u00e9,}", "more": {"k": [1]}}
{"c": "007", "v": [3, 4], "a": 2.5e0}
{"a": NaN, "v": null, "c": "007"}`, ingest.Options{Label: "c", Missing: ingest.MissingDrop})
	same(t, "x", d.X, [][]float64{{1, 1, 2}, {2.5, 3, 4}})
	same(t, "labels", d.Carried[0].Texts, []string{"é,}", "007"})
}

func TestBadFiles(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, c := range [][2]string{
		{idxFile[:len(idxFile)-1], "promises 2 rows and it ends after 1"},
		{idxFile + "\x00", "goes on after the 2 rows"},
		{idxFile[:9], "cut short"},
		{"\x00\x00\x0e\x02\x7f\xff\xff\xff\x00\x3f\xff\xff", "ends after 0"},
		{"\x00\x00\x08\x03\x00\x00\x00\x01\xff\xff\xff\xff\xff\xff\xff\xff", "limit of 4194304 numbers"},
		{npyFile("<f8", "False", "(100000000000, 1000)", 1.0), "ends after 0"},
		{npyFile("<f8", "True", "(10000, 1000)", 1.0), "ends after 0"},
		{npyFile("<c16", "False", "(1,)", complex(1, 1)), "astype(float)"},
		{npyFile("|O", "False", "(1,)", 1.0), "astype(float)"},
		{npyMagic + "\x02\x00\xff\xff\xff\x7f", "damaged npy header"},
		{"\x01" + strings.Repeat("\xff", cifarPixels) + "\x02\xff", "ends inside image 2"},
		{"1 1:1\n1 2:1 2:3\n", "line 2: index 2 follows index 2"},
		{"1 1:1\n1 2:x\n", `line 2: "2:x"`},
		{"1 1:1 99999999999:1\n", "past the limit"},
		{"{\"a\": 1}\n{\"a\": 2", "line 2: it is not one whole JSON object"},
		{`[{"a": 1}]`, "an object a line"},
		{string(zipped("a.csv", clean, "b.csv", clean)), "zip archive of 2 files"},
	} {
		_, err := load(t.Context(), c[0], Options{}, ingest.Options{})
		fails(t, err, c[1])
	}
	// Each input has a buffer of 1 MB, and text another.
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 40<<20 {
		t.Errorf("allocated %d bytes for what the headers claimed", after.TotalAlloc-before.TotalAlloc)
	}
}

func xlsxFile(t testing.TB, sheets map[string][][]any) []byte {
	t.Helper()
	book := excelize.NewFile()
	for sheet, rows := range sheets {
		_, _ = book.NewSheet(sheet)
		for i, row := range rows {
			if err := book.SetSheetRow(sheet, fmt.Sprint("B", i+2), &row); err != nil {
				t.Fatal(err)
			}
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestWorkbook(t *testing.T) {
	day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	rows := [][]any{{"Birds"}, {"seen", "mass, g", "ringed", "note"}, {day, 0.123456789012345, true}, {day, 1.234, false, "a \"b\""}}
	data := xlsxFile(t, map[string][][]any{"Read me": {{"Notes"}}, "Data": rows})
	d := mustLoad(t, data, ingest.Options{Keep: []string{"note"}})
	same(t, "x", d.X, [][]float64{{0.123456789012345, 1}, {1.234, 0}})
	same(t, "note", d.Carried[0].Texts, []string{"", `a "b"`})
	same(t, "dates", mustLoad(t, data, ingest.Options{Keep: []string{"seen"}, Drop: []string{"note"}}).Carried[0].Texts[0], "2024-01-31")

	data = xlsxFile(t, map[string][][]any{"One": rows, "Two": {{1, 5}, {2, 7}}})
	_, err := load(t.Context(), data, Options{}, ingest.Options{})
	fails(t, err, "`Sheet`")
	if d, err = load(t.Context(), data, Options{Sheet: "two"}, ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	same(t, "chosen sheet", d.X, [][]float64{{1, 5}, {2, 7}})
}

func parquetFile(t *testing.T, table schemas.Table) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := parquet.Write(&b, table); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestFolderOfParquetFiles(t *testing.T) {
	folder := t.TempDir()
	for name, data := range map[string][]byte{
		"k=10/part-0.parquet": parquetFile(t, schemas.Table{Columns: []schemas.Column{schemas.Ints("a", []int64{1}), schemas.Bools("b", []bool{true})}}),
		"k=9/part-0.parquet":  parquetFile(t, schemas.Table{Columns: []schemas.Column{schemas.Bools("B", []bool{false}), schemas.Floats("a", []float64{2.5})}}),
		"_SUCCESS":            nil, "README.md": []byte("Birds"),
	} {
		_ = os.MkdirAll(filepath.Join(folder, filepath.Dir(name)), 0o700)
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sources, err := OpenAll([]string{folder}, Options{})
	if err != nil || len(sources) != 2 {
		t.Fatal(sources, err)
	}
	d, err := ingest.Dataset(t.Context(), ingest.Of(sources[0], sources[1]), ingest.Options{Label: "k", Scale: ingest.ScaleNone})
	if err != nil {
		t.Fatal(err)
	}
	same(t, "x", d.X, [][]float64{{1, 1}, {2.5, 0}})
	same(t, "labels", d.Carried[0].Ints, []int64{10, 9})
}
