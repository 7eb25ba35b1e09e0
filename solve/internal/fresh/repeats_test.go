package fresh_test

import (
	"testing"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
)

// Of 150 training rows 120 are distinct, so K has rank 120, but real fits have no peak at that size.
func TestRepeatedRowsMakeNoPeak(t *testing.T) {
	t.Run("exact", func(t *testing.T) { testRepeats(t, 0) })
	t.Run("near", func(t *testing.T) { testRepeats(t, 1e-5) })
}

// testRepeats moves every row a squared distance apart in a direction of its own.
func testRepeats(t *testing.T, apart float64) {
	distinct, rows := waves(120), make([]int, 150)
	for i := range rows {
		rows[i] = i % 120
	}
	g := schemas.Gram{Points: schemas.Points{ID: schemas.Sequence(150), Y: distinct.Y.Take(rows, nil)}, K: distinct.K.Take(rows, rows)}
	for i := range rows {
		g.K.Row(i)[i] += apart
	}
	m := model(t, g)
	options := solve.SimulateOptions{Samples: []int{40, 100, 120, 130}, Ridges: []float64{0, 1e-3, 1}, Draw: solve.DrawHoldout, Trials: 100}
	for _, fit := range must(solve.Simulate(t.Context(), g, options)).Rows {
		c := fresh.Case{Samples: float64(fit.Samples), Ridge: fit.Ridge}
		near(t, c, errorAt(t, m, c), fit.Error, 0.15)
	}
	whole, loo := fresh.Case{Samples: 150, Ridge: 0.01}, 0.0
	for i := range rows {
		var others []int
		for j := 1; j < 150; j++ {
			others = append(others, (i+j)%150)
		}
		loo += refit(g, others, i, whole) / 150
	}
	near(t, whole, errorAt(t, m, whole), loo, 1e-8)
}

// When every row has a twin, the error comes from the pairs that training misses altogether.
func TestEveryRowTwice(t *testing.T) {
	distinct, rows := waves(80), make([]int, 160)
	for i := range rows {
		rows[i] = i % 80
	}
	g := schemas.Gram{Points: schemas.Points{ID: schemas.Sequence(160), Y: distinct.Y.Take(rows, nil)}, K: distinct.K.Take(rows, rows)}
	m := model(t, g)
	options := solve.SimulateOptions{Samples: []int{40, 80, 120, 140}, Ridges: []float64{0, 1e-3}, Draw: solve.DrawHoldout, Trials: 400}
	for _, fit := range must(solve.Simulate(t.Context(), g, options)).Rows {
		c := fresh.Case{Samples: float64(fit.Samples), Ridge: fit.Ridge}
		near(t, c, errorAt(t, m, c), fit.Error, 0.15)
	}
}
