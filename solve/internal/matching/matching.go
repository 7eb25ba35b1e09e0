// Package matching finds the test measure on labelled rows that resembles some unlabelled test rows,
// and how many of those it cannot stand for. It holds when a shift only changes how often each kind of row occurs.
package matching

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/kernels"
)

const (
	// penalty is ρ, and the ridge of the classifier, for a kernel whose diagonal is 1.
	penalty = 0.3
	// Labelled rows are matched in random blocks of at most blockRows, to at most testRows. The classifier takes sideRows of each.
	blockRows, testRows, sideRows = 2000, 4000, 1500
)

// Bytes returns the peak memory of Weights and Uncovered, their inputs left out.
func Bytes(labelled, tests, features int) float64 {
	block, both := min(labelled, blockRows), min(labelled, sideRows)+min(tests, sideRows)
	return max(job.Doubles(block, 2*block+min(tests, 1024)), job.Doubles(both, both+256)) + job.Doubles(block+min(tests, testRows), features)
}

// some returns so many random rows of x, or all of them.
func some(x dense.Matrix, count int, rng *rand.Rand) dense.Matrix {
	if count >= x.Rows {
		return x
	}
	return x.Take(rng.Perm(x.Rows)[:count], nil)
}

// Weights matches kernel means (Gretton et al. 2009). With k̄ each of the M labelled rows' mean kernel value against the test rows, it minimises
//
//	½ qᵀKq − qᵀk̄ + ½ρ‖q − 1/M‖²   over q ≥ 0.
func Weights(ctx context.Context, kernel kernels.Kernel, labelled, tests dense.Matrix, rng *rand.Rand) ([]float64, error) {
	tests = some(tests, testRows, rng)
	order, weights, blocks := rng.Perm(labelled.Rows), make([]float64, labelled.Rows), (labelled.Rows+blockRows-1)/blockRows
	for b := range blocks {
		if err := job.Progress(ctx, "matching the test rows", float64(b)/float64(blocks)); err != nil {
			return nil, err
		}
		rows := order[b*len(order)/blocks : (b+1)*len(order)/blocks]
		w, err := matchBlock(job.Silent(ctx), kernel, labelled.Take(rows, nil), tests)
		if err != nil {
			return nil, err
		}
		for i, row := range rows {
			weights[row] = w[i]
		}
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights, nil
}

// matchBlock returns Mq.
func matchBlock(ctx context.Context, kernel kernels.Kernel, x, tests dense.Matrix) ([]float64, error) {
	k, err := kernel.Matrix(ctx, x)
	if err != nil {
		return nil, err
	}
	mean := slices.Repeat([]float64{float64(x.Rows) / float64(tests.Rows)}, tests.Rows)
	b, err := kernel.Product(ctx, dense.Wrap(1, tests.Rows, mean), tests, x)
	if err != nil {
		return nil, err
	}
	for i := range k.Rows {
		k.Row(i)[i] += penalty
		b.Data[i] += penalty
	}
	return nonNegative(ctx, k, b.Data)
}

// nonNegative minimises ½ wᵀAw − wᵀb over w ≥ 0, for a positive definite A and a positive b. Each round solves on the free
// entries, then holds at 0 those that came out negative and frees those whose gradient is. A few rounds settle it.
func nonNegative(ctx context.Context, a dense.Matrix, b []float64) ([]float64, error) {
	const mostRounds = 50
	w, free := make([]float64, len(b)), make([]int, len(b))
	for i := range free {
		free[i] = i
	}
	for range mostRounds {
		l, solved := a.Take(free, free), dense.Wrap(len(b), 1, b).Take(free, nil)
		if err := factor.Cholesky(ctx, l); err != nil {
			return nil, err
		}
		factor.CholeskySolve(l, solved)
		clear(w)
		for k, i := range free {
			w[i] = solved.Data[k]
		}
		var next []int
		for i, v := range w {
			if v > 0 || v == 0 && simd.Dot(a.Row(i), w) < b[i] {
				next = append(next, i)
			}
		}
		if slices.Equal(next, free) {
			break
		}
		free = next
	}
	for i, v := range w {
		w[i] = max(v, 0)
	}
	return w, nil
}

// Uncovered returns the share of test rows that are unlike any labelled row. It is the larger of two: those that a classifier scores above the
// labelled rows' 99th percentile, and the excess of those further from a labelled row than the rows of the matched measure q are. Group may be nil.
func Uncovered(ctx context.Context, kernel kernels.Kernel, labelled dense.Matrix, group []int64, q []float64, tests dense.Matrix, rng *rand.Rand) (float64, error) {
	rows := rng.Perm(labelled.Rows)[:min(labelled.Rows, sideRows)]
	tests = some(tests, sideRows, rng)
	k, err := kernel.Matrix(ctx, dense.Stack(labelled.Take(rows, nil), tests))
	if err != nil {
		return 0, err
	}
	beyond := func(scores, weights []float64, quantile float64) float64 {
		stat.SortWeighted(scores[:len(rows)], weights)
		limit := stat.Quantile(quantile, stat.LinInterp, scores[:len(rows)], weights)
		return float64(floats.Count(func(score float64) bool { return score > limit }, scores[len(rows):])) / float64(tests.Rows)
	}
	const tail = 0.15 // up to twice this share may be chance
	remote := max(0, (beyond(remoteness(k, rows, group), dense.Wrap(len(q), 1, q).Take(rows, nil).Data, 1-tail)-2*tail)/(1-2*tail))
	if mostlyGrouped(group) {
		return remote, nil
	}
	scores, err := sides(ctx, k, len(rows))
	if err != nil {
		return 0, err
	}
	return max(remote, beyond(scores, nil, 0.99)), nil
}

// sides fits the kernel to −1 on the labelled rows, which come first, and +1 on the test rows. It returns the leave-one-out scores, and destroys k.
func sides(ctx context.Context, k dense.Matrix, labelled int) ([]float64, error) {
	side := append(slices.Repeat([]float64{-1}, labelled), slices.Repeat([]float64{1}, k.Rows-labelled)...)
	for i := range k.Rows {
		k.Row(i)[i] += penalty
	}
	if err := factor.Cholesky(ctx, k); err != nil {
		return nil, err
	}
	if err := factor.CholeskyInverse(ctx, k); err != nil {
		return nil, err
	}
	scores := make([]float64, len(side))
	for i := range scores {
		scores[i] = side[i] - simd.Dot(k.Row(i), side)/k.At(i, i)
	}
	return scores, nil
}

// mostlyGrouped reports whether groups have two rows or more on average. A classifier would then tell any new group from those in hand.
func mostlyGrouped(group []int64) bool {
	return group != nil && 2*len(slices.Compact(slices.Sorted(slices.Values(group)))) <= len(group)
}

// remoteness returns, for each row of k, minus its kernel value with the nearest labelled row of another group. Those rows come first.
func remoteness(k dense.Matrix, labelled []int, group []int64) []float64 {
	scores := make([]float64, k.Rows)
	for i := range scores {
		for j, row := range labelled {
			if i >= len(labelled) || i != j && (group == nil || group[labelled[i]] != group[row]) {
				scores[i] = min(scores[i], -k.At(i, j))
			}
		}
	}
	return scores
}
