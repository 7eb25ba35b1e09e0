package ingest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// bands is how many bands of rows are summed apart. It is fixed, so that sums do not depend on the threads.
const bands = 16

// overRows calls visit for each row that has weight, with its band's own n accumulators, and returns those of each band.
func overRows(m dense.Matrix, weights []float64, n int, visit func(sums, row []float64, weight float64)) [][]float64 {
	parts := make([][]float64, min(bands, 1+m.Rows/256))
	parallel.For(len(parts), func(band int) {
		parts[band] = make([]float64, n, n+16) // the spare room keeps bands off each other's cache lines
		for i := band * m.Rows / len(parts); i < (band+1)*m.Rows/len(parts); i++ {
			if weights[i] > 0 {
				visit(parts[band], m.Row(i), weights[i])
			}
		}
	})
	return parts
}

func total(parts [][]float64) []float64 {
	for _, part := range parts[1:] {
		floats.Add(parts[0], part)
	}
	return parts[0]
}

// means returns each column's mean under weights that sum to 1, and its mean distance from
// the first weighted row. Measuring from that row makes the mean of a constant exact.
func means(m dense.Matrix, weights []float64) (mean, reach []float64) {
	origin := m.Row(slices.IndexFunc(weights, func(w float64) bool { return w > 0 }))
	sums := total(overRows(m, weights, 2*m.Cols, func(sums, row []float64, weight float64) {
		mean, reach, origin := sums[:len(row)], sums[len(row):][:len(row)], origin[:len(row)]
		for j, v := range row {
			d := weight * (v - origin[j])
			mean[j] += d
			reach[j] += math.Abs(d)
		}
	}))
	floats.Add(sums[:m.Cols], origin)
	return sums[:m.Cols], sums[m.Cols:]
}

// center subtracts each column's mean.
func center(m dense.Matrix, weights []float64) {
	mean, _ := means(m, weights)
	parallel.Rows(m.Rows, m.Cols, func(i int) { floats.Sub(m.Row(i), mean) })
}

// standardise gives each column mean 0 and variance 1. A constant column is only centred.
func standardise(m dense.Matrix, weights []float64) {
	// Deviations are squared in units of the column's reach, so that they neither overflow nor vanish.
	mean, factor := means(m, weights)
	for j, reach := range factor {
		factor[j] = min(1/reach, math.MaxFloat64)
	}
	variance := total(overRows(m, weights, m.Cols, func(sums, row []float64, weight float64) {
		sums, mean, factor := sums[:len(row)], mean[:len(row)], factor[:len(row)]
		for j, v := range row {
			d := (v - mean[j]) * factor[j]
			sums[j] += weight * d * d
		}
	}))
	for j, v := range variance {
		if factor[j] /= math.Sqrt(v); v == 0 {
			factor[j] = 1
		}
	}
	parallel.Rows(m.Rows, m.Cols, func(i int) {
		row := m.Row(i)
		mean, factor := mean[:len(row)], factor[:len(row)]
		for j, v := range row {
			row[j] = (v - mean[j]) * factor[j]
		}
	})
}

// normaliseRows gives each row length 1, after subtracting its own mean if asked. A zero row stays zero.
func normaliseRows(m dense.Matrix, centered bool) {
	parallel.Rows(m.Rows, m.Cols, func(i int) {
		row := m.Row(i)
		if centered {
			floats.AddConst(-row[0], row) // so that a constant row becomes exactly zero
			floats.AddConst(-floats.Sum(row)/float64(len(row)), row)
		}
		if length := floats.Norm(row, 2); length > 0 {
			divideRow(row, length)
		}
	})
}

func divide(m dense.Matrix, by float64) {
	parallel.Rows(m.Rows, m.Cols, func(i int) { divideRow(m.Row(i), by) })
}

func divideRow(row []float64, by float64) {
	for j := range row {
		row[j] /= by
	}
}

// fillWithMeans replaces each NaN by its column's mean, and counts them. It also
// returns a column that has no mean, or −1.
func fillWithMeans(m dense.Matrix, weights []float64) (filled, empty int) {
	origin := make([]float64, m.Cols)
	for j := range origin {
		i := 0
		for i < m.Rows && (weights[i] == 0 || math.IsNaN(m.At(i, j))) {
			i++
		}
		if i == m.Rows {
			return 0, j
		}
		origin[j] = m.At(i, j)
	}
	sums := total(overRows(m, weights, 2*m.Cols, func(sums, row []float64, weight float64) {
		for j, v := range row {
			if !math.IsNaN(v) {
				sums[j] += weight * (v - origin[j])
				sums[m.Cols+j] += weight
			}
		}
	}))
	for i := range m.Rows {
		eachNonFinite(m.Row(i), func(j int, _ float64) {
			m.Set(i, j, origin[j]+sums[j]/sums[m.Cols+j])
			filled++
		})
	}
	return filled, -1
}
