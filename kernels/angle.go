package kernels

import (
	"context"
	"math"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// angles is the angles θ of a run of pairs. An arccosine of cos θ would lose
// half the digits near 0 and π, so they are held as 1 − cos θ and 1 + cos θ.
type angles struct{ minus, plus []float64 }

// angles hands the angle between the rows of every pair to then, which leaves
// its results in minus and may use all of space but its first run.
func (p pairs) angles(ctx context.Context, then func(theta angles, space *scratch, i, j int)) error {
	overA, overB := inverseLengths(p.a), inverseLengths(p.b)
	// chord is half the squared distance between the unit vectors, one of them times sign.
	chord := func(i, j int, sign float64) float64 {
		return simd.SquaredDistance(overA[i], p.a.Row(i), sign*overB[j], p.b.Row(j)) / 2
	}
	complete := func(minus []float64, i, j int) {
		space := scratches.Get().(*scratch)
		defer scratches.Put(space)
		plus := space[0][:len(minus)]
		simd.Affine(plus, -1, minus, 2)
		for k, v := range plus {
			if v < near {
				plus[k] = chord(i, j+k, -1)
			}
		}
		then(angles{minus, plus}, space, i, j)
	}
	if p.oftenCancels(func(i, j int) bool { return chord(i, j, 1) < near }) {
		unit := p
		unit.a, unit.b, _ = both(p.symmetric, p.a, p.b, directions)
		return unit.sums(ctx, simd.SquaredTile, func(run []float64, i, j int) {
			simd.Scale(0.5, run)
			complete(run, i, j)
		})
	}
	return p.products(ctx, func(run []float64, i, j int) {
		simd.Multiply(overA[i], overB[j:][:len(run)], run)
		simd.Affine(run, -1, run, 1)
		for k, v := range run {
			if v < near {
				run[k] = chord(i, j+k, 1)
			}
		}
		complete(run, i, j)
	})
}

// inverseLengths gives 0 for a row too short to have a direction.
func inverseLengths(x points) []float64 {
	over := make([]float64, x.Rows)
	for i, square := range x.squares {
		if square > 0x1p-1000 {
			over[i] = 1 / math.Sqrt(square)
		}
	}
	return over
}

func directions(x points) (points, error) {
	unit, over := x.Clone(), inverseLengths(x)
	parallel.Rows(x.Rows, x.Cols, func(i int) { simd.Scale(over[i], unit.Row(i)) })
	return points{Matrix: unit}, nil
}
