package solve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
)

// selectedRows runs Select on points whose ids are their rows.
func selectedRows(t *testing.T, gram schemas.Gram, o SelectOptions) (rows []int) {
	for _, row := range succeeded(Select(t.Context(), gram, o)).Rows {
		rows = append(rows, int(row.ID))
	}
	return rows
}

func errorOfRows(t *testing.T, gram schemas.Gram, rows []int, ridge float64) float64 {
	return succeeded(fits.Kernel{K: gram.K}.FitRows(t.Context(), fits.NewTask(gram.Points), rows, ridge)).Error
}

func TestSelectBeatsRandomRowsAtEverySize(t *testing.T) {
	for _, kernel := range []string{"laplace", "rbf", "linear"} {
		for _, ridge := range []float64{0, 0.1} {
			for variant := range 3 {
				t.Run(fmt.Sprint(kernel, ridge, variant), func(t *testing.T) {
					gram, rng := wavyPool(t, kernel, 24, 1+variant), rand.New(rand.NewPCG(1, 1))
					switch variant {
					case 0: // Pure noise on repeated rows stalls the exchanges.
						densetest.Fill(gram.Y, func(int, int) float64 { return rng.NormFloat64() })
					case 1:
						gram = withTestOnlyRows(gram)
					}
					checkEverySize(t, rng, gram, ridge)
				})
			}
		}
	}
}

func checkEverySize(t *testing.T, rng *rand.Rand, gram schemas.Gram, ridge float64) {
	trainable := gram.TrainMeasure().Support()
	for samples := 1; samples <= len(trainable); samples++ {
		rows := selectedRows(t, gram, SelectOptions{Samples: samples, Ridge: &ridge})
		stray := slices.ContainsFunc(rows, func(row int) bool { return !slices.Contains(trainable, row) })
		if stray || !slices.IsSorted(rows) || len(slices.Compact(slices.Clone(rows))) != samples {
			t.Fatalf("%d samples: got %v", samples, rows)
		}
		var scores []fits.Score
		for range 20 {
			rng.Shuffle(len(trainable), func(i, j int) { trainable[i], trainable[j] = trainable[j], trainable[i] })
			scores = append(scores, fits.Score{Error: errorOfRows(t, gram, trainable[:samples], ridge)})
		}
		random := fits.Summarise(samples, ridge, scores)
		if got := errorOfRows(t, gram, rows, ridge); !(got <= random.Error+2*random.SE+1e-9) {
			t.Errorf("%d samples: the error is %g, and %g on random rows", samples, got, random.Error)
		}
	}
}

// Two clusters lie far apart, and only the second is tested.
func TestSelectAimsAtTheTestMeasure(t *testing.T) {
	const points = 40
	place := func(i int) float64 { return float64(i)/10 + float64(i/20*50) }
	gram := schemas.Gram{
		Points: schemas.Points{ID: schemas.Sequence(points), TestWeight: append(make([]float64, 20), slices.Repeat([]float64{1}, 20)...),
			Y: densetest.Fill(dense.New(points, 1), func(i, _ int) float64 { return math.Sin(3 * place(i)) })},
		K: densetest.Fill(dense.New(points, points), func(i, j int) float64 { return math.Exp(-math.Abs(place(i) - place(j))) }),
	}
	for _, ignore := range []bool{false, true} {
		if rows := selectedRows(t, gram, SelectOptions{Samples: 6, IgnoreLabels: ignore}); rows[0] < 20 {
			t.Errorf("ignoring labels %v: got %v", ignore, rows)
		}
	}
}

func TestIgnoredLabelsPlayNoPart(t *testing.T) {
	gram := wavyPool(t, "rbf", 50, 2)
	ignored := selectedRows(t, gram, SelectOptions{Samples: 7, IgnoreLabels: true})
	gram.Y = dense.Matrix{}
	if absent := selectedRows(t, gram, SelectOptions{Samples: 7}); !slices.Equal(ignored, absent) {
		t.Errorf("got %v with labels ignored, and %v with none", ignored, absent)
	}
}
