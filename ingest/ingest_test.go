package ingest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

func TestScaling(t *testing.T) {
	r := math.Sqrt(1.5) // 1, 3, 5 has variance 8/3, and 2/√(8/3) = √1.5
	for scale, want := range map[Scale][][]float64{
		ScaleAuto:         {{-r, 0, 0, 0}, {0, 0, 3, 4}, {r, 0, 6, 8}},
		ScaleNone:         {{1, 0.1, 0, 0}, {3, 0.1, 3, 4}, {5, 0.1, 6, 8}},
		ScaleStandard:     {{-r, 0, -r, -r}, {0, 0, 0, 0}, {r, 0, r, r}},
		ScaleUnit:         {{0, 0}, {0.6, 0.8}, {0.6, 0.8}},
		ScaleCenteredUnit: {{0, 0}, {-math.Sqrt(0.5), math.Sqrt(0.5)}, {-math.Sqrt(0.5), math.Sqrt(0.5)}},
	} {
		o := Options{Scale: scale}
		if len(want[0]) == 2 {
			o.Features = []string{"v"}
		}
		in := Of(table(numbers("a", 1, 3, 5), numbers("constant", 0.1, 0.1, 0.1), lists("v", []float64{0, 0}, []float64{3, 4}, []float64{6, 8})))
		same(t, string(scale), must(t, in, o).X, want)
	}
}

func TestStandardisingExtremeUnits(t *testing.T) {
	d := must(t, Of(table(numbers("huge", 1e200, 3e200), numbers("tiny", 1e-200, 3e-200), numbers("offset", 1e15+1, 1e15+3))), Options{})
	same(t, "x", d.X, [][]float64{{-1, -1, -1}, {1, 1, 1}})
}

func TestConstantRowHasNoDirection(t *testing.T) {
	d := must(t, Of(table(lists("v", []float64{0.1, 0.1, 0.1}))), Options{Scale: ScaleCenteredUnit})
	same(t, "x", d.X, [][]float64{{0, 0, 0}})
}

func TestTargets(t *testing.T) {
	for _, shift := range []float64{0, 1000} {
		in := Of(table(numbers("a", 1, 5, 2), numbers("y", shift+1, shift+2, shift+6), numbers("w", 1, 1, 2)))
		same(t, "centred", must(t, in, Options{Target: []string{"y"}}).Y, [][]float64{{-2}, {-1}, {3}})
		same(t, "weighted", must(t, in, Options{Target: []string{"y"}, TrainWeight: "w"}).Y, [][]float64{{-2.75}, {-1.75}, {2.25}})
		same(t, "uncentred", must(t, in, Options{Target: []string{"w", "y"}, Center: new(false)}).Y, [][]float64{{1, shift + 1}, {1, shift + 2}, {2, shift + 6}})
	}
}

func TestClasses(t *testing.T) {
	a := numbers("a", 4, 1, 7, 2)
	for name, c := range map[string]struct {
		column schemas.Column
		o      Options
		y      [][]float64
		label  schemas.Column
	}{
		"two":     {words("c", "dog cat dog cat"), Options{}, [][]float64{{1}, {-1}, {1}, {-1}}, words("label", "dog cat dog cat")},
		"numeric": {schemas.Ints("c", []int64{10, 9, 10, 9}), Options{}, [][]float64{{1}, {-1}, {1}, {-1}}, schemas.Ints("label", []int64{10, 9, 10, 9})},
		"one-hot": {words("c", "10 9 2 9"), Options{}, [][]float64{{0, 0, 1}, {0, 1, 0}, {1, 0, 0}, {0, 1, 0}}, words("label", "10 9 2 9")},
		"chosen":  {numbers("c", 9, 3, 8, 9), Options{Classes: []string{"9", "8.0"}}, [][]float64{{1}, {-1}, {1}}, numbers("label", 9, 8, 9)},
		"grouped": {words("c", "a b c a"), Options{Positive: []string{"a", "c"}}, [][]float64{{1}, {-1}, {1}, {1}}, words("label", "a b c a")},
		"halves":  {numbers("c", 0.5, 1, 1, nan), Options{}, [][]float64{{-1}, {1}, {1}}, words("label", "0.5 1 1")},
		"beside a target": {words("c", "a b a b"), Options{Classes: []string{"b"}, Target: []string{"z"}},
			[][]float64{{-1}, {1}}, words("label", "b b")},
	} {
		c.o.Label = "c"
		d := must(t, Of(table(a, c.column, numbers("z", 0, 1, 0, 3))), c.o)
		same(t, name, d.Y, c.y)
		same(t, name, d.Carried, []schemas.Column{c.label})
	}
}

func TestMissingValues(t *testing.T) {
	in := Of(table(numbers("a", 1, nan, 5, 6, 9), words("c", "u v - v u"), numbers("y", 1, 2, 3, 4, nan)))
	d := must(t, in, Options{Target: []string{"y"}, Scale: ScaleNone})
	same(t, "default", d.X, [][]float64{{1, 1, 0, 0}, {4, 0, 1, 0}, {5, 0, 0, 1}, {6, 0, 1, 0}})
	says(t, last(d).Summary, "4 rows of 5 read, 1 dropped", "1 missing value filled, 1 missing value taken as a category")

	d = must(t, in, Options{Target: []string{"y"}, Scale: ScaleNone, Missing: MissingDrop})
	same(t, "ids", d.ID, []int64{0, 3})
	says(t, last(d).Summary, "2 rows of 5 read, 3 dropped for missing values")
	says(t, last(d).Warnings[0], "3 of 5 rows were dropped")

	d = must(t, in, Options{Target: []string{"y"}, Scale: ScaleNone, Missing: MissingMean})
	same(t, "filled", d.X, [][]float64{{1, 1, 0}, {4, 0, 1}, {5, 1. / 3, 2. / 3}, {6, 0, 1}})
}

func TestTestRowsUseTrainingStatistics(t *testing.T) {
	in := Of(table(numbers("a", 1, 3, 3, 1), words("Kind", "u v v u"), numbers("y", 10, 20, 20, 10)))
	in.Test.Sources = []Source{table(numbers("y", 0, 15), words("kind ", "w v"), numbers("extra", 0, 0), numbers("A", 6, 2))}
	d := must(t, in, Options{Target: []string{"y"}})
	same(t, "x", d.X, [][]float64{{-1, 1, 0}, {1, 0, 1}, {1, 0, 1}, {-1, 1, 0}, {4, 0, 0}, {0, 0, 1}})
	same(t, "y", d.Y, [][]float64{{-5}, {5}, {5}, {-5}, {-15}, {0}})
	same(t, "ids", d.ID, []int64{0, 1, 2, 3, 4, 5})
	same(t, "weights", [][]float64{d.TrainWeight, d.TestWeight}, [][]float64{{1, 1, 1, 1, 0, 0}, {0, 0, 0, 0, 1, 1}})
	says(t, last(d).Warnings[0], `"w"`)

	d = must(t, in, Options{Target: []string{"y"}, Head: 2})
	same(t, "ids after `Head`", d.ID, []int64{0, 1, 4, 5})
}

func TestAnswersKeptApart(t *testing.T) {
	in := Of(inBatches(2, numbers("a", 5, 1, 4, 2, 8)))
	in.Train.Labels = inBatches(3, schemas.Ints("id", []int64{1, 2, 3, 4, 5}), words("class", "a b c b a"))
	d := must(t, in, Options{Classes: []string{"a", "c"}, Scale: ScaleNone})
	same(t, "x", d.X, [][]float64{{5}, {4}, {8}})
	same(t, "y", d.Y, [][]float64{{-1}, {1}, {-1}})
}

func TestDatasetTablePassesThrough(t *testing.T) {
	d := schemas.NewDataset(schemas.MatrixOf([][]float64{{1, 9}, {2, 8}, {4, 7}, {8, 6}}), schemas.MatrixOf([][]float64{{5}, {6}, {7}, {8}}))
	d.ID, d.TrainWeight, d.TestWeight = []int64{7, 3, 40, 5}, []float64{1, 0, 2, 1}, []float64{0, 1, 0, 0}
	d.Carried = []schemas.Column{words("label", "a b - b"), words("note", "p q r s")}
	d.History, d.Group = schemas.History{{Command: "synth"}}, []int64{7, 3, 7, 5}
	in := Of(FromTable("t", d.Table()))

	got := must(t, in, Options{})
	same(t, "columns", got.Table().Columns, d.Table().Columns)
	same(t, "history", []string{got.History[0].Command, got.History[1].Command}, []string{"synth", "ingest"})
	same(t, "`Head` keeps the test rows", must(t, in, Options{Head: 2}).ID, []int64{7, 3, 40})
	same(t, "centred when asked", must(t, in, Options{Center: new(true)}).Y, [][]float64{{-1.75}, {-0.75}, {0.25}, {1.25}})
	same(t, "the input", d.Y, [][]float64{{5}, {6}, {7}, {8}})
}

func TestClassesOfADatasetTableAreCodedAfresh(t *testing.T) {
	first := must(t, Of(table(numbers("a", 4, 1, 7), words("c", "p q r"))), Options{Label: "c"})
	same(t, "y", must(t, Of(FromTable("t", first.Table())), Options{Classes: []string{"r", "p"}}).Y, [][]float64{{-1}, {1}})
}

func TestKeptColumnsAvoidReservedNames(t *testing.T) {
	in := Of(table(numbers("a", 1, 5), words("c", "u v"), numbers("id", 7, 7), numbers("y", 1, nan), words("label", "p q"), numbers("kept_y", 3, 4)))
	d := must(t, in, Options{Label: "c", Keep: []string{"id", "y", "label", "kept_y"}})
	same(t, "carried", d.Carried, []schemas.Column{words("label", "u v"), numbers("kept_id", 7, 7),
		numbers("kept_y", 1, nan), words("kept_label", "p q"), numbers("kept_kept_y", 3, 4)})
}

func TestIdentifiersAndDatesAreLeftOut(t *testing.T) {
	const n = 60
	text := func(name, format string, period int) schemas.Column {
		c := schemas.Texts(name, nil)
		for i := range n {
			c.Texts = append(c.Texts, fmt.Sprintf(format, 10+i%period))
		}
		return c
	}
	row := func(i int) float64 { return float64(i) }
	a := series("a", n, ofRow(math.Sin))
	for _, c := range []schemas.Column{
		series("Id", n, row), series("", n, row), series("Unnamed: 0", n, row), series("__index_level_0__", n, row), series("sample", n, row),
		series("storeID", n, func(i int) float64 { return float64(i * i % 3) }), series("Row No.", n, func(i int) float64 { return float64(7 * i) }),
		series("day", n, func(i int) float64 { return float64(20240101 + i%28) }), series("time", n, func(i int) float64 { return 1.7e9 + float64(i*i) }),
		series("sale date", n, func(i int) float64 { return float64(45000 + i%9) }), series("notes", n, func(int) float64 { return nan }),
		text("who", "person %d", n), text("who", "person %d", n-5), text("when", "2024-01-%d", 3), text("when", "%d/01/2024 09:30", 3), text("when", "%d Jan 2024", 3),
	} {
		d := must(t, Of(table(c, a)), Options{})
		if warnings := last(d).Warnings; d.X.Cols != 1 || len(warnings) != 1 || !strings.Contains(warnings[0], "left out") {
			t.Errorf("%q: %d features, and warnings %q", c.Name, d.X.Cols, warnings)
		}
	}
	for _, c := range []schemas.Column{
		series("refractive index", n, ofRow(math.Cos)), series("acid", n, func(i int) float64 { return float64(i * i) }),
		series("time", n, func(i int) float64 { return float64(i * i) }), series("year", n, func(i int) float64 { return float64(1950 + i) }),
	} {
		same(t, c.Name, must(t, Of(table(c, a)), Options{}).X.Cols, 2)
	}
	same(t, "named", must(t, Of(table(series("Id", n, row), a)), Options{Features: []string{"id", "a"}}).X.Cols, 2)
	same(t, "alone", must(t, Of(table(series("t", n, row), a)), Options{Target: []string{"a"}}).X.Cols, 1)
}

func ofRow(f func(float64) float64) func(int) float64 {
	return func(i int) float64 { return f(float64(i)) }
}

func TestCounterThatStopsCountingIsAFeature(t *testing.T) {
	c := series("a", 30_000, func(i int) float64 { return float64(i + 1) })
	c.Floats[25_000] = 1.5
	d := must(t, Of(inBatches(4096, c, series("b", c.Len(), ofRow(math.Sin)))), Options{Scale: ScaleNone})
	same(t, "the row", d.X.At(25_000, 0), 1.5)
}

func TestNames(t *testing.T) {
	in := Of(table(numbers("pixel_1", 1, 4), numbers("pixel_2", 2, 5), numbers("Body  Mass (g) ", 3, 6), numbers("strength(MPa, megapascals)", 7, 9)))
	for _, c := range []struct {
		names []string
		want  []float64
	}{
		{[]string{"PIXEL_*"}, []float64{1, 2}}, {[]string{"body_mass_g", "1"}, []float64{3, 1}}, {[]string{"last", "first", "4"}, []float64{7, 1}},
		{[]string{"strength(MPa", " megapascals)", "pixel 2"}, []float64{7, 2}},
	} {
		same(t, fmt.Sprint(c.names), must(t, in, Options{Features: c.names, Scale: ScaleNone}).X.Row(0), c.want)
	}
}

func TestRefusals(t *testing.T) {
	a, y := numbers("alcohol", 1, 5, 2, 4), []string{"y"}
	with := func(c ...schemas.Column) Inputs { return Of(table(append(c, a)...)) }
	apart := func(main, labels Source) Inputs { return Inputs{Train: Split{Sources: []Source{main}, Labels: labels}} }
	wide := schemas.Texts("c", nil)
	for i := range 6000 {
		wide.Texts = append(wide.Texts, fmt.Sprint("v", i%1001))
	}
	for want, c := range map[string]struct {
		in Inputs
		o  Options
	}{
		`no column "alchol"; did you mean "alcohol"?`:  {with(), Options{Label: "alchol"}},
		`"Y" could be column 1 or column 2`:            {with(numbers("y", 1, 2, 3, 4), numbers("y ", 1, 2, 3, 4)), Options{Label: "Y"}},
		`row 3: column "y" is infinite`:                {with(numbers("y", 1, 2, inf, 4)), Options{Target: y}},
		`row 2: column "b" has a missing value`:        {with(numbers("b", 1, nan, 1, 1)), Options{Missing: MissingError}},
		`row 4: column "w" is -1, and a weight`:        {with(numbers("w", 1, 1, 1, -1)), Options{TrainWeight: "w"}},
		`row 2: column "w" is "heavy"`:                 {with(words("w", "1 heavy 1 1")), Options{TrainWeight: "w"}},
		`no row has any train_weight`:                  {with(numbers("w", 0, 0, 0, 0)), Options{TrainWeight: "w"}},
		`row 1: column "y" is "cat", which is not`:     {with(words("y", "cat dog cat dog")), Options{Target: y}},
		`row 3: column "b" is "12..5"`:                 {Of(textFile(words("b", "1 2.5 12..5 7"))), Options{}},
		`row 1: column "b" is "$1"`:                    {Of(textFile(words("b", "$1 $2.5 $12 $7"))), Options{}},
		`has both "Male" and "male"`:                   {with(words("b", "male Male female male")), Options{}},
		`has class "cow"; the classes are "cat"`:       {with(words("y", "cat dog cat dog")), Options{Label: "y", Classes: []string{"cat", "cow"}}},
		`there is a target too`:                        {with(numbers("y", 1, 2, 3, 4), words("c", "u v u v")), Options{Target: y, Label: "c", Positive: []string{"u"}}},
		`need classes`:                                 {with(), Options{Classes: y}},
		"cannot be among `Features`":                   {with(numbers("y", 1, 2, 3, 4)), Options{Target: y, Features: y}},
		`no column is left`:                            {with(), Options{Target: []string{"alcohol"}}},
		`no training row is left after dropping 4 row`: {with(numbers("y", nan, nan, nan, nan)), Options{Target: y}},
		`give one of them`:                             {with(), Options{Head: 1, Subsample: 1}},
		`there are none`:                               {with(), Options{TestSubsample: 1}},
		`gram table`:                                   {Of(table(lists("k", []float64{1}))), Options{}},
		`has 1,001 categories`:                         {Of(table(wide)), Options{}},
		`it has 3 rows and t has 4 rows`:               {apart(table(a), table(words("c", "u v u"))), Options{Head: 1}},
		`it ends after 3 rows`:                         {apart(inBatches(2, a), inBatches(2, words("c", "u v u"))), Options{}},
		`it has no column "alcohol", and files`:        {Inputs{Train: with().Train, Test: Of(table(numbers("b", 1))).Train}, Options{}},
		`has 1 number on a row here and 2`:             {Of(table(lists("v", []float64{1, 2})), table(lists("v", []float64{1}))), Options{}},
		`row 2 repeats id 0`:                           {Of(table(numbers("id", 0, 0), lists("x", []float64{1}, []float64{2}))), Options{}},
	} {
		if _, err := Dataset(t.Context(), c.in, c.o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMemoryAndCancellation(t *testing.T) {
	column := series("a", 400_000, ofRow(math.Sin))
	source := inBatches(10_000, column)
	_, err := Dataset(job.WithMonitor(t.Context(), job.Monitor{MaxMemory: 3 << 20}), Of(source), Options{})
	if err == nil || !strings.Contains(err.Error(), "`Subsample`") || source.read == column.Len() {
		t.Errorf("got %v after %d rows", err, source.read)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Dataset(ctx, Of(table(column)), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRetypedLosesNothing(t *testing.T) {
	for text, want := range map[string]schemas.Type{
		"1 -2 9007199254740993": schemas.Int, "1 - 2.5": schemas.Float, "1 Infinity": schemas.Float, "true - false": schemas.Bool,
		"007 12": schemas.Text, "12345678901234567890123 1": schemas.Text, "1 0x10": schemas.Text, "1 1_0": schemas.Text,
	} {
		same(t, text, Retyped(words("c", text)).Type, want)
	}
}

func TestEachSplitNeedsOnlyItsOwnWeights(t *testing.T) {
	in := Of(table(numbers("a", 1, 3), numbers("p", 1, 2)))
	in.Test.Sources = []Source{table(numbers("q", 5, 7), numbers("a", 6, 2))}
	d := must(t, in, Options{TrainWeight: "p", TestWeight: "q", Scale: ScaleNone})
	same(t, "weights", [][]float64{d.X.Data, d.TrainWeight, d.TestWeight}, [][]float64{{1, 3, 6, 2}, {1, 2, 0, 0}, {0, 0, 5, 7}})
}

func TestHeadStillCountsTheLabels(t *testing.T) {
	in := Of(table(lists("v", []float64{1}, []float64{2})))
	in.Train.Labels = inBatches(1, numbers("c", 0, 1, 0))
	_, err := Dataset(t.Context(), in, Options{Head: 1})
	says(t, fmt.Sprint(err), "it has 3 rows and t has 2")
}

func TestSpellingsOfAClass(t *testing.T) {
	d := must(t, Of(table(numbers("a", 1, 5, 2), words("c", "caf\u00e9 cafe\u0301 tea"))), Options{Label: "c"})
	same(t, "accents", d.Y.Data, []float64{-1, -1, 1})
	_, err := Dataset(t.Context(), Of(table(series("a", 21, ofRow(math.Sin)), words("c", strings.Repeat("0 1 ", 10)+"1..0"))), Options{Label: "c"})
	says(t, fmt.Sprint(err), `row 21: column "c" is "1..0"`)
}

func TestLaterFileWithMoreColumns(t *testing.T) {
	d := must(t, Of(table(numbers("a", 1)), table(numbers("b", 7), numbers("a", 2))), Options{Scale: ScaleNone})
	same(t, "x", d.X.Data, []float64{1, 2})
	says(t, last(d).Warnings[0], `left out: "b"`)
}
