package iterative

import (
	"hash/maphash"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/kernels"
)

// system is (K + λW⁻¹)α = y on points that differ.
type system struct {
	kernel            kernels.Kernel
	x                 dense.Matrix
	y                 dense.Matrix // a row for each output
	weights, diagonal []float64
	ridge             float64
}

// distinct is a problem with its duplicates found. They would make K singular,
// so they become one point, with the sum of their weights and the mean of their targets.
type distinct struct {
	Problem
	x     dense.Matrix // the rows that differ, in the order in which they first appear
	point []int        // each row's place in x
}

func findDistinct(p Problem, rows int) distinct {
	d := distinct{p, p.X.View(0, 0, rows, p.X.Cols), make([]int, rows)}
	seed, seen := maphash.MakeSeed(), make(map[uint64]int, rows)
	var firsts []int
	for i := range rows {
		key := maphash.Bytes(seed, simd.Bytes(p.X.Row(i)))
		point, ok := seen[key]
		if !ok || !simd.Identical(p.X.Row(i), p.X.Row(firsts[point])) {
			point, firsts = len(firsts), append(firsts, i)
		}
		seen[key], d.point[i] = point, point
	}
	if len(firsts) < rows {
		d.x = p.X.Take(firsts, nil)
	}
	return d
}

func (d distinct) weight(row int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[row]
}

func (d distinct) system(at Setting, diagonal []float64) system {
	n := slices.Max(d.point[:at.Size]) + 1
	s := system{d.Kernel, d.x.View(0, 0, n, d.x.Cols), dense.New(d.Y.Cols, n), make([]float64, n), diagonal[:n], at.Ridge}
	for row, point := range d.point[:at.Size] {
		s.weights[point] += d.weight(row)
	}
	for row, point := range d.point[:at.Size] {
		for c, y := range d.Y.Row(row) {
			s.y.Row(c)[point] += d.weight(row) / s.weights[point] * y
		}
	}
	return s
}

// share divides each point's coefficients among its rows, by their weights.
func (d distinct) share(alpha dense.Matrix, s system, rows int) dense.Matrix {
	shared := alpha.Take(nil, d.point[:rows])
	for row, point := range d.point[:rows] {
		for c := range shared.Rows {
			shared.Row(c)[row] *= d.weight(row) / s.weights[point]
		}
	}
	return shared
}
