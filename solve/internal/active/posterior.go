package active

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/solve/internal/iterative"
)

// marginScale is the margin at which a row's variance counts 1/e as much. A sure fit has margin 1,
// and in a small pool the shortlist reaches that far.
const marginScale = 0.3

// round returns the places of so many candidates, best first, with the given rows taken as labelled.
func (p Problem) round(ctx context.Context, given iterative.Problem, candidates []Row, samples int) ([]int, error) {
	x, weights := features(candidates), slices.Repeat([]float64{1}, len(candidates))
	switch {
	case p.Margin != nil:
		least := candidates[0].key
		for i, row := range candidates {
			weights[i] = math.Exp(-(row.key - least) * (row.key + least) / (marginScale * marginScale))
		}
	case !p.Y.Empty():
		if err := p.errorsNear(ctx, weights, x); err != nil {
			return nil, err
		}
	}
	c, err := covariance(ctx, given, p.Ridge, x)
	if err != nil {
		return nil, err
	}
	return reduceVariance(ctx, c, weights, samples, p.Ridge)
}

// reduceVariance takes in turn the row j whose label most lowers Σ wᵢCᵢᵢ, and overwrites c. With S = √W C √W that gain is
// ‖Sⱼ‖²/(Sⱼⱼ + λwⱼ), and taking j subtracts llᵀ from S, where l is the next row of a Cholesky factor. The norms
// follow from Sl, and that from row j of the first S², so that no step passes over a whole matrix.
func reduceVariance(ctx context.Context, c dense.Matrix, weights []float64, samples int, ridge float64) ([]int, error) {
	n, roots, heaviest, largest := c.Rows, make([]float64, c.Rows), floats.Max(weights), 0x1p-500
	for j, w := range weights {
		roots[j], largest = math.Sqrt(max(w, 1e-4*heaviest)/heaviest), max(largest, c.At(j, j))
	}
	ridge = max(ridge/largest, 1e-7) // above what rounding leaves of the norms
	variance, norms := make([]float64, n), make([]float64, n)
	parallel.Rows(n, n, func(j int) {
		simd.Multiply(roots[j]/largest, roots, c.Row(j))
		variance[j], norms[j] = c.At(j, j), simd.Dot(c.Row(j), c.Row(j))
	})
	square := squareRows{s: c, rows: make([][]float64, n)}
	// Each row of images is the first S times that row of the factor.
	lower, images, picks := dense.New(samples, n), dense.New(samples, n), make([]int, samples)
	pivot := func(j int) float64 { return max(variance[j], 0) + ridge*roots[j]*roots[j] }
	gains, sl, multiples := make([]float64, n), make([]float64, n), make([]float64, samples)
	for step := range picks {
		if err := job.Progress(ctx, "choosing rows", float64(step)/float64(samples)); err != nil {
			return nil, err
		}
		for j := range gains {
			gains[j] = norms[j] / pivot(j)
		}
		j, l, image := floats.MaxIdx(gains), lower.Row(step), images.Row(step)
		// less sets dst to src less a combination of the rows that the earlier steps left.
		less := func(dst, src []float64, earlier dense.Matrix) {
			const width = 512
			parallel.For((n+width-1)/width, func(part int) {
				from, to := part*width, min(n, (part+1)*width)
				copy(dst[from:to], src[from:])
				for t, multiple := range multiples[:step] {
					simd.Axpy(-multiple, earlier.Row(t)[from:to], dst[from:])
				}
			})
		}
		for t := range step {
			multiples[t] = lower.At(t, j)
		}
		less(l, c.Row(j), lower)
		less(image, square.row(j, gains), images)
		simd.Scale(1/math.Sqrt(pivot(j)), l)
		simd.Scale(1/math.Sqrt(pivot(j)), image)
		parallel.Rows(step, n, func(t int) { multiples[t] = simd.Dot(lower.Row(t), l) })
		less(sl, image, lower)
		length := simd.Dot(l, l)
		for k, v := range l {
			norms[k] -= v * (2*sl[k] - v*length)
			variance[k] -= v * v
		}
		picks[step], norms[j] = j, math.Inf(-1)
	}
	return picks, nil
}

// squareRows holds the rows of S² that were asked for, and those that soon may be. Few others ever are.
type squareRows struct {
	s    dense.Matrix
	rows [][]float64
}

// row returns row j. If that is not yet known, it is found with the others of highest gain.
func (q squareRows) row(j int, gains []float64) []float64 {
	const atOnce = 96
	if q.rows[j] == nil {
		others := slices.DeleteFunc(dense.Sequence(len(gains)), func(i int) bool { return i == j || q.rows[i] != nil })
		slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(gains[b], gains[a]) })
		wanted := append([]int{j}, others[:min(len(others), atOnce-1)]...)
		found := dense.New(len(wanted), q.s.Cols)
		dense.Mul(found, 1, q.s.Take(wanted, nil), q.s, 0)
		for k, i := range wanted {
			q.rows[i] = found.Row(k)
		}
	}
	return q.rows[j]
}

// covariance returns the posterior covariance of the rows of x: K(x, x) − K(x, A)(K_AA + λW⁻¹)⁻¹K(A, x).
// Of very many given rows, A is those nearest to x.
func covariance(ctx context.Context, given iterative.Problem, ridge float64, x dense.Matrix) (dense.Matrix, error) {
	rows := dense.Sequence(given.X.Rows)
	if len(rows) > mostCandidates {
		nearest, err := neighbours(ctx, x, given.X)
		if err != nil {
			return dense.Matrix{}, err
		}
		rows = nearestOfAll(nearest)
	}
	l, err := cholesky(ctx, given, rows, ridge)
	if err != nil {
		return dense.Matrix{}, err
	}
	v, err := given.Kernel.Between(ctx, x, given.X.Take(rows, nil))
	if err != nil {
		return dense.Matrix{}, err
	}
	dense.SolveRows(l, v)
	c, err := given.Kernel.Matrix(ctx, x)
	if err != nil {
		return dense.Matrix{}, err
	}
	dense.MulLower(c, -1, v, v.T(), 1)
	dense.MirrorLower(c)
	return c, ctx.Err()
}

// cholesky returns the factor of K + λW⁻¹ on some rows.
func cholesky(ctx context.Context, p iterative.Problem, rows []int, ridge float64) (dense.Matrix, error) {
	k, err := p.Kernel.Matrix(ctx, p.X.Take(rows, nil))
	if err != nil {
		return k, err
	}
	for i, row := range rows {
		k.Row(i)[i] += max(ridge/p.Weights[row], 1e-9*k.At(i, i), 0x1p-500) // copies must not make it singular
	}
	return k, factor.Cholesky(ctx, k)
}

// errorsNear sets, for each row of x, the mean squared leave-one-out residual of its nearest labelled rows, up to a factor.
// With G = (K + λW⁻¹)⁻¹, row i's residual is (Gy)ᵢ/Gᵢᵢ. It leaves errors alone if there is none near any row.
func (p Problem) errorsNear(ctx context.Context, errors []float64, x dense.Matrix) error {
	nearest, err := neighbours(ctx, x, p.X)
	if err != nil {
		return err
	}
	rows := dense.Sequence(p.X.Rows)
	if len(rows) > mostCandidates {
		rows = nearestOfAll(nearest)
	}
	g, err := cholesky(ctx, p.Problem, rows, p.Ridge)
	if err != nil {
		return err
	}
	alpha := p.Y.Take(rows, nil)
	factor.CholeskySolve(g, alpha)
	if err := factor.CholeskyInverse(ctx, g); err != nil {
		return err
	}
	residual, largest := make(map[int]float64, len(rows)), 0.0
	for i, row := range rows {
		residual[row] = floats.Norm(alpha.Row(i), 2) / g.At(i, i)
		largest = max(largest, residual[row])
	}
	near := make([]float64, x.Rows)
	for i, around := range nearest {
		count := 0.0
		for _, row := range around {
			if r, known := residual[row]; known {
				near[i], count = near[i]+(r/largest)*(r/largest), count+1
			}
		}
		near[i] /= count
	}
	if floats.Sum(near) > 0 {
		copy(errors, near)
	}
	return nil
}

const (
	// nearby is the number of a row's neighbours.
	nearby = 10
	// searchEntries is about the most distances that are held at once.
	searchEntries = 1 << 21
)

// neighbours returns, for each row of x, the nearest rows of among, the nearest first.
func neighbours(ctx context.Context, x, among dense.Matrix) ([][]int, error) {
	nearest, height := make([][]int, x.Rows), max(1, searchEntries/among.Rows)
	for from := 0; from < x.Rows; from += height {
		distances, err := kernels.DistancesBetween(job.Silent(ctx), x.View(from, 0, min(height, x.Rows-from), x.Cols), among)
		if err != nil {
			return nil, err
		}
		parallel.Rows(distances.Rows, distances.Cols, func(i int) {
			d, best := distances.Row(i), make([]int, 0, nearby+1)
			for j, v := range d {
				at := len(best)
				for at > 0 && v < d[best[at-1]] {
					at--
				}
				if at < nearby {
					best = slices.Insert(best, at, j)[:min(len(best)+1, nearby)]
				}
			}
			nearest[from+i] = best
		})
	}
	return nearest, nil
}

// nearestOfAll returns every row's nearest neighbour, then every row's second, and so on while there is room.
func nearestOfAll(nearest [][]int) (rows []int) {
	taken := map[int]bool{}
	for rank := range nearby {
		for _, around := range nearest {
			if row := around[rank]; !taken[row] && len(rows) < mostCandidates {
				taken[row], rows = true, append(rows, row)
			}
		}
	}
	return rows
}
