package parquet_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/krr-toolkit/krr/schemas"
)

// TestFormat1 opens tables that the first release wrote, which must never be
// made again. Their values are those that pyarrow read.
func TestFormat1(t *testing.T) {
	const folder = "../../../testdata/format1/"
	type contents struct {
		Columns, Points map[string][]any
		History         schemas.History
	}
	var files map[string]contents
	must(t, json.Unmarshal(fixture(t, folder+"values.json"), &files))
	tables := map[string]schemas.Table{}
	for name, want := range files {
		table := decode(t, fixture(t, folder+name+".parquet"))
		tables[name] = table
		got := contents{Columns: valuesOf(t, table), History: table.History}
		if table.Points != nil {
			got.Points = valuesOf(t, *table.Points)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s differs (-want +got):\n%s", name, diff)
		}
		if kind, _, _ := strings.Cut(name, "-"); table.Kind() != schemas.Kind(kind) {
			t.Errorf("%s opens as a %s table", name, table.Kind())
		}
	}

	dataset, err := schemas.DatasetFrom(tables["dataset"])
	must(t, err)
	gram, err := schemas.GramFrom(tables["gram"])
	must(t, err)
	spectrum, err := schemas.SpectrumFrom(tables["spectrum"])
	must(t, err)
	exact, err := schemas.SpectrumFrom(tables["spectrum-exact"])
	must(t, err)
	_, err = schemas.MeasureFrom(tables["measure"])
	must(t, err)
	if !cmp.Equal(dataset.Points, gram.Points) || !cmp.Equal(&dataset.Points, spectrum.Points) {
		t.Error("the dataset, gram table and spectrum no longer hold the same points")
	}
	if !spectrum.Shifted || spectrum.Exact || !exact.Exact {
		t.Error("the spectra have changed their meaning")
	}
}
