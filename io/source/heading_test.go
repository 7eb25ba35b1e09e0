package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/ingest"
)

// body returns 30 rows. The format takes the row's number and a digit.
func body(format string) string {
	var rows strings.Builder
	for i := range 30 {
		fmt.Fprintf(&rows, format+"\n", i, (7*i+3)%10)
	}
	return rows.String()
}

func TestNamesThatAreNumbers(t *testing.T) {
	for text, want := range map[string][]float64{
		",0.1,0.5,1.0\n" + body("%d,%d.5,2.5,1.5"):  {3.5, 2.5, 1.5},
		"0,1,2,kind\n" + body("%[2]d,1,0,u"):        {3, 1, 0, 1},
		"name,2019,2020\nu,1,2\n":                   {1, 1, 2},
		"u,1600,1900\nv,900,1200\n":                 {1, 0, 1600, 1900},
		"name,1990,2000\n" + body("n%d,%d,2"):       {3, 2},
		"   a  b\n" + body("%d  %d.5  2"):           {3.5, 2},
		"1,2,30\n" + body("%[2]d,2,3") + "5,2,40\n": {1, 2, 30},
		"1990,2000,u\n1993,2001,u\n":                {1990, 2000, 1},
	} {
		same(t, text, mustLoad(t, text, ingest.Options{}).X.Row(0), want)
	}
	for _, text := range []string{"400,410,420,name\n" + body("0.%d,0.%d,0.5,u"), "0\n" + body("%d.%d"), "0,1\n0.3,0.96\n0.6,0.83\n0.9,0.62\n", "0,1\n0.5,3\n0.2,7\n",
		"0.5,1.5\n" + body("10%02d.5,9%d.5")} {
		_, err := load(t.Context(), text, Options{}, ingest.Options{})
		fails(t, err, "`Header` or `Header` false")
	}
}

func TestRowsThatOnlyLookLikeUnitsOrTotals(t *testing.T) {
	_, err := load(t.Context(), "a,b\n<0.1,<0.2\n3,4\n5,6\n", Options{}, ingest.Options{})
	fails(t, err, `"<0.1" is not a number`)
	for last, rows := range map[string]int{"Total,7,1\n": 4, "Average,7,1\n": 4, "Total,9,\n": 3, "Mean,,4.33\n": 3, "Sum,9,13\nAverage,3,4.3\n": 3} {
		d := mustLoad(t, "firm,a,b\nShell,1,2\nBP,3,4\nShell,5,7\n"+last, ingest.Options{Drop: []string{"firm"}, Missing: ingest.MissingError})
		same(t, last, d.X.Rows, rows)
	}
}

func TestListsThatNumpyWrapped(t *testing.T) {
	cell := "\"[1 2 3 4\n" + strings.Repeat(" 1 2 3 4\n", 5) + " 1 2 3 4]\""
	d := mustLoad(t, "a,v\n"+strings.Repeat("5,"+cell+"\n", 60), ingest.Options{})
	same(t, "shape", []int{d.X.Rows, d.X.Cols}, []int{60, 29})
}
