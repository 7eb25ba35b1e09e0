package kernels

import (
	"context"
	"math/rand/v2"

	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// Distances returns the Euclidean distance between every pair of rows of x.
// It is exactly 0 between identical rows, and close rows lose no digits.
func Distances(ctx context.Context, x schemas.Matrix) (schemas.Matrix, error) {
	return evaluate(ctx, euclidean, x, x, true)
}

// DistancesL1 is Distances by ‖x−x′‖₁, which the laplace-l1 kernel takes.
func DistancesL1(ctx context.Context, x schemas.Matrix) (schemas.Matrix, error) {
	return evaluate(ctx, manhattan, x, x, true)
}

// DistancesBetween is Distances from each row of a to each row of b, which have as many features.
func DistancesBetween(ctx context.Context, a, b schemas.Matrix) (schemas.Matrix, error) {
	return evaluate(ctx, euclidean, a, b, false)
}

func euclidean(ctx context.Context, p pairs) error {
	return p.squaredDistances(ctx, func(run []float64, _, _ int) { simd.Sqrt(run) })
}

func manhattan(ctx context.Context, p pairs) error {
	return p.sums(ctx, simd.AbsoluteTile, func([]float64, int, int) {})
}

// near is the share of its terms below which a difference has lost too many digits to be kept.
const near = 0x1p-8

// squaredDistances hands ‖x−x′‖² for every pair to then. It takes
// ‖x‖² + ‖x′‖² − 2x·x′, which is quickest, except where that cancels.
func (p pairs) squaredDistances(ctx context.Context, then finish) error {
	if p.single() {
		p.a.squares, p.b.squares = p.a.centred, p.b.centred
	} else if p.distancesOftenCancel() {
		return p.sums(ctx, simd.SquaredTile, then)
	}
	return p.products(ctx, func(run []float64, i, j int) {
		if own, others := p.a.squares[i], p.b.squares[j:]; simd.Gaps(run, own, others, near) {
			for k, gap := range run {
				if gap < near*(own+others[k]) {
					run[k] = p.direct(i, j+k)
				}
			}
		}
		then(run, i, j)
	})
}

func (p pairs) direct(i, j int) float64 { return simd.SquaredDistance(1, p.a.Row(i), 1, p.b.Row(j)) }

func (p pairs) distancesOftenCancel() bool {
	return p.oftenCancels(func(i, j int) bool { return p.direct(i, j) < near*(p.a.squares[i]+p.b.squares[j]) })
}

// With so few features, subtracting them costs no more than the rest of the work.
const fewFeatures = 16

// oftenCancels reports whether to subtract features throughout, which takes up
// to twice as long as multiplying them, or only for each pair that cancels.
func (p pairs) oftenCancels(cancels func(i, j int) bool) bool {
	const sample = 128
	if p.a.Cols <= fewFeatures {
		return true
	}
	rng, count := rand.New(rand.NewPCG(0, 0)), 0
	for range sample {
		if cancels(rng.IntN(p.a.Rows), rng.IntN(p.b.Rows)) {
			count++
		}
	}
	return count > sample/16
}
