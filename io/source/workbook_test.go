package source

import (
	"math"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/schemas"
)

// handmade returns a workbook whose sheet has these rows. Style 1 is a date.
func handmade(rows, shared string) []byte {
	return zipped("xl/workbook.xml", `<workbook><workbookPr date1904="1"/><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/s.xml"/>`+
			`<Relationship Id="b" Type="x/sharedStrings" Target="t.xml"/><Relationship Id="c" Type="x/styles" Target="f.xml"/></Relationships>`,
		"xl/s.xml", "<x:worksheet><x:sheetData>"+rows+"</x:sheetData></x:worksheet>", "xl/t.xml", "<sst>"+shared+"</sst>",
		"xl/f.xml", `<styleSheet><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>`)
}

func TestOnlyADateFormatMakesADate(t *testing.T) {
	for _, name := range []string{"fractions.xlsx", "unit-in-format.xlsx"} {
		same(t, name, values(t, fixture(t, name), Options{})[0].Floats, []float64{0.75, 1, 1.25, 1.5, 1.75})
	}
	for code, want := range map[string]bool{
		"yyyy-mm-dd": true, `[$-409]d\ mmm;@`: true, "mm:ss.000": true, "[h]:mm": true, `yyyy"年"`: true, "DD.MM.YY": true,
		"General": false, "# ?/?": false, `0.0" days"`: false, `0\ \m\m`: false, "0 m": false, "[Red]General": false,
		"000-00-0000": false, "0.00E+00": false, `General" ms"`: false, "[$USD] #,##0": false,
	} {
		same(t, code, isDateFormat(code), want)
	}
}

func TestStoredNumbersWin(t *testing.T) {
	for _, mark := range []byte{0, '.', ','} {
		same(t, "stored", values(t, fixture(t, "stored-number.xlsx"), Options{Decimal: mark})[0].Floats, []float64{1.234, 2.345, 3.456})
	}
	beside := xlsxFile(t, map[string][][]any{"S": {{"a", "b", "c"}, {1.234, "1,5", 1.5e20}, {2.345, "2,25", 3e20}}})
	same(t, "beside text", values(t, beside, Options{}), []schemas.Column{schemas.Floats("a", []float64{1.234, 2.345}),
		schemas.Floats("b", []float64{1.5, 2.25}), schemas.Floats("c", []float64{1.5e20, 3e20})})
	among := xlsxFile(t, map[string][][]any{"S": {{"a"}, {1.234}, {"2,5"}, {7.5}}})
	refused(t, among, "`Decimal`")
	same(t, "among text", values(t, among, Options{Decimal: ','})[0].Floats, []float64{1.234, 2.5, 7.5})
}

func TestCellsOfASheet(t *testing.T) {
	data := handmade(`<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>day</t></is></c></row>
		<row><c><f>1+1</f><v>2</v></c><c s="1"><v>31.5</v></c></row><row><c t="e"><v>#DIV/0!</v></c><c s="1"><v>1</v></c></row>`,
		`<si><r><t>a_x005F_</t></r><r><t>b</t></r><rPh><t>sound</t></rPh></si>`)
	same(t, "columns", values(t, data, Options{}), []schemas.Column{schemas.Floats("a_b", []float64{2, math.NaN()}),
		schemas.Texts("day", []string{"1904-02-01 12:00:00", "1904-01-02"})})
	gap := xlsxFile(t, map[string][][]any{"S": {{"y"}, {10}, {}, {30}}})
	same(t, "an empty row in one column", values(t, gap, Options{})[0].Floats, []float64{10, math.NaN(), 30})
}

func TestBadWorkbooks(t *testing.T) {
	same(t, "nesting after the cells", values(t, fixture(t, "nested.xlsx"), Options{})[0].Floats, []float64{0, 1.5, 3, 4.5, 6})
	for rows, want := range map[string]string{
		strings.Repeat("<a>", maxNesting):                               "limit of 64",
		`<row><c t="s"><v>3</v></c></row>`:                              "damaged",
		`<row><c r="B1"/><c r="A1"/></row>`:                             "cell A1",
		`<row><c><v>1</v></row>`:                                        "damaged",
		`<row a="` + strings.Repeat("x", 2*maxCellBytes):                "limit of 1 MB",
		`<row r="999999"><c><v>1</v></c><c r="XFD1"><v>1</v></c></row>`: "limit of 100000000 cells",
	} {
		refused(t, handmade(rows, ""), want)
	}
}
