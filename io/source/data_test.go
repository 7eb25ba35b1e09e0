package source

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/schemas"
)

// published reads a public dataset, and perhaps its labels, from the folder that KRR_DATA names.
func published(t *testing.T, o ingest.Options, names ...string) schemas.Dataset {
	t.Helper()
	folder := os.Getenv("KRR_DATA")
	if folder == "" {
		t.Skip("KRR_DATA does not name the folder of public datasets")
	}
	open := func(name string) ingest.Source {
		s := Open(filepath.Join(folder, name), Options{})
		t.Cleanup(s.Close)
		return s
	}
	in := ingest.Of(open(names[0]))
	if len(names) > 1 {
		in.Train.Labels = open(names[1])
	}
	d, err := ingest.Dataset(t.Context(), in, o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// The shapes and the sums of the features are those that pandas, scikit-learn and numpy read.
func TestPublishedDatasets(t *testing.T) {
	target := func(name string) ingest.Options { return ingest.Options{Target: strings.Split(name, ",")} }
	for _, c := range []struct {
		files                   string
		o                       ingest.Options
		rows, features, outputs int
		sum                     float64
	}{
		{"tabular/digits.csv", ingest.Options{Label: "digit"}, 1797, 64, 10, 561718},
		{"tabular/penguins.csv", ingest.Options{Label: "species"}, 333, 10, 3, 2157581.5},
		{"tabular/penguins.csv", target("body_mass_g"), 333, 12, 1, 756964.5},
		{"tabular/housing.csv", target("median_house_value"), 20433, 13, 1, 103152363.175},
		{"tabular/winequality-red.csv", target("quality"), 1599, 11, 1, 143072.78194},
		{"tabular/winequality-white.csv", target("quality"), 4898, 11, 1, 993116.31409},
		{"tabular/abalone.data", target("Rings"), 4177, 10, 1, 15366.865},
		{"tabular/Concrete_Data.xlsx", target("Concrete compressive strength(MPa, megapascals)"), 1030, 8, 1, 2460852.655},
		{"tabular/heart_scale", ingest.Options{Label: "label"}, 270, 13, 1, -666.4008603},
		{"cifar10/train_first4000.bin", ingest.Options{Label: "label"}, 4000, 3072, 10, 1481085868},
		{"mnist/train-images-idx3-ubyte.gz mnist/train-labels-idx1-ubyte.gz", ingest.Options{}, 60000, 784, 10, 1567298545},
		{"mnist/t10k-images-idx3-ubyte.gz mnist/t10k-labels-idx1-ubyte.gz", ingest.Options{}, 10000, 784, 10, 264923200},
	} {
		c.o.Scale, c.o.Missing = ingest.ScaleNone, ingest.MissingDrop
		d := published(t, c.o, strings.Fields(c.files)...)
		same(t, c.files, []int{d.Len(), d.X.Cols, d.Y.Cols}, []int{c.rows, c.features, c.outputs})
		if sum := floats.Sum(d.X.Data); !(math.Abs(sum/c.sum-1) < 1e-11) {
			t.Errorf("%s: the features sum to %v, not %v", c.files, sum, c.sum)
		}
	}
}

func TestBothRedWineFilesGiveOneDataset(t *testing.T) {
	o := ingest.Options{Target: []string{"quality"}}
	want := published(t, o, "tabular/winequality-red.csv").Table().Columns
	for _, o.Drop = range [][]string{nil, {"Id"}} {
		same(t, "columns", published(t, o, "tabular/winequality-red-decimal-comma.csv").Table().Columns, want)
	}
}

func TestRepeatedWinesAreCounted(t *testing.T) {
	summary := published(t, ingest.Options{Target: []string{"quality"}}, "tabular/winequality-white.csv").History[0].Summary
	if !strings.Contains(summary, "as copies (937 repeated rows)") {
		t.Error(summary)
	}
}
