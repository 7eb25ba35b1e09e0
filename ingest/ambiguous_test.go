package ingest

import (
	"fmt"
	"math"
	"testing"

	"github.com/krr-toolkit/krr/schemas"
)

func TestCountersAreToldFromAxesByName(t *testing.T) {
	a := series("a", 60, ofRow(math.Sin))
	for name, features := range map[string]int{"x": 2, "t": 2, "Time (s)": 2, "age": 2, "num_steps": 2, "X": 1, "subject": 1, "SampleNumber": 1, "stage": 1} {
		counter := series(name, 60, func(i int) float64 { return float64(i + 1) })
		for _, source := range []Source{table(counter, a), table(a, counter)} {
			d := must(t, Of(source), Options{})
			same(t, name, []int{d.X.Cols, len(last(d).Warnings)}, []int{features, 2 - features})
		}
	}
}

// archive is a source of raw arrays, as an npz file is.
func archive(columns ...schemas.Column) Source {
	b := inBatches(10, columns...)
	b.arrays = true
	return b
}

func TestNaNInArraysIsRefusedUnlessAsked(t *testing.T) {
	whole, broken := lists("x", []float64{1, 2}, []float64{3, 4}, []float64{5, 6}), lists("v", []float64{1, 2}, []float64{3, nan}, []float64{5, 6})
	for name, source := range map[string]func() Source{
		"list":    func() Source { return table(broken) },
		"array":   func() Source { return archive(numbers("v", 1, nan, 5)) },
		"dataset": func() Source { return table(whole, numbers("y", 1, nan, 5)) },
	} {
		_, err := Dataset(t.Context(), Of(source()), Options{})
		says(t, fmt.Sprint(err), "row 2", "holds NaN", "`Missing` drop")
		same(t, name, must(t, Of(source()), Options{Missing: MissingDrop}).ID, []int64{0, 2})
	}
	broken.Null = []bool{false, true, false}
	same(t, "a null list", must(t, Of(table(broken)), Options{}).X, [][]float64{{1, 2}, {3, 4}, {5, 6}})
}

func TestArraysAreNotJoinedUnasked(t *testing.T) {
	columns := []schemas.Column{lists("x_train", []float64{1, 2}), numbers("y_train", 3), lists("x_test", []float64{4, 5})}
	o := Options{Target: []string{"y_train"}}
	_, err := Dataset(t.Context(), Of(archive(columns...)), o)
	says(t, fmt.Sprint(err), `"x_train" and "x_test"`, "`Features`")
	same(t, "one left", must(t, Of(archive(columns[:2]...)), o).X, [][]float64{{1, 2}})
	o.Features = []string{"x_*"}
	same(t, "asked", must(t, Of(archive(columns...)), o).X, [][]float64{{1, 2, 4, 5}})
}

func TestBooleanClassesMatchInAnyCase(t *testing.T) {
	in := Of(table(numbers("a", 1, 5), schemas.Bools("c", []bool{true, false})))
	same(t, "y", must(t, in, Options{Label: "c", Positive: []string{"False"}}).Y, [][]float64{{-1}, {1}})
}

func TestSpellingsThatMayBeOneCategory(t *testing.T) {
	in := Of(table(numbers("a", 1, 5, 2), words("c", "3.1 3.10 2")))
	_, err := Dataset(t.Context(), in, Options{Label: "c"})
	says(t, fmt.Sprint(err), `has both "3.1" and "3.10"`)
	same(t, "classes", must(t, in, Options{Label: "c", Categorical: []string{"c"}}).Y.Cols, 3)

	in = Of(table(words("c", "Male Female Male")))
	in.Test.Sources = []Source{table(words("c", "male"))}
	_, err = Dataset(t.Context(), in, Options{})
	says(t, fmt.Sprint(err), `has both "Male" and "male"`)
}

func TestClassesThatTrainingLacks(t *testing.T) {
	in := Of(table(numbers("a", 1, 5), words("c", "cat dog")))
	in.Test.Sources = []Source{table(numbers("a", 2, 3), words("c", "dog 0"))}
	says(t, fmt.Sprint(last(must(t, in, Options{Label: "c"})).Warnings), `training lacks: "0"`)
}

func TestRepeatsOfLongLists(t *testing.T) {
	rows := [][]float64{make([]float64, 40), make([]float64, 40), make([]float64, 40)}
	rows[1][39] = 1
	says(t, last(must(t, Of(table(lists("v", rows...))), Options{})).Summary, "; 1 repeated row ")
}

func TestAWeightIsAFeatureOnlyByName(t *testing.T) {
	in := Of(table(numbers("a", 1, 5), numbers("w", 2, 3)))
	same(t, "name", must(t, in, Options{TrainWeight: "w", Features: []string{"W", "a"}, Scale: ScaleNone}).X, [][]float64{{2, 1}, {3, 5}})
	same(t, "pattern", must(t, in, Options{TrainWeight: "w", Features: []string{"*"}, Scale: ScaleNone}).X, [][]float64{{1}, {5}})
}
