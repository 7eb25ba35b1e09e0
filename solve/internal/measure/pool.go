// Package measure chooses what to train and test on: it optimises a measure
// over a pool of points (Canatar et al. 2021, Algorithm 1), or selects a subset.
package measure

import (
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// pool is the points that matter: those that may be trained on, then those that are only tested.
type pool struct {
	rows     []int        // each point's row in the gram table
	k        dense.Matrix // a row for each trainable point, a column for every point; read only
	y        dense.Matrix // has no columns for unlabelled points
	test     []float64
	diagonal []float64 // Kᵢᵢ
}

func newPool(g schemas.Gram) pool {
	train, test := g.TrainMeasure(), g.TestMeasure()
	trainable := train.Support()
	p := pool{rows: slices.Clone(trainable)}
	for _, row := range test.Support() {
		if train[row] == 0 {
			p.rows = append(p.rows, row)
		}
	}
	p.test, p.y = gather(test, p.rows), dense.New(len(p.rows), 0)
	for _, row := range p.rows {
		p.diagonal = append(p.diagonal, g.K.At(row, row))
	}
	if !g.Y.Empty() {
		p.y = g.Y.Take(p.rows, nil)
	}
	if inPlace := slices.IsSorted(p.rows) && p.rows[len(p.rows)-1] == len(p.rows)-1; inPlace {
		p.k = g.K.View(0, 0, len(trainable), len(p.rows))
	} else {
		p.k = g.K.Take(trainable, p.rows)
	}
	return p
}

// Bytes returns the peak memory of Training or Select on these points, K included.
// Each holds two matrices of trainable by all points, and copies a third out of K
// unless the trainable points come first.
func Bytes(p schemas.Points) float64 {
	return job.Doubles(p.Len(), p.Len()+4*p.Y.Cols) + 3*job.Doubles(len(p.TrainMeasure().Support()), p.Len())
}

func gather(values []float64, rows []int) []float64 {
	out := make([]float64, len(rows))
	for i, row := range rows {
		out[i] = values[row]
	}
	return out
}

// scaleRows returns diag(scale)·m.
func scaleRows(scale []float64, m dense.Matrix) dense.Matrix {
	out := dense.New(m.Rows, m.Cols)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			out.Set(i, j, scale[i]*v)
		}
	}
	return out
}
