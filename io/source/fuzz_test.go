package source

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// checkNumber holds plainNumber to strconv, bit for bit.
func checkNumber(t *testing.T, text string) {
	t.Helper()
	got, end := plainNumber([]byte(text), 0, '.')
	want, err := strconv.ParseFloat(text[:end], 64)
	if end > 0 && (errors.Is(err, strconv.ErrSyntax) || math.Float64bits(got) != math.Float64bits(want)) {
		t.Errorf("%q: got %v, want %v, %v", text, got, want, err)
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "0123456789+-.eE") == "" && !strings.ContainsAny(text, "_xX") && end != len(text) {
		t.Errorf("%q: stopped at %d", text, end)
	}
	for _, mark := range []byte{'.', ',', noMark} {
		if v, plain, ok := number([]byte(text), mark); ok && plain != "" {
			if want, _ := strconv.ParseFloat(plain, 64); v != want {
				t.Errorf("%q is %v, but is respelt %q", text, v, plain)
			}
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"-0", "1.5e-7", "9007199254740993", "1e23", ".5", "1,234.5", "(1.234,5)", "1e999", "12..5"} {
		f.Add(seed)
	}
	f.Fuzz(checkNumber)
}

func TestNumbersRoundCorrectly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 { // on and beside the ties between neighbouring floats
		checkNumber(t, fmt.Sprint(1<<52+random.Uint64N(1<<52), []string{".5", ".500", ".501", ".499"}[random.IntN(4)]))
	}
	for range 20_000 {
		v := random.NormFloat64() * math.Pow(10, float64(random.IntN(50)-25))
		checkNumber(t, strconv.FormatFloat(v, "efg"[random.IntN(3)], random.IntN(22)-1, 64))
	}
}

// checkCells holds the splitter to encoding/csv, in chunks of any size.
func checkCells(t *testing.T, text string, size uint8) {
	t.Helper()
	oracle := csv.NewReader(strings.NewReader(text))
	oracle.FieldsPerRecord = -1
	want, err := oracle.ReadAll()
	if err != nil || strings.Contains(text, "\r") {
		return
	}
	var got [][]string
	for c := (&chunker{text: strings.NewReader(text), size: 1 + int(size)}); ; {
		chunk, _, err := c.next(',')
		if errors.Is(err, io.EOF) {
			break
		}
		for i := 0; i < len(chunk); {
			var cells [][]byte
			blank := chunk[i] == '\n'
			if cells, i, err = delimiter(',').record(nil, chunk, i); err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			if !blank {
				got = append(got, nil)
				for _, cell := range cells {
					got[len(got)-1] = append(got[len(got)-1], string(cell))
				}
			}
		}
	}
	if !slices.EqualFunc(got, want, func(a, b []string) bool {
		return slices.EqualFunc(a, b, func(a, b string) bool { return a == strings.TrimSpace(b) })
	}) {
		t.Errorf("%q: got %q, want %q", text, got, want)
	}
}

func FuzzCells(f *testing.F) {
	f.Add("a,\"b\n\"\"c\"\",\"\n\n1,2", uint8(3))
	f.Fuzz(checkCells)
}

func TestCellsAgreeWithEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var b bytes.Buffer
		w := csv.NewWriter(&b)
		for range 4 {
			row := make([]string, 1+random.IntN(3))
			for range 6 {
				row[random.IntN(len(row))] += string("a1,\"\n "[random.IntN(6)])
			}
			_ = w.Write(row)
		}
		w.Flush()
		checkCells(t, b.String(), uint8(random.IntN(20)))
	}
}

// checker wants every input to give a valid dataset or an error, in little memory. It reuses one buffer.
func checker(prefix string) func(t *testing.T, data []byte, flags uint8) {
	buffer := file.Wrap("f", nil).Reader
	options := []ingest.Options{{}, {Label: "last"}, {Target: []string{"1"}, Missing: ingest.MissingMean, Scale: ingest.ScaleUnit},
		{Keep: []string{"2"}, Unique: true, Subsample: 2}, {Missing: ingest.MissingMean, Categorical: []string{"1"}},
		{TrainWeight: "1", TestWeight: "2", Head: 1}, {Label: "1", Positive: []string{"1"}, Features: []string{"*"}, Keep: []string{"*"}}}
	return func(t *testing.T, data []byte, flags uint8) {
		data = append([]byte(prefix), data...)
		defer func() {
			if failure := recover(); failure != nil {
				t.Fatalf("%q with flags %d: %v\n%s", data, flags, failure, debug.Stack())
			}
		}()
		ctx := job.WithMonitor(t.Context(), job.Monitor{Admit: func(need job.Need) error {
			if need.Bytes > 64<<20 {
				return errors.New("too large")
			}
			return nil
		}})
		rewound := func() *file.Input {
			buffer.Reset(bytes.NewReader(data))
			return &file.Input{Name: "f", Reader: buffer}
		}
		s := From(rewound(), Options{SkipRows: int(flags / 224)})
		defer s.Close()
		if d, err := ingest.Dataset(ctx, ingest.Of(s), options[int(flags)%len(options)]); err == nil && d.Validate() != nil {
			t.Errorf("%q: %v", data, d.Validate())
		}
		if table, err := ReadTable(ctx, rewound()); err == nil && slices.ContainsFunc(table.Columns, func(c schemas.Column) bool { return c.Len() != table.Len() }) {
			t.Errorf("%q: the columns differ in length", data)
		}
		_, _, _ = ReadMatrix(ctx, rewound())
	}
}

// formats holds what marks each format, and files that start so.
var formats = map[string][]string{
	"delimited": {"", clean, "sep=;\nTitle\r\na;b\r\ng;mm\r\n1.234,5;NA\r\n2;true\r\nTotal;3", "# a b\n1 2\n3 4\n",
		"id,x,y\n0,\"[1,2]\",[1]\n1,,[nan]\n", "0,1,2\n0.5,\"\",3\n", "eigenvalue|power\n1|2\n"},
	"json":   {`{"`, `{"a":1,"x":[1,2],"c":"\u00e9","n":{"k":[]}}` + "\n" + `{"a":NaN,"x":null,"c":true}`},
	"libsvm": {"1 1:1\n", "-1 qid:1 0:2 7:1e3 # remark\n0.5\n"},
	"arff":   {"@relation r\n", "@attribute a real\n@attribute 'c d' {u,'v w'}\n@attribute s string\n@data\n1,u,'x\\'' % remark\n{0 2,1 'v w'}\n?,?,?\n"},
	"idx":    {"\x00\x00", idxFile, "\x00\x00\x0d\x01\x00\x00\x00\x01\x3f\x80\x00\x00"},
	"npy":    {npyMagic, npyFile("<f4", "True", "(2, 2)", []float32{1, 2, 3, 4}), npyFile(">U1", "False", "(2,)", []rune("ab"))},
	"cifar":  {"\x01" + strings.Repeat("\xff", cifarPixels-2), "\x00\x00", "\x00\x00\x03"},
}

func fuzzFormat(f *testing.F, name string) {
	f.Helper()
	prefix := formats[name][0]
	for flags, seed := range formats[name][1:] {
		f.Add([]byte(strings.TrimPrefix(seed, prefix)), uint8(flags))
	}
	f.Fuzz(checker(prefix))
}

func FuzzDelimited(f *testing.F) { fuzzFormat(f, "delimited") }
func FuzzJSON(f *testing.F)      { fuzzFormat(f, "json") }
func FuzzLIBSVM(f *testing.F)    { fuzzFormat(f, "libsvm") }
func FuzzARFF(f *testing.F)      { fuzzFormat(f, "arff") }
func FuzzIDX(f *testing.F)       { fuzzFormat(f, "idx") }
func FuzzNpy(f *testing.F)       { fuzzFormat(f, "npy") }
func FuzzCIFAR(f *testing.F)     { fuzzFormat(f, "cifar") }

// TestDamagedFiles puts pieces of syntax at random places in each format.
func TestDamagedFiles(t *testing.T) {
	pieces := strings.Split("||,|,|;|\t| |\n|\n|\r|\"|\"\"|#|# |NA|-|1|0|.|1,234|e9|[|]|[]|[1]|{|}|:|null|true|x|id|Total|inf|\x00|\x01|\xff|9999", "|")
	rounds := 150
	if os.Getenv("KRR_SLOW") != "" {
		rounds = 3000
	}
	for name, files := range formats {
		check, random := checker(files[0]), rand.New(rand.NewPCG(5, 6))
		for round := range rounds * (len(files) - 1) {
			data := []byte(strings.TrimPrefix(files[1+round%(len(files)-1)], files[0]))
			for range 1 + random.IntN(6) {
				at := random.IntN(len(data) + 1)
				data = slices.Replace(data, at, min(len(data), at+random.IntN(5)), []byte(pieces[random.IntN(len(pieces))])...)
			}
			if check(t, data, uint8(random.Uint32())); t.Failed() {
				t.Fatal(name)
			}
		}
	}
}

// FuzzSheet varies the cells of a workbook.
func FuzzSheet(f *testing.F) {
	f.Add("a", "1,5", 45000.5)
	f.Fuzz(func(t *testing.T, name, cell string, v float64) {
		data := xlsxFile(t, map[string][][]any{"Data": {{name, "b"}, {cell, v}, {v, fmt.Sprint(v)}}})
		if d, err := load(t.Context(), data, Options{}, ingest.Options{}); err == nil && d.Validate() != nil {
			t.Error(d.Validate())
		}
	})
}
