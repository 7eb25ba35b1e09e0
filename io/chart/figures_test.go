package chart

import (
	"math"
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

// keys returns the legend of a figure.
func keys(f figure.Figure) (labels []string) {
	for _, key := range f.Layout().Legend {
		labels = append(labels, key.Label)
	}
	return labels
}

func TestScoresLeadAndEgIsOneOptionAway(t *testing.T) {
	figures := describe(t, Options{}, gallery()["score"]...)
	same(t, "pictures", len(figures), 1)
	same(t, "legend", keys(figures[0]), texts("real fits", "90% interval", "extrapolated", "baseline", "samples needed"))
	same(t, "fitted scores", figures[0].Series[0].Y, v(0.5, 0.9, 0.99, null))
	same(t, "notes", figures[0].Layout().Notes, texts("Not reached at any size that can be forecast: 0.9999."))
	same(t, "eg", describe(t, Options{Y: texts("eg")}, gallery()["score"][0])[0].Series[0].Y, v(1, 0.1, 1e-5, 1e-9))
	same(t, "a picture for each metric", len(describe(t, Options{}, scored("r2", v(0, 0, 0, 0)), scored("mae", v(1, 1, 1, 1)))), 2)
	same(t, "a withheld forecast", render(t, Options{}, "text", gallery()["no forecast"]...), "There is no forecast to draw.\n")
}

func TestADozenCurvesAreRanked(t *testing.T) {
	legend := keys(describe(t, Options{}, dozen())[0])
	same(t, "keys", len(legend), 14)
	same(t, "best and worst", texts(legend[0], legend[11]), texts("matern32, bandwidth 4: 0.73", "rbf, bandwidth 1: 0.51"))
	errors := describe(t, Options{Names: texts("a", "b")}, scored("rmse", v(5, 4, 3, 1)), scored("rmse", v(9, 4, 2, 2)))
	same(t, "the least error leads, at a fitted size", keys(errors[0])[:2], texts("b: 2", "a: 3"))
}

func TestLegendSaysWhatRealFitsCheck(t *testing.T) {
	curve := tableOf("samples", v(10, 20), "eg", v(2, 0.1), "eg_fresh", v(3, 2))
	fits := func(draw string) schemas.Table {
		table := tableOf("samples", v(10), "error", v(2))
		table.History = schemas.History{{Command: "simulate", Options: map[string]string{"draw": draw}}}
		return table
	}
	const fresh = "forecast on new data (eg_fresh)"
	same(t, "alone", keys(describe(t, Options{}, curve)[0]), texts(fresh))
	same(t, "held out", keys(describe(t, Options{}, curve, fits("holdout"))[0]), texts(fresh, "real fits, checking eg_fresh"))
	same(t, "on the pool", keys(describe(t, Options{}, curve, fits("pool"))[0]), texts(fresh, "theory on the pool (eg)", "real fits, checking eg"))
}

func TestBreakdownLeadsWithTheShareOfTheError(t *testing.T) {
	f := describe(t, Options{}, gallery()["by share"]...)[0]
	same(t, "groups", keys(f), texts("a", "b"))
	same(t, "shares", f.Series[1].Y, v(0.5, 0.8))
	many := tableOf("samples", fill(40, func(i float64) float64 { return 5 + math.Floor(i/20) }), "site", fill(40, func(i float64) float64 { return math.Mod(i, 20) }),
		"error_share", fill(40, math.Sqrt), "share", fill(40, math.Sqrt), "eg", fill(40, math.Sqrt))
	f = describe(t, Options{}, many)[0]
	same(t, "many groups go worst first", f.X.Names[:2], texts("19", "18"))
	same(t, "at the largest size", f.Series[0].Y[0], math.Sqrt(39))
}
