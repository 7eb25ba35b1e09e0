package ingest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/internal/job"
)

func TestHeadStopsReading(t *testing.T) {
	a := series("a", 100_000, ofRow(math.Sin))
	a.Floats[1], a.Floats[9] = nan, inf
	source := inBatches(1000, a)
	same(t, "ids", must(t, Of(source), Options{Head: 3, Missing: MissingDrop}).ID, []int64{0, 2, 3})
	if source.read > screenRows {
		t.Errorf("read %d rows", source.read)
	}
}

func TestSubsampleDependsOnlyOnTheSeed(t *testing.T) {
	a := series("a", 20_000, ofRow(math.Sin))
	o := Options{Subsample: 50, Seed: 3, Scale: ScaleNone}
	whole, parts := must(t, Of(table(a)), o), must(t, Of(inBatches(37, a)), o)
	same(t, "ids", parts.ID, whole.ID)
	if len(parts.ID) != 50 || !slices.IsSorted(parts.ID) {
		t.Errorf("ids %v", parts.ID)
	}
	same(t, "rows", parts.X.Data, series("", 50, func(i int) float64 { return a.Floats[parts.ID[i]] }).Floats)
	if o.Seed = 4; slices.Equal(must(t, Of(table(a)), o).ID, whole.ID) {
		t.Error("another seed drew the same rows")
	}
}

func TestSubsampleHoldsLittle(t *testing.T) {
	ctx := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: 100_000})
	if _, err := Dataset(ctx, Of(inBatches(1000, series("a", 300_000, ofRow(math.Sin)))), Options{Subsample: 100}); err != nil {
		t.Error(err)
	}
}

// Each of 10 values is drawn with chance 3/10, even the one that is repeated 31 times when repeats are dropped.
func TestSubsampleIsUniform(t *testing.T) {
	const draws = 1500
	for _, unique := range []bool{false, true} {
		n := map[bool]int{false: 10, true: 40}[unique]
		a := series("a", n, func(i int) float64 { return float64(min(i, 9)) / 2 })
		var hits [10]float64
		for seed := range uint64(draws) {
			for _, v := range must(t, Of(inBatches(4, a)), Options{Subsample: 3, Unique: unique, Seed: seed, Scale: ScaleNone}).X.Data {
				hits[int(2*v)]++
			}
		}
		for value, got := range hits {
			if sd := math.Sqrt(draws * 0.3 * 0.7); !(math.Abs(got-0.3*draws) < 4*sd) {
				t.Errorf("unique %v: value %d was drawn %v times", unique, value, got)
			}
		}
	}
}

func TestRepeats(t *testing.T) {
	in := Of(table(numbers("Id", 1, 2, 3, 4, 5), numbers("a", 0, 1, math.Copysign(0, -1), 0, 1), numbers("b", 1, 0, 1, 1, 0), words("c", "u u u v u")))
	d := must(t, in, Options{Label: "c", Unique: true})
	same(t, "ids", d.ID, []int64{0, 1, 3})
	says(t, last(d).Summary, "2 repeats dropped")
}

func TestFingerprintsOfSimilarRowsDiffer(t *testing.T) {
	const bits = 17
	var in batched
	for j := range bits {
		in.Columns = append(in.Columns, series(string(rune('a'+j)), 1<<bits, func(i int) float64 { return float64(i >> j & 1) }))
	}
	in.size = 1 << 14
	same(t, "rows", must(t, Of(&in), Options{Unique: true, Scale: ScaleNone}).Len(), 1<<bits)
}

func TestWideTables(t *testing.T) {
	const n, width = 1100, 43
	var in batched
	for j := range width {
		in.Columns = append(in.Columns, series(fmt.Sprint("c", j), n, func(i int) float64 { return float64(i%1000) + float64(j)/64 }))
	}
	in.size = 700
	d := must(t, Of(&in), Options{Scale: ScaleNone})
	for k, v := range d.X.Data {
		if i, j := k/width, k%width; v != in.Columns[j].Floats[i] {
			t.Fatalf("entry (%d, %d) is %v", i, j, v)
		}
	}
	says(t, last(d).Summary, "100 repeated rows")
}
