package ingest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// normals returns columns in which row i repeats the point i mod period, with some noise.
func normals(n, columns, period int, noise float64) (out []schemas.Column) {
	random := rand.New(rand.NewPCG(uint64(n), uint64(columns)))
	for j := range columns {
		points := series("", period, func(int) float64 { return random.NormFloat64() }).Floats
		out = append(out, series(fmt.Sprint("f", j), n, func(i int) float64 { return points[i%period] + noise*random.NormFloat64() }))
	}
	return out
}

func modulo(n, period int) []int64 {
	values := schemas.Sequence(n)
	for i := range values {
		values[i] %= int64(period)
	}
	return values
}

func TestCopiesAndNearCopiesAreGrouped(t *testing.T) {
	for _, c := range []struct {
		n, columns, period int
		noise              float64
	}{{300, 3, 150, 0}, {300, 1, 100, 0}, {330, 4, 300, 1e-6}, {600, 8, 60, 0.01}, {6000, 40, 5000, 0.02}} {
		d := must(t, Of(inBatches(128, normals(c.n, c.columns, c.period, c.noise)...)), Options{})
		same(t, fmt.Sprint(c), d.Group, modulo(c.n, c.period))
		says(t, last(d).Summary, "copies")
	}
	in := Of(table(normals(300, 3, 150, 0)...))
	same(t, "none", must(t, in, Options{Group: GroupNone}).Group, schemas.Sequence(300))
}

func TestRowsThatMeetByChanceAreNotGrouped(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(name string, n, levels int) schemas.Column {
		return series(name, n, func(int) float64 { return float64(random.IntN(levels)) })
	}
	for _, n := range []int{40, 300, 3000} {
		circle := normals(n, 1, n, 0)[0].Floats
		for name, columns := range map[string][]schemas.Column{
			"categories": {draw("a", n, 2), draw("b", n, 3), draw("c", n, 5)},
			"rounded":    {series("a", n, func(int) float64 { return math.Round(100*random.NormFloat64()) / 100 })},
			"line":       normals(n, 1, n, 0),
			"plane":      normals(n, 2, n, 0),
			"circle":     {series("a", n, func(i int) float64 { return math.Sin(circle[i]) }), series("b", n, func(i int) float64 { return math.Cos(circle[i]) })},
			"heavy tail": {draw("kind", n, n/5), series("a", n, func(int) float64 { return math.Exp(4 * random.NormFloat64()) })},
		} {
			o := Options{}
			if name == "heavy tail" {
				o.Categorical = []string{"kind"}
			}
			if d := must(t, Of(table(columns...)), o); !slices.Equal(d.Group, d.ID) {
				t.Errorf("%s, %d rows: %s", name, n, last(d).Summary)
			}
		}
	}
}

func TestRepeatedIdentifiers(t *testing.T) {
	const n = 60
	with := func(c ...schemas.Column) Inputs { return Of(table(append(normals(n, 2, n, 0), c...)...)) }
	for _, name := range []string{"patient_id", "subject#", "storeID", "participant", "patient_nbr", "subject_num", "USUBJID", "MRN", "StudentNo"} {
		for _, o := range []Options{{}, {Drop: []string{name}}, {Keep: []string{name}}, {Group: name}} {
			d := must(t, with(schemas.Ints(name, modulo(n, 12))), o)
			same(t, name, d.Group, modulo(n, 12))
			same(t, name, []int{d.X.Cols, len(last(d).Warnings)}, []int{2, 0})
			says(t, last(d).Summary, name, "12 groups")
		}
	}
	for _, c := range []schemas.Column{schemas.Ints("store_id", modulo(n, 3)), schemas.Ints("education-num", modulo(n, 12)), schemas.Ints("grid", modulo(n, 12)),
		schemas.Ints("admission_type_id", modulo(n, 12)), schemas.Ints("CategoryID", modulo(n, 12)), schemas.Ints("PID", modulo(n, 7)),
		words("subject", strings.Repeat("art law maths music physics ", n/5))} {
		same(t, c.Name, must(t, with(c), Options{}).Group, schemas.Sequence(n))
	}
	for _, name := range []string{"pid", "mouse", "Student"} {
		same(t, name, must(t, with(schemas.Ints(name, modulo(n, 20))), Options{}).Group, modulo(n, 20))
	}
	same(t, "names", must(t, with(words("speaker", strings.Repeat("ann bo cy di ed ", n/5))), Options{}).Group, modulo(n, 5))
	// Whatever the order of the columns, a subject comes first, and then the identifier with more values.
	for _, name := range []string{"patient_id", "plot_id"} {
		same(t, name, must(t, with(schemas.Ints("visit_id", modulo(n, 7)), schemas.Ints(name, modulo(n, 12))), Options{}).Group, modulo(n, 12))
	}
	for _, c := range []schemas.Column{schemas.Ints("subject#", modulo(n, 5)), words("speaker", strings.Repeat("ann bo cy di ed ", n/5))} {
		in := with(c)
		in.Test.Sources = []Source{table(normals(10, 2, 10, 0)...)}
		d := must(t, in, Options{})
		same(t, "test rows that lack it", d.Group[:n], modulo(n, 5))
		same(t, "their features", []any{d.X.Cols, strings.Contains(last(d).Summary, "missing")}, []any{2, false})
	}
	// Together the two would join every row.
	crossed := must(t, with(schemas.Ints("user_id", modulo(n, 12)), schemas.Ints("item_id", modulo(n, 7))), Options{})
	same(t, "crossed", crossed.Group, modulo(n, 12))
	says(t, last(crossed).Warnings[0], "not grouped", "item_id")

	// Copies are 30 rows apart and a patient's rows 20, so together they join the rows that are 10 apart.
	both := Of(table(append(normals(n, 3, 30, 0), schemas.Ints("patient", modulo(n, 20)))...))
	same(t, "components", must(t, both, Options{}).Group, modulo(n, 10))
}

func TestGroupColumns(t *testing.T) {
	a := numbers("a", 4, 1, 7, 2)
	in := Of(table(a, words("site", "p q p q")))
	in.Test.Sources = []Source{table(a, words("site", "p p - q")), table(numbers("a", 9))}
	d := must(t, in, Options{Group: "site"})
	same(t, "test rows are apart", d.Group, []int64{0, 1, 0, 1, 4, 4, 6, 7, 8})
	same(t, "a table keeps them", must(t, Of(FromTable("t", d.Table())), Options{}).Group, d.Group)

	_, err := Dataset(t.Context(), Of(table(a, words("site", "p p p p"))), Options{Group: "site"})
	says(t, fmt.Sprint(err), "the same value on every training row")
	gaps := Of(table(a, words("site", "p - q p")))
	_, err = Dataset(t.Context(), gaps, Options{Group: "site"})
	says(t, fmt.Sprint(err), "row 2", "needs a group", "`Missing` drop")
	same(t, "advice", must(t, gaps, Options{Group: "site", Missing: MissingDrop}).Group, []int64{0, 2, 0})
}

func TestMaxRowsDrawsWholeGroups(t *testing.T) {
	const n, period, most = 100_000, 20_000, 1000
	ctx := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: 1 << 20})
	for name, columns := range map[string][]schemas.Column{
		"copies":     normals(n, 2, period, 0),
		"identifier": append(normals(n, 2, n, 0), schemas.Ints("patient_id", modulo(n, period))),
	} {
		d, err := Dataset(ctx, Of(inBatches(4000, columns...)), Options{MaxRows: most})
		if err != nil {
			t.Fatal(err)
		}
		same(t, name, []int64{int64(d.Len()), d.SourceRows}, []int64{most, n})
		for i, id := range d.ID {
			same(t, name, d.Group[i], id%period)
		}
		same(t, name, len(slices.Compact(slices.Sorted(slices.Values(d.Group)))), most*period/n)
	}
}

func TestMaxRowsKeepsEveryLargeGroupAndCategory(t *testing.T) {
	const n, most = 60_000, 600
	for _, name := range []string{"kind", "subject"} {
		c := series(name, n, func(i int) float64 { return float64(i / (n / 8)) })
		in := Of(inBatches(1000, c, series("b", n, func(i int) float64 { return float64(i % 7) })))
		in.Test.Sources = []Source{inBatches(1000, c, series("b", n, func(int) float64 { return 1 }))}
		d := must(t, in, Options{MaxRows: most})
		var counts [16]float64
		for _, id := range d.ID {
			counts[id/(n/8)]++
		}
		if slices.Min(counts[:]) < most/8/2 || slices.Max(counts[:]) > 2*most/8 {
			t.Errorf("%s: %v", name, counts)
		}
	}
}
