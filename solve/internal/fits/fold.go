package fits

import (
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
)

// system is a training set with its repeats folded: a point drawn n times is
// one point, with the mean of its labels and the ridge λ/n.
type system struct {
	rows   []int
	counts []float64
	y      dense.Matrix
	// rounding bounds the eigenvalues of the unfolded Gram matrix that cannot be told from zero.
	rounding float64
}

// fold returns the system of each size. The rows of each start with those of the one before.
func (k Kernel) fold(sample Sample, sizes []int) []system {
	var (
		systems = make([]system, len(sizes))
		most    = min(len(sample.Rows), k.K.Rows)
		slots   = make(map[[3]float64]int, most)
		slotOf  = make([]int32, k.K.Rows) // counted from 1
		rows    []int
		counts  []float64
		sums    = dense.New(most, sample.Y.Cols)
		trace   float64
		drawn   int
	)
	for s, size := range sizes {
		for ; drawn < size; drawn++ {
			row := sample.Rows[drawn]
			own := k.K.At(row, row)
			slot, seen := int(slotOf[row])-1, slotOf[row] > 0
			if !seen {
				// Two rows are one point when K(a,a) = K(a,b) = K(b,b). Three entries find the candidate.
				key := [3]float64{own, k.K.At(0, row), k.K.At(k.K.Rows-1, row)}
				if slot, seen = slots[key]; !seen || k.K.At(row, rows[slot]) != own {
					slot, rows, counts = len(rows), append(rows, row), append(counts, 0)
				}
				slots[key], slotOf[row] = slot, int32(slot+1)
			}
			counts[slot]++
			trace += math.Abs(own)
			simd.Axpy(1, sample.Y.Row(drawn), sums.Row(slot))
		}
		y := sample.Y.View(0, 0, size, sums.Cols)
		if len(rows) < size {
			y = sums.View(0, 0, len(rows), sums.Cols).Clone()
			for i, n := range counts {
				simd.Scale(1/n, y.Row(i))
			}
		}
		systems[s] = system{rows, slices.Clone(counts), y, Precision(len(rows), k.Single) * trace}
	}
	return systems
}

// Precision returns the rounding error of an eigenvalue of n rows, as a share of the trace.
func Precision(n int, single bool) float64 {
	if single {
		return 0x1p-21
	}
	return float64(max(n, 32)) * 0x1p-52
}

// nests reports whether the matrix of s at this ridge is the leading block of that of larger.
func (s system) nests(larger system, ridge float64) bool {
	return ridge == 0 || slices.Equal(s.counts, larger.counts[:len(s.counts)])
}
