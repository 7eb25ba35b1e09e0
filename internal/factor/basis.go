package factor

import (
	"context"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// basis is the Q of reduceToBand as a matrix, built from the last block of reflections to the first. Before
// each, Q is the identity outside the corner that the later ones filled, so all of it takes 4n³/3 flops.
//
// Single precision halves that time. Its errors point in no particular direction, so for a row q they move
// qᵀGq by about 10⁻⁷(1 + √(‖G‖/(n qᵀGq))) of itself, either way. A sum that can cancel may not be taken from such a Q.
type basis struct {
	q          dense.Matrix // if single, each entry holds two columns
	single     bool
	filled     int
	u, v, dots dense.Matrix // scratch
}

// Single precision is for a matrix of so many rows, whose shifted eigenvalues are at least such a share of its
// largest entry. That bounds ‖G‖/qᵀGq, as Gᵢᵢ ≥ 1/(Aᵢᵢ + μ).
const (
	leastSingleRows       = 1000
	leastSingleEigenvalue = 0x1p-13
)

// singleSuffices reports whether Q may be formed in single precision for these shifts.
func (r *Reduction) singleSuffices(ctx context.Context, shifts []float64) bool {
	if r.band.n < leastSingleRows || simd.PairedTile(1) == nil || len(shifts) == 0 {
		return false
	}
	definite, _ := r.eachFactor(ctx, []float64{slices.Min(shifts) - leastSingleEigenvalue*r.scale}, func(int, bandFactor, bool) {})
	return definite[0]
}

func newBasis(n, block int, single bool) *basis {
	b := &basis{single: single}
	cols := b.entries(n)
	b.q, b.dots, b.u, b.v = dense.New(n, cols), dense.New(block, cols), dense.New(n, block), dense.New(block, n)
	for i := range min(width, n) {
		b.addOne(i)
	}
	return b
}

// entries returns the entries that hold so many columns.
func (b *basis) entries(cols int) int {
	if b.single {
		return (cols + 1) / 2
	}
	return cols
}

func (b *basis) addOne(i int) {
	if b.single {
		dense.As[float32](b.q.Row(i))[i]++
	} else {
		b.q.Row(i)[i]++
	}
}

// read sets dst to row i from the given column on.
func (b *basis) read(dst []float64, i, from int) {
	if b.single {
		simd.Convert(dst, dense.As[float32](b.q.Row(i))[from:][:len(dst)])
	} else {
		copy(dst, b.q.Row(i)[from:])
	}
}

// reflect sets Q = (I − uᵀv)Q.
func (b *basis) reflect(block reflectionBlock) {
	n, rank, m := b.q.Rows, block.v.Rows, block.v.Cols
	added, from, mul := m-b.filled, b.entries(block.from), dense.Mul
	u, v, dots := b.u.View(0, 0, m, rank), block.v, b.dots.View(0, 0, rank, b.q.Cols-from)
	dense.Transpose(u, block.u)
	if b.single {
		for i := range rank {
			pairs := dense.As[float32](dots.Row(i))
			pairs[len(pairs)-1] = 0 // an odd row's padding
			simd.Convert(pairs, block.v.Row(i)[:added])
		}
		v, mul = b.v.View(0, 0, rank, m), dense.MulPaired
		toSingles(u, u)
		toSingles(v, block.v)
	} else {
		dense.Copy(dots.View(0, 0, rank, added), v.View(0, 0, rank, added))
	}
	cols := b.entries(b.filled)
	mul(dots.View(0, dots.Cols-cols, rank, cols), 1, v.View(0, added, rank, b.filled), b.q.View(n-b.filled, b.q.Cols-cols, b.filled, cols), 0)
	mul(b.q.View(block.from, from, m, dots.Cols), -1, u, dots, 1)
	for i := range added {
		b.addOne(block.from + i)
	}
	b.filled = m
}

// toSingles writes src as the left factor of dense.MulPaired.
func toSingles(dst, src dense.Matrix) {
	parallel.Rows(src.Rows, src.Cols, func(i int) {
		to := dense.As[float32](dst.Row(i))
		for j, v := range src.Row(i) {
			to[2*j] = float32(v)
		}
	})
}
