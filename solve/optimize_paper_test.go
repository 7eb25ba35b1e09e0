package solve

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
)

// eightsAndNines returns the first MNIST eights and nines, prepared as by Canatar et al.
func eightsAndNines(t *testing.T, count int) schemas.Dataset {
	folder := os.Getenv("KRR_DATA")
	if folder == "" {
		t.Skip("KRR_DATA does not name the folder of public datasets")
	}
	open := func(name string) ingest.Source {
		return source.Open(filepath.Join(folder, "mnist", name), source.Options{})
	}
	inputs := ingest.Of(open("train-images-idx3-ubyte.gz"))
	inputs.Train.Labels = open("train-labels-idx1-ubyte.gz")
	dataset := succeeded(ingest.Dataset(t.Context(), inputs, ingest.Options{Classes: []string{"8", "9"}, Head: count, Scale: "centered-unit"}))
	return schemas.NewDataset(dataset.X, dataset.Y)
}

func tangentGram(t *testing.T, dataset schemas.Dataset) schemas.Gram {
	return succeeded(kernels.Gram(t.Context(), dataset, kernels.Options{Kernel: "ntk"}))
}

// The figures are those printed in the notebook of Canatar et al. (2021), every ten
// steps. Its last at 25 samples is left out: a numpy port of the notebook does not reproduce it either.
func TestOptimizeReproducesTheNotebook(t *testing.T) {
	gram := tangentGram(t, eightsAndNines(t, 1000))
	for _, c := range []struct {
		options   OptimizeOptions
		eg, ratio []float64
	}{
		{OptimizeOptions{Samples: 10, Test: true}, []float64{0.59389, 0.52161, 0.47232, 0.43785}, []float64{1000, 853.479, 665.931, 523.374}},
		{OptimizeOptions{Samples: 10, Test: true, Maximize: true}, []float64{0.59389, 0.68339, 0.77948, 0.88073}, []float64{1000, 808.031, 527.111, 328.763}},
		{OptimizeOptions{Samples: 10}, []float64{0.59389, 0.50735, 0.48307, 0.46532}, []float64{1000, 595.812, 357.658, 169.354}},
		{OptimizeOptions{Samples: 25}, []float64{0.33806, 0.28776, 0.26791}, []float64{1000, 580.899, 311.903}},
		{OptimizeOptions{Samples: 50}, []float64{0.22328, 0.18042, 0.16355, 0.14998}, []float64{1000, 514.103, 282.529, 136.544}},
	} {
		c.options.Ridge, c.options.Trials, c.options.Steps = new(1e-12), new(0), new(10*len(c.eg)-10)
		result := succeeded(Optimize(t.Context(), gram, c.options))
		for i := range c.eg {
			row := result.Trace.Rows[10*i]
			t.Logf("%+v", row)
			if !(math.Abs(row.Eg-c.eg[i]) <= 2e-5 && math.Abs(row.ParticipationRatio-c.ratio[i]) <= 0.005) {
				t.Errorf("%s: got %+v, want %g and %g", result.History[1], row, c.eg[i], c.ratio[i])
			}
		}
	}
}

func TestRealFitsStopTheSearchOnThePapersPool(t *testing.T) {
	gram, o := tangentGram(t, eightsAndNines(t, 1000)), OptimizeOptions{Samples: 30, Ridge: new(1e-12)}
	result := succeeded(Optimize(t.Context(), gram, o))
	drawn, step := drawnError(t, underResult(gram, o, result), o, 4000), result.History[1]
	t.Logf("%s; other draws score %.4f ± %.4f", step.Summary, drawn.Error, drawn.SE)
	if !(drawn.Error <= 0.245) || step.Warnings != nil {
		t.Errorf("independent draws score %g after %+v", drawn.Error, step)
	}
	for steps, warnings := range map[int]int{10: 0, 60: 1} {
		o.Steps, o.Trials = &steps, new(200)
		if step := succeeded(Optimize(t.Context(), gram, o)).History[1]; len(step.Warnings) != warnings {
			t.Errorf("want %d warnings from %+v", warnings, step)
		}
	}
}

func TestSelectOnThePapersPool(t *testing.T) {
	pool := tangentGram(t, eightsAndNines(t, 2500))
	unseen := pool
	pool.TrainWeight = append(slices.Repeat([]float64{1}, 1000), make([]float64, 1500)...)
	unseen.TestWeight = append(make([]float64, 1000), slices.Repeat([]float64{1}, 1500)...)
	for _, c := range []struct {
		ignoreLabels bool
		pool, unseen float64
	}{{false, 0.160, 0.185}, {true, 0.250, 0.31}} {
		rows := selectedRows(t, pool, SelectOptions{Samples: 30, Ridge: new(1e-12), IgnoreLabels: c.ignoreLabels})
		onPool, onUnseen := errorOfRows(t, pool, rows, 1e-12), errorOfRows(t, unseen, rows, 1e-12)
		t.Logf("ignoring labels %v: %.4f on the pool, %.4f on unseen rows", c.ignoreLabels, onPool, onUnseen)
		if !(onPool <= c.pool && onUnseen <= c.unseen) {
			t.Errorf("want at most %+v", c)
		}
	}
}

// Canatar et al., SI.2.1: the images that noise makes a fit misclassify join the pool, only to be tested.
func TestAdversarialCopiesWeighLessInTheBeneficialMeasure(t *testing.T) {
	const originals, samples, ridge = 400, 30, 1e-12
	clean, rng := eightsAndNines(t, originals), rand.New(rand.NewPCG(1, 1))
	noisy := clean.X.Clone()
	for i := range originals {
		image := noisy.Row(i)
		for j := range image {
			image[j] += 0.15 * rng.NormFloat64()
		}
		floats.Scale(1/floats.Norm(image, 2), image)
	}
	both := tangentGram(t, schemas.NewDataset(dense.Wrap(2*originals, noisy.Cols, slices.Concat(clean.X.Clone().Data, noisy.Data)),
		dense.Wrap(2*originals, 1, slices.Concat(clean.Y.Data, clean.Y.Data))))
	both.TrainWeight = append(slices.Repeat([]float64{1}, originals), make([]float64, originals)...)
	both.TestWeight = slices.Clone(both.TrainWeight)
	sample := fits.NewTask(both.Points).Draw(samples, 0, 0)
	predicted, _ := succeeded(fits.Kernel{K: both.K}.Fit(t.Context(), sample, []int{samples}, []float64{ridge})).Predict(both.K)
	f := predicted.Row(0)
	var copies []int
	for i, y := range clean.Y.Data {
		if f[i]*y > 0 && f[originals+i]*y < 0 {
			copies, both.TestWeight[originals+i] = append(copies, originals+i), 1
		}
	}
	if len(copies) < 5 {
		t.Fatalf("the noise fooled the fit on only %d images", len(copies))
	}
	o := OptimizeOptions{Samples: samples, Ridge: new(ridge), Test: true}
	beneficial := succeeded(Optimize(t.Context(), both, o)).Weight
	o.Maximize = true
	detrimental, even := succeeded(Optimize(t.Context(), both, o)).Weight, 1/float64(originals+len(copies))
	for _, row := range copies {
		if !(beneficial[row] < even && even < detrimental[row]) {
			t.Errorf("copy %d has weights %g and %g, from %g", row, beneficial[row], detrimental[row], even)
		}
	}
}
