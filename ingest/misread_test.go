package ingest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/schemas"
)

func TestAnswersAreMatchedByASharedColumn(t *testing.T) {
	o := Options{Center: new(false)}
	apart := func(main, answers Source) Inputs {
		return Inputs{Train: Split{Sources: []Source{main}, Targets: answers}}
	}
	a := numbers("a", 1, 5, 2)
	for _, name := range []string{"id", "file"} {
		in := apart(inBatches(2, numbers(name, 7, 8, 9), a), inBatches(3, words(name, "9 6 7 8"), numbers("y", 30, 0, 10, 20)))
		same(t, name, must(t, in, o).Y.Data, []float64{10, 20, 30})
	}
	repeated := numbers("id", 7, 7, 9)
	same(t, "in order", must(t, apart(table(repeated, a), table(repeated, numbers("y", 3, 4, 5))), o).Y.Data, []float64{3, 4, 5})
	visits := apart(table(repeated, numbers("visit", 1, 2, 1), a), table(repeated, numbers("visit", 2, 1, 1), numbers("y", 4, 3, 5)))
	same(t, "two columns", must(t, visits, Options{Center: new(false), Target: []string{"y"}}).Y.Data, []float64{3, 4, 5})
	renamed := apart(table(numbers("id", 7, 8, 9), a), table(numbers("sample_id", 9, 8, 7), numbers("y", 5, 4, 3)))
	says(t, last(must(t, renamed, o)).Warnings[0], `matched by order, since t has no column "sample_id"`)
	for want, answers := range map[string]Source{
		`row 3: column "id" is "9", which t lacks`: table(numbers("id", 7, 8), numbers("y", 1, 2)),
		`row 2: column "id" is "7", and t has`:     table(numbers("id", 7, 9, 7), numbers("y", 1, 2, 3)),
	} {
		_, err := Dataset(t.Context(), apart(table(repeated, a), answers), o)
		says(t, fmt.Sprint(err), want)
	}
	_, err := Dataset(t.Context(), apart(inBatches(1, lists("v", []float64{1}, []float64{2}, []float64{3})), inBatches(1, numbers("y", 1, 2))), Options{Head: 1})
	says(t, fmt.Sprint(err), "it ends after 2 rows")

	y := numbers("y", 3, 4, 9)
	same(t, "one file as both", must(t, apart(table(a, y), table(a, y)), Options{Target: []string{"y"}}).X.Cols, 1)
	same(t, "a copy of the column", must(t, apart(table(a, y), table(y)), o).X.Cols, 1)
}

func TestRoundingIsNoFeature(t *testing.T) {
	tenth := 0.1
	if x := must(t, Of(table(numbers("dose", 0.3, tenth+0.2, 0.3))), Options{}).X.Data; !slices.Equal(x, []float64{0, 0, 0}) {
		t.Error(x)
	}
}

func TestStoredTypesWin(t *testing.T) {
	for _, name := range []string{"lifetime_value", "created_assets", "overtime"} {
		same(t, name, must(t, Of(table(numbers(name, 1.1e9, 9e8, 1.3e9))), Options{}).X.Cols, 1)
	}
	codes := words("zone", "1 2 30 2")
	same(t, "typed", must(t, Of(table(codes)), Options{}).X.Cols, 3)
	same(t, "untyped", must(t, Of(textFile(codes)), Options{}).X.Cols, 1)
}

func TestOddColumnsAreNamed(t *testing.T) {
	const n = 200
	a, class := series("a", n, ofRow(math.Sin)), series("y", n, func(i int) float64 { return float64(i % 2) })
	edited := func(value float64, rows ...int) schemas.Column {
		c := series("b", n, ofRow(math.Cos))
		for _, row := range rows {
			c.Floats[row] = value
		}
		return c
	}
	tickets := schemas.Texts("b", nil)
	for i := range n {
		tickets.Texts = append(tickets.Texts, []string{"K/0 ", "", "", ""}[i%4]+fmt.Sprint(7000+i))
	}
	for want, c := range map[string]schemas.Column{
		"\"b\" is -200 on 3 rows, far from its other values; if that means missing, give `NA`=-200": edited(-200, 3, 50, 90),
		`row 6: column "b" is 999999`: edited(999999, 5),
		"give `NA`=999.9":             edited(999.9, 3, 50),
		"give `NA`=-99.99":            edited(-99.99, 3, 50),
		"is -99 on 1 row":             edited(-99, 3),
		`row 8: column "b" is 2e+06`: series("b", n, func(i int) float64 {
			return map[int]float64{5: 1e6, 7: 2e6}[i] + a.Floats[i]*float64(min(1, max(0, i-7)))
		}),
		`"b" has a different whole`: series("b", n, func(i int) float64 { return float64(1000*(i%2) + 3*i) }),
		`"b", which mixes numbers`:  tickets,
		``:                          series("b", n, func(i int) float64 { return math.Exp(2 * a.Floats[i]) }),
	} {
		warnings := strings.Join(last(must(t, Of(textFile(a, c, class)), Options{Label: "y"})).Warnings, "\n")
		if says(t, warnings, want); want == "" && warnings != "" {
			t.Error(warnings)
		}
	}
	decades := series("dose", n, func(i int) float64 { return math.Pow10(i % 4) })
	sales := series("sales_to_date", n, func(i int) float64 { return 30_000 + 1000*a.Floats[i] })
	same(t, "ordinary columns", last(must(t, Of(textFile(a, decades, sales, class)), Options{Label: "y"})).Warnings, []string(nil))
	says(t, fmt.Sprint(last(must(t, Of(table(a, series("y", n, func(int) float64 { return 3.3 }))), Options{Target: []string{"y"}})).Warnings), "never varies")
}

func TestClassesWithAFinalFullStop(t *testing.T) {
	in := Of(table(numbers("a", 1, 5, 3), words("c", "high low mid")))
	in.Test.Sources = []Source{table(numbers("a", 2, 3, 4), words("c", "low. mid. high."))}
	same(t, "chosen", must(t, in, Options{Label: "c", Classes: []string{"high", "low"}}).Y.Data, []float64{-1, 1, 1, -1})
	same(t, "all", must(t, in, Options{Label: "c"}).Y.Cols, 3)
}

func TestAnswersAloneForAPrecomputedKernel(t *testing.T) {
	y := numbers("y", 1, nan, 3)
	for _, in := range []Inputs{Of(table(y)), {Train: Split{Targets: table(y)}}} {
		d := must(t, in, Options{Target: []string{"y"}, NoFeatures: true})
		same(t, "points", [][]int64{d.ID, d.Group, {d.Numbered}}, [][]int64{{0, 2}, nil, {3}})
	}
}
