package ingest

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/schemas"
)

// applied returns the features of new rows, and the warnings.
func applied(t *testing.T, p schemas.Preparation, sources ...Source) (x [][]float64, warnings string, err error) {
	t.Helper()
	told, err := Apply(t.Context(), p, sources, nil, func(batch schemas.Dataset) error {
		for i, id := range batch.ID {
			same(t, "id", id, int64(len(x)))
			x = append(x, batch.X.Row(i))
		}
		return nil
	})
	return x, strings.Join(told, "\n"), err
}

// stored returns a dataset as it comes back from its table.
func stored(t *testing.T, d schemas.Dataset) schemas.Dataset {
	t.Helper()
	d, err := schemas.DatasetFrom(d.Table())
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func trainingRows() Inputs {
	return Of(table(numbers("a", 1, 3, 3, 1), words("kind", "u v v u"), numbers("y", 10, 20, 20, 10)))
}

func TestNewRowsArePreparedAsTestRowsAre(t *testing.T) {
	a, kind := numbers("A", 6, nan, 2), words("Kind", "w u -")
	for _, scale := range []Scale{ScaleAuto, ScaleNone, ScaleStandard, ScaleUnit, ScaleCenteredUnit} {
		in, o := trainingRows(), Options{Target: []string{"y"}, Scale: scale}
		x, warnings, err := applied(t, stored(t, must(t, in, o)).Prepared(), inBatches(2, kind, a))
		same(t, "error", err, nil)
		says(t, warnings, `such as "w"`, "2 missing values")
		if scale == ScaleAuto {
			same(t, "x", x, [][]float64{{4, 0, 0}, {0, 1, 0}, {0, 0, 0}})
		}
		in.Test.Sources = []Source{table(a, kind, numbers("y", 1, 2, 3))}
		same(t, "test rows", must(t, in, o).X.View(4, 0, 3, 3), x)
		in.Test.Sources = []Source{table(a, kind)}
		same(t, "unlabelled rows", must(t, in, o).Unlabelled, x)
	}
}

func TestNewRowsMaySpellACategoryOtherwise(t *testing.T) {
	p := must(t, Of(table(words("kind", "Cat Dog dog"))), Options{Categorical: []string{"kind"}}).Prepared()
	x, warnings, _ := applied(t, p, table(words("kind", "CAT cat. DOG dog")))
	same(t, "x", x, [][]float64{{1, 0, 0}, {1, 0, 0}, {0, 0, 0}, {0, 0, 1}})
	says(t, warnings, `such as "DOG"`)
}

func TestArraysAndColumnsStandForEachOther(t *testing.T) {
	array := FromMatrix("m", schemas.MatrixOf([][]float64{{1, 10}, {3, 30}}))
	columns := table(schemas.Ints("id", []int64{7, 8}), numbers("a", 1, 3), numbers("b", 10, 30))
	for _, pair := range [][2]Source{{array, columns}, {columns, array}} {
		x, _, err := applied(t, must(t, Of(pair[0]), Options{Scale: ScaleStandard}).Prepared(), pair[1])
		same(t, "error", err, nil)
		same(t, "x", x, [][]float64{{-1, -1}, {1, 1}})
	}
}

func TestNewImagesOnAnotherScaleAreRefused(t *testing.T) {
	image := func(bytes bool, white float64) Source {
		b := inBatches(2, lists("image", []float64{0, white}, []float64{white / 5, 0}))
		b.bytes = bytes
		return b
	}
	for _, pair := range [][2]Source{{image(true, 255), image(false, 1)}, {image(false, 1), image(true, 255)}} {
		_, _, err := applied(t, must(t, Of(pair[0]), Options{}).Prepared(), pair[1])
		says(t, fmt.Sprint(err), "their scales differ")
	}
	x, _, _ := applied(t, must(t, Of(image(true, 255)), Options{}).Prepared(), image(false, 255))
	same(t, "whole numbers", x, [][]float64{{0, 1}, {0.2, 0}})
}

func TestNewRowsThatDoNotFit(t *testing.T) {
	columns, array := must(t, trainingRows(), Options{Target: []string{"y"}}).Prepared(), schemas.NewDataset(schemas.MatrixOf([][]float64{{1, 2}}), schemas.Matrix{}).Prepared()
	other := must(t, Of(table(numbers("a", 5, 9), words("kind", "u v"))), Options{})
	for want, c := range map[string]struct {
		p      schemas.Preparation
		source Source
	}{
		`it has no column "kind"`:          {columns, table(numbers("a", 1), numbers("b", 1))},
		`row 2: column "a" is infinite`:    {columns, table(numbers("a", 1, inf), words("kind", "u u"))},
		`row 1: column "a" is "big"`:       {columns, table(words("a", "big"), words("kind", "u"))},
		`3 numbers on a row, and the trai`: {array, FromMatrix("m", schemas.MatrixOf([][]float64{{1, 2, 3}}))},
		`prepared otherwise`:               {columns, FromTable("t", other.Table())},
		`it has no columns`:                {schemas.Preparation{}, table(numbers("a", 1))},
	} {
		_, _, err := applied(t, c.p, c.source)
		says(t, fmt.Sprint(err), want)
	}
}

func TestPreparationSurvivesASecondIngest(t *testing.T) {
	first := must(t, trainingRows(), Options{Target: []string{"y"}, Center: new(false)})
	second := stored(t, must(t, Of(FromTable("t", first.Table())), Options{Scale: ScaleUnit, Center: new(true)}))
	r := math.Sqrt(0.5)
	for name, source := range map[string]Source{"raw": trainingRows().Train.Sources[0], "first": FromTable("t", first.Table()), "second": FromTable("t", second.Table())} {
		x, _, _ := applied(t, second.Prepared(), source)
		same(t, name, x, [][]float64{{-r, r, 0}, {r, 0, r}, {r, 0, r}, {-r, r, 0}})
	}
	decoded, _ := second.Prepared().Decode(second.Y)
	same(t, "targets", decoded.Floats, []float64{10, 20, 20, 10})
}

func TestClassesAreDecodedInTheirOwnType(t *testing.T) {
	for _, c := range []struct {
		label, want schemas.Column
		positive    []string
	}{
		{label: words("c", "dog cat Emu")}, {label: words("c", "True False True")}, {label: schemas.Ints("c", []int64{10, 9, 10})},
		{label: schemas.Bools("c", []bool{true, false, true})}, {label: numbers("c", 0.5, 2, 1)},
		{label: words("c", "a b a"), positive: []string{"a"}},
		{label: schemas.Ints("c", []int64{1, 2, 3}), positive: []string{"2"}, want: schemas.Texts("", []string{"not 2", "2", "not 2"})},
	} {
		d := stored(t, must(t, Of(table(numbers("a", 4, 1, 7), c.label)), Options{Label: "c", Positive: c.positive}))
		if c.want.Len() == 0 {
			c.want = c.label
		}
		c.want.Name = "prediction"
		got, _ := d.Prepared().Decode(d.Y)
		same(t, "classes", got, c.want)
	}
}

func TestEditedPreparationIsRefused(t *testing.T) {
	table := must(t, trainingRows(), Options{Target: []string{"y"}}).Table()
	text := string(table.Metadata["preparation"])
	for _, edit := range [][2]string{{`"scale":[1,`, `"scale":[0,`}, {`"mean":[2,`, `"mean":[`}, {`"width":2`, `"width":5`}, {`"one-hot"`, `"hot"`}, {`]}`, ``}} {
		table.Metadata["preparation"] = json.RawMessage(strings.Replace(text, edit[0], edit[1], 1))
		_, err := schemas.DatasetFrom(table)
		says(t, fmt.Sprint(err), "the stored preparation is damaged")
	}
}

func TestBitsStayBits(t *testing.T) {
	pattern := []float64{0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}
	same(t, "text", must(t, Of(table(words("fp", "0110000000000001"))), Options{}).X.Data, pattern)
	bytes := inBatches(1, lists("v", pattern))
	bytes.bytes = true
	same(t, "bytes", must(t, Of(bytes), Options{}).X.Data, pattern)

	columns := []schemas.Column{numbers("a", 0, 1, 1), numbers("b", 1, 0, 0), numbers("c", 1, 1, 1)}
	d := must(t, Of(table(columns...)), Options{}).Unscaled()
	x, _, _ := applied(t, d.Prepared(), table(columns...))
	if want := []float64{0, 1, 1, 1, 0, 1, 1, 0, 1}; !slices.Equal(d.X.Data, want) || !slices.Equal(slices.Concat(x...), want) {
		t.Errorf("got %v and %v", d.X.Data, x)
	}
}

func TestUnlabelledTestRows(t *testing.T) {
	in, o := trainingRows(), Options{Target: []string{"y"}, Keep: []string{"kind"}}
	in.Test.Sources = []Source{table(numbers("a", 6, 2), numbers("y", nan, nan))}
	d := must(t, in, o)
	same(t, "rows of the table", d.Table().Len(), 6)
	for name, got := range map[string]schemas.Dataset{"made": d, "stored": stored(t, d), "passed": stored(t, must(t, Of(FromTable("t", d.Table())), Options{Head: 4}))} {
		same(t, name, got.Unlabelled, [][]float64{{4}, {0}})
		same(t, name, got.Y, [][]float64{{-5}, {5}, {5}, {-5}})
		same(t, name, got.Carried, []schemas.Column{words("kind", "u v v u")})
		same(t, name, len(got.TrainWeight)+len(got.TestWeight), 0)
	}

	in.Test.Sources = []Source{table(numbers("a", 6, 2), numbers("y", 5, nan))}
	_, err := Dataset(t.Context(), in, o)
	says(t, fmt.Sprint(err), "row 2", "only partly there", "`Missing` drop")
	o.Missing = MissingDrop
	same(t, "advice", must(t, in, o).TestWeight, []float64{0, 0, 0, 0, 1})

	arrays := Of(FromMatrix("x", schemas.MatrixOf([][]float64{{1}, {2}})))
	arrays.Train.Targets = FromMatrix("y", schemas.MatrixOf([][]float64{{3}, {4}}))
	arrays.Test.Sources = []Source{FromMatrix("more", schemas.MatrixOf([][]float64{{9}}))}
	same(t, "arrays", must(t, arrays, Options{}).Unlabelled, [][]float64{{9}})
}
