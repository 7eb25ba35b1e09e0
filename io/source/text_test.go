package source

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

func TestABlankLineInOneColumnIsMissing(t *testing.T) {
	nan := math.NaN()
	for text, want := range map[string][]float64{
		"y\n10\n\n30\n": {10, nan, 30}, "y\r\n\r\n20\r\n \r\n40\r\n\r\n\r\n": {nan, 20, nan, 40}, "\n20\n30\n": {nan, 20, 30},
		"y\n10\n\"\"\n": {10, nan}, "y\r\r\n10\r\r\n20\r\r\n": {10, 20}, "y\r10\r\r30\r": {10, nan, 30}, "y,\n10,\n,\n30,\n,\n": {10, nan, 30},
	} {
		same(t, text, values(t, text, Options{})[0].Floats, want)
	}
	// Wherever a chunk ends among them, blank lines count in the middle and not at the end.
	rows := strings.Repeat("1.000000000000000000000000000000000000000000000000000000000000\n", chunkBytes/63)
	blanks := strings.Repeat("\n", 200)
	same(t, "at the end", values(t, rows+blanks, Options{})[0].Len(), chunkBytes/63)
	same(t, "in the middle", values(t, rows+blanks+"2\n", Options{})[0].Len(), chunkBytes/63+201)
}

func TestTotalsMustAddUp(t *testing.T) {
	const pairs = 20_000 // more than a chunk
	rows := "kind,a,b\n" + strings.Repeat("something long,1.25,2\nanother,0.5,5\n", pairs)
	for _, c := range []struct {
		last, note string
		kept       int
	}{
		{"mean,0.3,4\n", `kept the row "mean"`, 1},
		{"mean,0.88,7\n", `kept the row "mean"`, 1},
		{"total,2,3\nsum,1,1\n", `kept the row "sum"`, 2},
		{"Mean,0.88,3.5\n", `skipped the row "Mean"`, 0},
		{"Total,35000,140000\nAverage,0.875,3.5\n", `skipped the row "Total"`, 0},
		{"mean,1,9\nTotal,35001,140009\n", `kept the row "mean"`, 1},
	} {
		all, notes, err := columns(t.Context(), rows+c.last, Options{}, ingest.AsValues)
		if err != nil || all[0].Len() != 2*pairs+c.kept || !strings.HasPrefix(strings.Join(notes, ""), c.note) {
			t.Errorf("%q: notes %q, %v", c.last, notes, err)
		}
	}
}

func TestStringsOfDigits(t *testing.T) {
	same(t, "bits", mustLoad(t, "fp,a\n0110,5\n1101,6\n", ingest.Options{}).X, [][]float64{{0, 1, 1, 0, 5}, {1, 1, 0, 1, 6}})
	same(t, "long bits", mustLoad(t, "fp\n1"+strings.Repeat("0", 2047)+"\n"+strings.Repeat("1", 2048)+"\n", ingest.Options{}).X.Cols, 2048)
	same(t, "kept bits", mustLoad(t, "fp,a\n0110,5\n1101,6\n", ingest.Options{Keep: []string{"fp"}}).Carried[0].Texts, []string{"0110", "1101"})
	same(t, "bits as classes", mustLoad(t, "fp,a\n010,5\n100,6\n", ingest.Options{Label: "fp"}).Y.Data, []float64{-1, 1})
	same(t, "numbers", mustLoad(t, "a\n100\n110\n101\n", ingest.Options{}).X.Data, []float64{100, 110, 101})
	same(t, "among codes", mustLoad(t, "ticket,a\nPC 17599,5\n113803,7\n373450,2\nA/5 21171,4\n330877,9\n", ingest.Options{}).X.Data, []float64{5, 7, 2, 4, 9})
	const long = "card,a\n12345678901234567891,5\n12345678901234567892,7\n"
	same(t, "too long", mustLoad(t, long, ingest.Options{}).X.Data, []float64{5, 7})
	same(t, "asked for", mustLoad(t, long, ingest.Options{Features: []string{"card"}}).X.Data[0], 12345678901234567891.0)
}

func TestListsAsPythonPrintsThem(t *testing.T) {
	for _, cell := range []string{"[np.float64(1.5), np.int64(-2)]", "array([ 1.5, -2. ], dtype=float32)", "[tensor(1.5), tensor(-2.)]",
		"tensor([[ 1.5000, -2.0000]], device='cuda:0')"} {
		same(t, cell, values(t, fmt.Sprintf("a,v\n1,%q\n3,%[1]q\n", cell), Options{})[1].Lists, [][]float64{{1.5, -2}, {1.5, -2}})
	}
	for _, cell := range []string{"[ 0.1 0.2 ... 0.3\n 0.4]", "array([0.1, ..., 0.4], shape=(2000,))"} {
		text := "a,v\n1,\"" + cell + "\"\n3,\"" + cell + "\"\n"
		refused(t, text, `has "..." where numpy left numbers out`)
		same(t, "dropped", mustLoad(t, text, ingest.Options{Drop: []string{"v"}}).X.Data, []float64{1, 3})
	}
}

func TestLayoutsOfPublishedFiles(t *testing.T) {
	a, y := schemas.Floats("a", []float64{0.5, 7, 2}), schemas.Floats("y", []float64{1.5, 3, 4})
	for _, text := range []string{"a\ty\n# a remark\n1\t0.5\t1.5\n5\t7\t3\n3\t2\t4\n", "a\ty\t\n1\t0.5\t1.5\t\n5\t7\t3\t\n3\t2\t4\t\n", "\"a\" \"y\"\n\"1\" 0.5 1.5\n\"5\" 7 3\n\"3\" 2 4\n"} {
		same(t, "R's row names", values(t, text, Options{}), []schemas.Column{schemas.Floats("", []float64{1, 5, 3}), a, y})
	}
	all := values(t, " 0.5   1.5\t\"ford pinto\"\n 7.0   ?\t\"vw golf\"\n 2.0   4.0\t\"fiat 128\"\n", Options{})
	same(t, "spaces, then a tab", []any{len(all), all[0].Floats, all[2].Texts[1]}, []any{3, a.Floats, "vw golf"})
	same(t, "spaces in thousands", values(t, "1 234\t5\n2 345\t7\n", Options{})[0].Floats, []float64{1234, 2345})
	same(t, "a remark above", values(t, "|1x3 Cross validator\n25, Private, 7, <=50K.\n38, Private, 9, >50K.\n", Options{})[0].Floats, []float64{25, 38})
	refused(t, "0,1\n"+body("%[2]d0,%[1]d5"), "`Header` or `Header` false")
}

func TestASquareTableOfNumbersHasNoHeader(t *testing.T) {
	const n = 12
	var text strings.Builder
	for i := range n {
		for j := range n {
			fmt.Fprintf(&text, "%.18e ", math.Exp(-math.Abs(float64(i-j))))
		}
		text.WriteString("\n")
	}
	same(t, "as data", values(t, text.String(), Options{})[0].Len(), n)
	for text, want := range map[string][][]float64{
		"0,1,2\n7,3,5\n1,1,4\n": {{0, 1, 2}, {7, 3, 5}, {1, 1, 4}}, "0,1\n7,3\n3,5\n": {{7, 3}, {3, 5}}, ",0,1\n0,7,3\n1,3,5\n": {{7, 3}, {3, 5}},
		"\"\",\"V1\",\"V2\"\n\"1\",7,3\n\"2\",3,5\n": {{7, 3}, {3, 5}},
	} {
		m, _, err := ReadMatrix(t.Context(), input(text))
		if err != nil {
			t.Fatal(err)
		}
		same(t, text, m, want)
	}
}

func TestOtherFormatsAreRefusedByName(t *testing.T) {
	for start, want := range map[string]string{
		"FEA1": "Feather file of version 1", "PARE": "encrypted Parquet", "X\n\x00\x00\x00\x03": "readRDS", "RDX3\nX\n": "RData",
		"MATLAB 5.0 MAT-file": "writematrix", "MATLAB 7.3 MAT-file": "writematrix",
	} {
		refused(t, start+"\x00\x04\x03", want)
		refused(t, gzipped([]byte(start+"\x00\x04\x03")), want)
	}
	same(t, "text that only starts so", values(t, "PARENT,MATLAB score\n1,5\n", Options{})[1].Floats, []float64{5})
}

func TestReadersAskForTheirMemory(t *testing.T) {
	ctx := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: 6 << 20})
	var packed bytes.Buffer
	w, _ := zstd.NewWriter(&packed, zstd.WithWindowSize(8<<20), zstd.WithEncoderLevel(zstd.SpeedFastest))
	_, _ = w.Write(bytes.Repeat([]byte("1,2\n"), 1<<16))
	w.Close()
	text := "<si><t>" + strings.Repeat("x", 1<<19) + "</t></si>"
	for name, data := range map[string][]byte{
		"long lines":     gzipped([]byte("v\n[" + strings.Repeat("1 ", 1<<20) + "]\n")),
		"zstd's window":  packed.Bytes(),
		"shared strings": handmade("", strings.Repeat(text, 16)),
		"a text reused":  handmade(strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 1000), text),
		"sparse": zipped("format.npy", npyFile("|S3", "False", "()", []byte("coo")), "shape.npy", npyFile("<i8", "False", "(2,)", []int64{1e9, 4}),
			"data.npy", npyFile("<f8", "False", "(0,)", []float64{})),
	} {
		if _, _, err := columns(ctx, data, Options{}, ingest.AsValues); err == nil || !strings.Contains(err.Error(), "allowed") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestMistakesInOptions(t *testing.T) {
	for want, o := range map[string]Options{"`Delimiter`": {Delimiter: '\n'}, "`Decimal`": {Decimal: 'x'}, "`SkipRows`": {SkipRows: -1}} {
		_, _, err := columns(t.Context(), clean, o, ingest.AsValues)
		fails(t, err, want)
	}
	_, err := ReadTable(t.Context(), input("eigenvalue;power\n1,234;5\n"))
	fails(t, err, "save this table as plain CSV")
}
