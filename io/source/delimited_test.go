package source

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

const clean = "mass,depth,site,kind\n3750,-18.7,north,cat\n950,0.25,south,dog\n12000,3,north,dog\n"

var cleanX = [][]float64{{3750, -18.7, 1, 0}, {950, 0.25, 0, 1}, {12000, 3, 1, 0}}

func TestUntidyFilesGiveTheCleanResult(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t"))
	header, body, _ := strings.Cut(clean, "\n")
	for name, text := range map[string]string{
		"clean": clean, "tabs": swap(",", "\t"), "semicolons": swap(",", ";"), "bars": swap(",", " | "), "padded": swap(",", " , "),
		"crlf": swap("\n", "\r\n"), "cr": swap("\n", "\r"), "no last line end": strings.TrimSpace(clean),
		"byte-order mark": "\ufeff" + clean, "utf-16": utf16, "sep line": "sep=;\n" + swap(",", ";"),
		"blank rows": swap("\n", "\n\n  \n,,,\n"), "trailing separator": swap("\n", ",\n"), "empty first column": "," + swap("\n", "\n,"),
		"quoted":              `"` + strings.TrimSuffix(swap(",", `", "`, "\n", "\"\n\""), `"`),
		"title":               "Birds, 2024\n\n" + clean,
		"padded title":        "Birds,,,\nRows:,3,,\n,,,\n" + clean,
		"comments":            "# made by hand\n" + swap("950", "# a remark\n950"),
		"numpy header":        "# " + clean,
		"units":               header + "\ng,mm,,\n" + body,
		"group names":         "size,size,place,place\n" + clean,
		"totals":              clean + "Total,-15.45,,\n",
		"names":               swap("mass", " MASS ", "kind", "Kind "),
		"no header":           body,
		"title and no header": "Birds\n" + body,
		"index":               swap("mass", ",mass", "3750", "0,3750", "950", "1,950", "12000", "2,12000"),
		"R row names":         swap("3750", `"1",3750`, "950", `"2",950`, "12000", `"3",12000`),
		"decimal commas":      swap(",", ";", ".", ","),
		"quoted commas":       swap("-18.7", `"-18,7"`, "0.25", `"0,25"`),
		"thousands commas":    swap("3750", `"3,750"`, "12000", `"12,000.0"`),
		"thousands points":    swap(",", ";", ".", ",", "3750", "3.750", "12000", "12.000"),
		"thousands spaces":    swap("3750", "3\u00a0750", "12000", "12'000"),
		"signs":               swap("-18.7", "−18.7", "950", "+950"), "brackets": swap("-18.7", "(18.7)"),
		"exponents": swap("3750", "3.75E+03", "0.25", "25e-2"), "wide digits": swap("950", "９５０"),
		"missing": clean + "NA,1,north,cat\n1,n/a,north,cat\n1,#DIV/0!,north,cat\n1,-,north,cat\n1,2,?,cat\n1,2,north,\nNone,2,north,cat\n",
	} {
		d, err := load(t.Context(), text, Options{}, ingest.Options{Label: "last", Missing: ingest.MissingDrop})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		same(t, name, d.X, cleanX)
		same(t, name, d.Y.Data, []float64{-1, 1, 1})
	}
}

func TestLayouts(t *testing.T) {
	for text, want := range map[string][][]float64{
		"1 2.5  3\n  4\t5 6 \n":                          {{1, 2.5, 3}, {4, 5, 6}},
		"# made by a script\n1 2\n3 5\n":                 {{1, 2}, {3, 5}},
		"Results,2024\n\na,b\n1,2\n3,5\n":                {{1, 2}, {3, 5}},
		"Birds, bees, fish, and others\na,b\n1,2\n3,5\n": {{1, 2}, {3, 5}},
		"# a b\n1 2\n3 5\n":                              {{1, 2}, {3, 5}},
		"0,1,2\n0.5,1.5,2.5\n":                           {{0.5, 1.5, 2.5}},
		",0\n0,0.5\n1,7\n":                               {{0.5}, {7}},
		"0,1\n1,0\n":                                     {{0, 1}, {1, 0}},
		"1,2,3\n4.5,5.5,6.5\n":                           {{1, 2, 3}, {4.5, 5.5, 6.5}},
		"a,2019,2020\n1,5,3\n":                           {{1, 5, 3}},
		"7,4;0,7\n7,8;0,88\n":                            {{7.4, 0.7}, {7.8, 0.88}},
		"v\n1.5\n2\n":                                    {{1.5}, {2}},
		"a\tb\n1.234\t5.678\n":                           {{1.234, 5.678}},
		"a,b\nTRUE,None\nfalse,Some\n":                   {{1, 1, 0}, {0, 0, 1}},
		"a,v\n1,\"[1, 2]\"\n5,[3 4]\n":                   {{1, 1, 2}, {5, 3, 4}},
		"a,b\n1,5\" nail\n2,\"x,\"\"y\"\"\nz\"\n":        {{1, 1, 0}, {2, 0, 1}},
	} {
		d, err := load(t.Context(), text, Options{}, ingest.Options{})
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		same(t, text, d.X, want)
	}
}

func TestAmbiguitiesNameTheOptionThatSettlesThem(t *testing.T) {
	for _, c := range []struct {
		text, flag string
		reading    Options
		o          ingest.Options
		want       []float64
	}{
		{"a;b\n1,234;5\n", "`Decimal` comma", Options{Decimal: ','}, ingest.Options{}, []float64{1.234, 5}},
		{"a;b\n1.234;5\n", "`Decimal` point", Options{Decimal: '.'}, ingest.Options{}, []float64{1.234, 5}},
		{"0,1,2\n7,3,5\n", "`Header`", Options{Header: new(true)}, ingest.Options{}, []float64{7, 3, 5}},
		{"0,1,2\n7,3,5\n", "`Header` false", Options{Header: new(false)}, ingest.Options{}, []float64{0, 1, 2}},
		{"v\n1,5\n2,25\n", "`Delimiter`", Options{Delimiter: ';'}, ingest.Options{}, []float64{1.5}},
		{"v\n1,5\n2,25\n", "`SkipRows`", Options{SkipRows: 1}, ingest.Options{}, []float64{1, 5}},
		{"a,b\n1,caf\xe9\n2,th\xe9\n", "`Encoding`", Options{Encoding: "windows-1252"}, ingest.Options{}, []float64{1, 1, 0}},
		{"a,b\nunknown,1\n4,-999.0\n5,6\n7,8\n", "`NA`", Options{NA: []string{"unknown", "-999"}}, ingest.Options{Missing: ingest.MissingDrop}, []float64{5, 6}},
		{"doors\n2\n4\nmore\n4\n", "`Categorical`", Options{}, ingest.Options{Categorical: []string{"doors"}}, []float64{1, 0, 0}},
	} {
		_, err := load(t.Context(), c.text, Options{}, ingest.Options{})
		fails(t, err, c.flag)
		if d, err := load(t.Context(), c.text, c.reading, c.o); err != nil {
			t.Errorf("%q with %s: %v", c.text, c.flag, err)
		} else {
			same(t, c.flag, d.X.Row(0), c.want)
		}
	}
}

func TestBadText(t *testing.T) {
	for _, c := range [][2]string{
		{"a,b\n1,2\n\n3,12..5\n4,5\n", `row 2 (line 4): column "b": "12..5" is not a number`},
		{"a,b\nabc,2\n3,4\n5,6\n", `row 1 (line 2): column "a": "abc"`},
		{"a,b,c\n1,2,3\n4,5,6\n7,8", "row 3 (line 4): it has 2 cells and the table has 3"},
		{"a,b\n1,2\n3,4\n5,6,7\n", "line 4): it has more cells"},
		{"a,b\n1,2,3\n4,5,6\n", "line 2): it has more cells"},
		{"a,b\n1,2\n3,\"open\n4,5\n", "none closes it"},
		{"a,b\n1,\"u\n2,v\n3,\"w\n", "text follows the quote"},
		{"a;b\n1,5;1\n2,5;1\n3.5;1\n", "does not have the decimal mark"},
		{"a,b\n1,inf\n2,3\n", `row 1: column "b" is infinite`},
		{"v\n[-inf 1]\n[2 3]\n", `row 1: column "v" is infinite`},
		{"a,b\n1,\"(1,2)\"\n2,\"(3,4)\"\n", `"(1,2)" does not have the decimal mark`},
		{"a,b\n1,1e999\n2,3\n", "is infinite"},
		{"a,b\n1,5%\n2,6%\n3,7.5%\n", `"5%", which is not a plain number`},
		{"a,v\n1,[1 2]\n2,[1]\n", "has 1 number where the rows before have 2"},
		{"12..5,3,1\n4,5,6\n7,8,9\n", "`Header` false"},
		{"a,v\n1,[" + strings.Repeat("1 ", 20_000) + "]\n" + strings.Repeat("1,\n", 20_000), "would not fit in memory"},
		{"a,b\n", "no rows"},
		{"\n \n", "blank lines"},
		{strings.Repeat("\x00\x01", 50), "neither text nor"},
		{"\x89HDF\r\n", "HDF5"},
		{"a,b\n1," + strings.Repeat("x", maxCellBytes+1) + "\n", "longer than the limit"},
		{strings.Repeat("1,", maxColumns+5) + "1\n", "limit of 200000 columns"},
	} {
		_, err := load(t.Context(), c[0], Options{}, ingest.Options{})
		fails(t, err, c[1])
	}
}

// long returns a table of several chunks, in which one late row is special.
func long(delimiter, usual, special string) string {
	row := func(cell string) string {
		return cell + delimiter + "\"a long\nremark" + strings.Repeat(".", 80) + "\"\n"
	}
	return "v" + delimiter + "remark\n" + strings.Repeat(row(usual), 15_000) + row(special) + strings.Repeat(row(usual), 5000)
}

func TestTypesThatShowLate(t *testing.T) {
	o := ingest.Options{Features: []string{"v"}, Missing: ingest.MissingDrop}
	for _, threads := range []int{1, 4} {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		same(t, "point", mustLoad(t, long(",", "2", "1.5"), o).X.Data[14_999:15_002], []float64{2, 1.5, 2})
		same(t, "comma", mustLoad(t, long(";", "2", "1,5"), o).X.Data[14_999:15_002], []float64{2, 1.5, 2})
		same(t, "after empty cells", mustLoad(t, long(",", "", "1.5"), o).ID, []int64{15_000})
		_, err := load(t.Context(), long(",", "2", "12..5"), Options{}, o)
		fails(t, err, `row 15001 (line 30002): column "v"`)
	}
}

func TestLabelsAndKeptColumnsKeepTheirText(t *testing.T) {
	d := mustLoad(t, "a;class;zip;share;region;serial\n1;+1;007;0,5;NA;9007199254740993\n2;-1,0;120;2;=1+1;2\n",
		ingest.Options{Label: "class", Keep: []string{"zip", "share", "region", "serial"}})
	same(t, "carried", d.Carried, []schemas.Column{schemas.Ints("label", []int64{1, -1}), schemas.Texts("zip", []string{"007", "120"}),
		schemas.Floats("share", []float64{0.5, 2}), schemas.Texts("region", []string{"NA", "=1+1"}), schemas.Ints("serial", []int64{1<<53 + 1, 2})})
}

// endless repeats a text for ever, and counts the bytes read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (n int, _ error) {
	for n < len(p) {
		n += copy(p[n:], e.text[(e.read+n)%len(e.text):])
	}
	e.read += n
	return n, nil
}

func TestEndlessInput(t *testing.T) {
	read := func(start string, rest *endless) error {
		s := From(file.Wrap("f", io.MultiReader(strings.NewReader(start), rest)), Options{})
		_, err := ingest.Dataset(t.Context(), ingest.Of(s), ingest.Options{Head: 500})
		return err
	}
	rows := &endless{text: "1.5,2\n7,3\n"}
	if err := read("a,b\n", rows); err != nil || rows.read > 4<<20 {
		t.Errorf("`Head` read %d bytes: %v", rows.read, err)
	}
	if !testing.Short() {
		fails(t, read("a,b\n"+strings.Repeat("1,2\n", 300)+"5,\"", &endless{text: strings.Repeat("x", 999) + "\n"}), fmt.Sprint(errLongLine))
	}
}

func TestHeadStopsShortOfAFault(t *testing.T) {
	same(t, "x", mustLoad(t, "a,b\n1,2\n3,4\n5,6\n7,oops\n", ingest.Options{Head: 2}).X, [][]float64{{1, 2}, {3, 4}})
}

func TestFilesWithNoHeaderAreMatchedByPosition(t *testing.T) {
	read := func(second string) (schemas.Dataset, error) {
		in := ingest.Of(From(input("a,b\n1,5\n"), Options{}), From(input(second), Options{}))
		return ingest.Dataset(t.Context(), in, ingest.Options{Scale: ingest.ScaleNone})
	}
	for _, second := range []string{"2,7\n", "B,A\n7,2\n"} {
		d, err := read(second)
		if err != nil {
			t.Fatal(err)
		}
		same(t, second, d.X.Data, []float64{1, 5, 2, 7})
	}
	_, err := read("9,2,7\n")
	fails(t, err, "no header and 3 columns")
}
