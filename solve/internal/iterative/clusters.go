package iterative

import (
	"cmp"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// clusters splits the rows until no part has more than size. It reorders them.
func clusters(x dense.Matrix, rows []int, size int) [][]int {
	if len(rows) <= size {
		return [][]int{rows}
	}
	cut := split(x, rows)
	var low, high [][]int
	parallel.Do(func() { low = clusters(x, rows[:cut], size) }, func() { high = clusters(x, rows[cut:], size) })
	return append(low, high...)
}

// centres sets each row of out to the mean of a cluster of the rows, which are at least as many. It reorders them.
func centres(out, x dense.Matrix, rows []int) {
	if out.Rows == 1 {
		for _, row := range rows {
			simd.Axpy(1/float64(len(rows)), x.Row(row), out.Row(0))
		}
	} else if out.Rows > 1 {
		cut := split(x, rows)
		low := min(max((out.Rows*cut+len(rows)/2)/len(rows), 1), out.Rows-1)
		centres(out.View(0, 0, low, out.Cols), x, rows[:cut])
		centres(out.View(low, 0, out.Rows-low, out.Cols), x, rows[cut:])
	}
}

// split sorts two or more rows along their widest direction, and returns where to cut them.
func split(x dense.Matrix, rows []int) int {
	type placed struct {
		row int
		at  float64
	}
	direction, line := widest(x, rows), make([]placed, len(rows))
	parallel.Rows(len(rows), x.Cols, func(i int) { line[i] = placed{rows[i], simd.Dot(direction, x.Row(rows[i]))} })
	slices.SortFunc(line, func(a, b placed) int { return cmp.Or(cmp.Compare(a.at, b.at), a.row-b.row) })
	n, mean := len(rows), 0.0
	for i, p := range line {
		rows[i], mean = p.row, mean+p.at/float64(n)
	}
	// The cut is that of two means, which falls in a gap if there is one. It leaves a fifth on either side.
	cut, best, sum := n/2, 0.0, 0.0
	for i := 1; i <= n-n/5-1; i++ {
		sum += line[i-1].at - mean
		if between := sum * sum / (float64(i) * float64(n-i)); i >= n/5 && between > best {
			cut, best = i, between
		}
	}
	return cut
}

var spareSamples dense.Spare

// widest returns roughly the first principal direction of the rows, by power iteration on a sample.
func widest(x dense.Matrix, rows []int) []float64 {
	sample, release := spareSamples.Borrow(min(len(rows), 192), x.Cols)
	defer release()
	mean, direction, next := make([]float64, x.Cols), make([]float64, x.Cols), make([]float64, x.Cols)
	for i := range sample.Rows {
		copy(sample.Row(i), x.Row(rows[i*len(rows)/sample.Rows]))
		simd.Axpy(1/float64(sample.Rows), sample.Row(i), mean)
	}
	for i := range sample.Rows {
		simd.Axpy(-1, mean, sample.Row(i))
		simd.Axpy(math.Sin(float64(i*i)), sample.Row(i), direction)
	}
	for range 6 {
		simd.Scale(1/max(math.Sqrt(simd.Dot(direction, direction)), 1e-150), direction)
		clear(next)
		for i := range sample.Rows {
			simd.Axpy(simd.Dot(sample.Row(i), direction), sample.Row(i), next)
		}
		direction, next = next, direction
	}
	return direction
}
