package ingest

import (
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// bands is how many bands of rows are summed apart. It is fixed, so that sums do not depend on the threads.
const bands = 16

// sumRows returns n sums, to which visit adds each row that has weight.
func sumRows(m dense.Matrix, weights []float64, n int, visit func(sums, row []float64, weight float64)) []float64 {
	parts := make([][]float64, min(bands, 1+m.Rows/256))
	parallel.For(len(parts), func(band int) {
		parts[band] = make([]float64, n, n+16) // the spare room keeps bands off each other's cache lines
		for i := band * m.Rows / len(parts); i < (band+1)*m.Rows/len(parts); i++ {
			if weights[i] > 0 {
				visit(parts[band], m.Row(i), weights[i])
			}
		}
	})
	for _, part := range parts[1:] {
		floats.Add(parts[0], part)
	}
	return parts[0]
}

// means returns each column's mean over the values that it has, under weights that sum to 1, or NaN if it has none.
func means(m dense.Matrix, weights []float64) []float64 {
	// Measuring from one of the column's values makes the mean of a constant exact.
	origin := slices.Repeat([]float64{nan}, m.Cols)
	for j := range origin {
		for i := 0; i < m.Rows && math.IsNaN(origin[j]); i++ {
			if weights[i] > 0 {
				origin[j] = m.At(i, j)
			}
		}
	}
	sums := sumRows(m, weights, 2*m.Cols, func(sums, row []float64, weight float64) {
		sum, absent, origin := sums[:len(row)], sums[len(row):][:len(row)], origin[:len(row)]
		for j, v := range row {
			if math.IsNaN(v) {
				absent[j] += weight
			} else {
				sum[j] += weight * (v - origin[j])
			}
		}
	})
	for j := range origin {
		origin[j] += sums[j] / max(1-sums[m.Cols+j], 1e-15)
	}
	return origin
}

// roughMeans is several times quicker than means, and gives NaN for a column that lacks any value.
func roughMeans(m dense.Matrix, weights []float64) []float64 {
	return sumRows(m, weights, m.Cols, func(sums, row []float64, weight float64) { simd.Axpy(weight, row, sums) })
}

// deviations returns each column's standard deviation about its mean.
func deviations(m dense.Matrix, weights, mean []float64) []float64 {
	// They are squared in units of the mean absolute deviation, so that they neither overflow nor vanish.
	factor := sumRows(m, weights, m.Cols, func(sums, row []float64, weight float64) {
		sums, mean := sums[:len(row)], mean[:len(row)]
		for j, v := range row {
			sums[j] += weight * math.Abs(v-mean[j])
		}
	})
	for j, reach := range factor {
		factor[j] = min(1/reach, math.MaxFloat64)
	}
	deviation := sumRows(m, weights, m.Cols, func(sums, row []float64, weight float64) {
		sums, mean, factor := sums[:len(row)], mean[:len(row)], factor[:len(row)]
		for j, v := range row {
			d := (v - mean[j]) * factor[j]
			sums[j] += weight * d * d
		}
	})
	for j, variance := range deviation {
		deviation[j] = math.Sqrt(variance) / factor[j]
	}
	return deviation
}

// isRounding reports whether a gap from a value is only what arithmetic leaves, as between 0.3 and 0.1 + 0.2.
func isRounding(gap, value float64) bool {
	return math.Abs(gap) <= min(1e-14*math.Abs(value), 1e-3) // whole numbers are exact
}

// complete fills in missing values, and counts them.
func complete(x dense.Matrix, blocks []block) int64 {
	fill := make([]float64, x.Cols)
	for _, k := range blocks {
		copy(fill[k.at:], k.Fill)
	}
	// A category or a list that is missing counts once.
	counted := make([]bool, x.Cols)
	for _, k := range blocks {
		counted[k.at] = true
	}
	var filled atomic.Int64
	parallel.Rows(x.Rows, x.Cols, func(i int) {
		row, previous := x.Row(i), -2
		eachNonFinite(row, func(j int, _ float64) {
			if counted[j] || j != previous+1 {
				filled.Add(1)
			}
			row[j], previous = fill[j], j
		})
	})
	return filled.Load()
}

// rescale applies scalings in turn.
func rescale(x dense.Matrix, scalings ...schemas.Scaling) {
	for _, s := range scalings {
		parallel.Rows(x.Rows, x.Cols, func(i int) { rescaleRow(x.Row(i), &s) })
	}
}

func rescaleRow(row []float64, s *schemas.Scaling) {
	for _, j := range s.Constant {
		if isRounding((row[j]-s.Mean[j])/10, s.Mean[j]) {
			row[j] = s.Mean[j]
		}
	}
	for j, mean := range s.Mean {
		row[j] = (row[j] - mean) / s.Scale[j]
	}
	if s.CenterRows {
		floats.AddConst(-row[0], row) // so that a constant row becomes exactly zero
		floats.AddConst(-floats.Sum(row)/float64(len(row)), row)
	}
	if !s.UnitRows {
		return
	}
	if length := floats.Norm(row, 2); length > 0 {
		for j := range row {
			row[j] /= length
		}
	}
}
