package chart

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/schemas"
)

func describe(t *testing.T, o Options, tables ...schemas.Table) []figure.Figure {
	t.Helper()
	figures, err := o.figures(o.sheets(tables), false)
	if err != nil {
		t.Fatal(err)
	}
	return figures
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func drawn(f figure.Figure) (series []figure.Series, groups []string) {
	for _, s := range f.Series {
		if !s.Empty() {
			series, groups = append(series, s), append(groups, s.Group)
		}
	}
	return series, groups
}

func TestWhatSharesAColour(t *testing.T) {
	curve := func(more ...any) schemas.Table {
		return tableOf(append([]any{"samples", v(10, 20, 10, 20), "eg", v(4, 3, 2, 1)}, more...)...)
	}
	short := func(column string, more ...any) schemas.Table {
		return tableOf(append([]any{"samples", v(10, 20), column, v(2, 1)}, more...)...)
	}
	for name, c := range map[string]struct {
		options Options
		tables  []schemas.Table
		want    []string
	}{
		"theory and its fits": {tables: []schemas.Table{short("eg"), short("error")}, want: texts("", "")},
		"the best ridge":      {tables: []schemas.Table{short("eg", "ridge", v(0.1, 0.2))}, want: texts("")},
		"two ridges, one fitted": {tables: []schemas.Table{curve("ridge", v(1, 1, 0.5, 0.5)), short("error", "ridge", v(1, 1))},
			want: texts("ridge = 0.5", "ridge = 1", "ridge = 1")},
		"stacked by a number": {tables: []schemas.Table{curve("ridge", v(1, 2, 3, 4), "depth", v(2, 2, 3, 3))}, want: texts("depth = 2", "depth = 3")},
		"tags": {tables: []schemas.Table{curve("k", texts("rbf", "rbf", "ntk", "ntk")), short("error", "k", texts("ntk", "ntk"))},
			want: texts("rbf", "ntk", "ntk")},
		"close ridges":  {tables: []schemas.Table{curve("ridge", v(0.10001, 0.10001, 0.10002, 0.10002))}, want: texts("ridge = 0.10001", "ridge = 0.10002")},
		"files":         {Options{Sources: texts("a/wine.parquet", "b.csv")}, []schemas.Table{short("eg"), short("eg")}, texts("wine", "b")},
		"files alike":   {Options{Sources: texts("a/c.csv", "b/c.csv")}, []schemas.Table{short("eg"), short("eg")}, texts("a/c.csv", "b/c.csv")},
		"names":         {Options{Names: texts("a", "b", "a")}, []schemas.Table{short("eg"), short("eg"), short("error")}, texts("a", "b", "a")},
		"a ridge sweep": {tables: []schemas.Table{tableOf("samples", v(5, 5), "ridge", v(1, 2), "eg", v(1, 2))}, want: texts("P = 5")},
	} {
		_, groups := drawn(describe(t, c.options, c.tables...)[0])
		same(t, name, groups, c.want)
	}
}

func TestForecastIsDashedFromTheEdgeOfThePool(t *testing.T) {
	series, _ := drawn(describe(t, Options{}, tableOf("samples", v(400, 100, 200), "eg_fresh", v(1, 3, 2), "extrapolated", v(1, 0, 0)))[0])
	same(t, "sizes", series[0].X, v(100, 200, 400))
	same(t, "solid", series[0].Y, v(3, 2, null))
	same(t, "dashed", series[1].Y, v(null, 2, 1))
	same(t, "mark", series[1].Mark, figure.Dashed)
}

func TestSpectrumCountsMultiplicity(t *testing.T) {
	figures := describe(t, Options{}, gallery()["spectrum"]...)
	same(t, "ranks", figures[0].Series[0].X, v(1, 2, 31, 32, 495))
	same(t, "cumulative power", figures[1].Series[0].Y, v(0, 0.75, 1))
}

func TestPointsAreJoinedByID(t *testing.T) {
	line := describe(t, Options{}, gallery()["line"]...)[0].Series[0]
	same(t, "prediction", [][]float64{line.X, line.Y}, [][]float64{{-1, 0, 1}, {-0.5, 0, 0.5}})

	second := describe(t, Options{}, tableOf("id", v(7, 8, 9), "weight", v(1, 3, 2)), tableOf("id", v(9, 7, 5), "weight", v(4, 5, 6)))[1].Series[1]
	same(t, "ranks under the first measure", second.X, v(2, 3, null))
}

func TestHeatMaps(t *testing.T) {
	same(t, "overlap", *describe(t, Options{}, gallery()["overlap"]...)[0].Heat,
		figure.Heat{Rows: 2, Cols: 2, Values: v(0.1, 0.2, 0.2, -0.2), Min: -0.2, Max: 0.2, Shading: figure.Diverging})
	same(t, "gram, class by class", describe(t, Options{}, gallery()["gram"]...)[0].Heat.Values, v(1, 0.6, 0.2, 0.6, 1, 0.1, 0.2, 0.1, 1))
	filtered := tableOf("k", [][]float64{{0.6, 0.1, 3}, {1, 0.2, 0.6}}, "position", v(2, 0))
	same(t, "gram, filtered and sorted", describe(t, Options{}, filtered)[0].Heat.Values, v(3, 0.6, 0.6, 1))
}

func TestCrossover(t *testing.T) {
	figures := describe(t, Options{}, gallery()["crossover"]...)
	same(t, "the theory is scaled like the error", figures[1].Series[2].Y, v(0.18, 3.6, 9))
	law := figures[4].Series[1]
	same(t, "an exact power law passes through its points", law.Y, v(2e-3, 2e-4))
	same(t, "its key", law.Quantity, "power law, slope -0.500 ± 0.030")
}
