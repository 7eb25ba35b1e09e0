package source

import (
	"math"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/schemas"
)

const arffHeader = `% Made up, in two runs
@RELATION 'the birds'

@attribute 'wing length'	REAL % mm
@Attribute site{ north , 'south, east', "?"}
@attribute grade {3,1,2}
@attribute seen date "yyyy-MM-dd HH:mm"
@attribute note string
@data
`

func TestARFF(t *testing.T) {
	text := arffHeader + `1.5, north, 1, "2024-01-31 10:00", 'it\'s\t5%' % a remark
% and another
?,'?',?,?,NA
-2e1 'south, east' 2 ? 5%,
{0 7, 4 'a b'}
{ 1 'south, east',2 ?}
`
	want := []schemas.Column{
		schemas.Floats("wing length", []float64{1.5, math.NaN(), -20, 7, 0}),
		schemas.Texts("site", []string{"north", "?", "south, east", "north", "south, east"}),
		{Name: "grade", Type: schemas.Text, Texts: []string{"1", "", "2", "3", ""}, Null: []bool{false, true, false, false, true}},
		{Name: "seen", Type: schemas.Text, Texts: []string{"2024-01-31 10:00", "", "", "", ""}, Null: []bool{false, true, true, true, true}},
		{Name: "note", Type: schemas.Text, Texts: []string{"it's\t5%", "NA", "5%", "a b", ""}, Null: []bool{false, false, false, false, true}},
	}
	same(t, "plain", values(t, text, Options{}), want)
	same(t, "compressed, from Windows", values(t, gzipped([]byte(strings.ReplaceAll(text, "\n", "\r\n"))), Options{}), want)
}

func TestNominalNumbersAreCategories(t *testing.T) {
	d := mustLoad(t, "@relation r\n@attribute g {1,2,3}\n@attribute on date\n@data\n1,a\n3,a\n2,b\n1,b\n", ingest.Options{})
	same(t, "x", d.X, [][]float64{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}, {1, 0, 0}})
}

func TestBadARFF(t *testing.T) {
	for rows, want := range map[string]string{
		"1,north,1\n":         "line 10 has 3 values for 5 attributes",
		"1,west,1,?,?\n":      `attribute "site": "west" is not among`,
		"big,north,1,?,?\n":   `"big" is not a number`,
		"1,north,1,?,'open\n": "never closed",
		"{5 1}\n":             "an index from 0 to 4",
		"{0 1\n":              "the closing }",
		"1,north,1,?,?,{2}\n": "weight in braces",
		"{0 1},{2}\n":         "weight in braces",
	} {
		refused(t, arffHeader+rows, want)
	}
	refused(t, "@relation r\n@attribute bag relational\n", `the type "relational"`)
	refused(t, "@relation r\n@attribute a real\n", "no @data")
	all := values(t, arffHeader+"big,west,1,?,?\n", Options{NA: []string{"big", "west"}})
	same(t, "with the advice followed", []bool{all[0].IsNull(0), all[1].IsNull(0)}, []bool{true, true})
}
