package fits

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// solver finds the coefficients of every system at every ridge, by the cheapest route that is safe.
type solver struct {
	Kernel
	systems []system
	ridges  []float64
	out     Predictors
	matrix  dense.Matrix // scratch for the largest system
	// singular lists, for each system, the ridges that are left to leastNorm.
	singular [][]int
}

// reductionCost is the time of a reduction that serves every ridge, in Cholesky factorisations.
const reductionCost = 6

func (v *solver) solve(ctx context.Context) error {
	v.singular = make([][]int, len(v.systems))
	route, count := v.byCholesky, len(v.ridges)
	if v.reducingIsCheaper() {
		route, count = v.byReduction, len(v.systems)
	}
	for i := range count {
		if err := route(ctx, i); err != nil {
			return err
		}
	}
	for s, ridges := range v.singular {
		if err := v.leastNorm(ctx, s, ridges); err != nil {
			return err
		}
	}
	return nil
}

func (v *solver) reducingIsCheaper() bool {
	saving := 0.0
	for s, sys := range v.systems {
		factorisations := 0.0
		for _, ridge := range v.ridges {
			if s+1 == len(v.systems) || !sys.nests(v.systems[s+1], ridge) {
				factorisations++
			}
		}
		saving += (factorisations - reductionCost) * math.Pow(float64(len(sys.rows)), 3)
	}
	return saving > 0
}

// byCholesky solves every system at one ridge, largest first, as a factor holds those of its leading blocks.
func (v *solver) byCholesky(ctx context.Context, r int) error {
	ridge, factored := v.ridges[r], false
	var forward dense.Matrix // L⁻¹y of a larger system, while its first rows are this one's
	var waiting []int        // the systems that have yet to be solved from it
	finish := func() {
		v.substituteBack(forward, waiting, r)
		waiting = waiting[:0]
	}
	for s := len(v.systems) - 1; s >= 0; s-- {
		sys := v.systems[s]
		l := v.matrix.View(0, 0, len(sys.rows), len(sys.rows))
		if !factored || !slices.Equal(sys.counts, v.systems[s+1].counts[:l.Rows]) {
			finish()
			forward = dense.Matrix{}
		}
		if !factored || !sys.nests(v.systems[s+1], ridge) {
			gatherLower(l, v.K, sys.rows)
			for i, n := range sys.counts {
				l.Row(i)[i] += ridge / n
			}
			err := factor.Cholesky(ctx, l)
			if _, pivot := errors.AsType[*factor.PivotError](err); err != nil && !pivot {
				return err
			}
			factored = err == nil
		}
		if !factored || !sys.safe(ridge) && !sys.solvable(l) {
			v.singular[s] = append(v.singular[s], r)
			continue
		}
		if forward.Empty() {
			forward = sys.y.Clone()
			dense.SolveLower(l, forward)
		}
		waiting = append(waiting, s)
	}
	finish()
	return nil
}

// substituteBack finishes systems that share a factor and its L⁻¹y, largest first, as many side by side as fill a tile.
// Zeros below a smaller system's rows leave its solution as it would be alone.
func (v *solver) substituteBack(forward dense.Matrix, systems []int, r int) {
	outputs := forward.Cols
	for batch := range slices.Chunk(systems, max(1, simd.TileCols/max(1, outputs))) {
		n := len(v.systems[batch[0]].rows)
		sides, release := rightSides.Zeros(n, len(batch)*outputs)
		own := func(k int) dense.Matrix { return sides.View(0, k*outputs, len(v.systems[batch[k]].rows), outputs) }
		for k := range batch {
			dense.Copy(own(k), forward.View(0, 0, own(k).Rows, outputs))
		}
		dense.SolveLowerT(v.matrix.View(0, 0, n, n), sides)
		for k, s := range batch {
			v.store(s, r, own(k))
		}
		release()
	}
}

// byReduction solves one system at every ridge.
func (v *solver) byReduction(ctx context.Context, s int) error {
	sys := v.systems[s]
	reduced, err := factor.Reduce(ctx, v.weighted(sys), dense.Matrix{})
	if err != nil {
		return err
	}
	count := len(v.ridges) * sys.y.Cols
	x := v.out.Alpha.View(s*count, 0, count, len(sys.rows))
	definite, err := reduced.Solve(ctx, x, v.ridges, sys.timesRootCounts(sys.y.Clone()))
	if err != nil {
		return err
	}
	for i, n := range sys.counts {
		for j := 0; j < x.Rows && n != 1; j++ {
			x.Row(j)[i] *= math.Sqrt(n)
		}
	}
	for r, ridge := range v.ridges {
		solved := definite[r]
		if solved && !sys.safe(ridge) {
			response := dense.New(1, x.Cols)
			if _, err := reduced.Solve(ctx, response, []float64{ridge}, probe(x.Cols)); err != nil {
				return err
			}
			solved = sys.clearOfRounding(response)
		}
		if !solved {
			v.out.Of(v.out.Alpha, s, r).Clear()
			v.singular[s] = append(v.singular[s], r)
		}
	}
	return nil
}

func (v *solver) store(s, r int, alpha dense.Matrix) {
	dense.Transpose(v.out.Of(v.out.Alpha, s, r).View(0, 0, alpha.Cols, alpha.Rows), alpha)
}

// weighted returns the lower triangle of √N K √N, with N the counts. Then α = √N (√N K √N + λI)⁻¹ √N y.
func (v *solver) weighted(sys system) dense.Matrix {
	a := v.matrix.View(0, 0, len(sys.rows), len(sys.rows))
	gatherLower(a, v.K, sys.rows)
	for j, n := range sys.counts {
		if n == 1 {
			continue
		}
		root := math.Sqrt(n)
		simd.Scale(root, a.Row(j)[:j+1])
		for i := j; i < a.Rows; i++ {
			a.Row(i)[j] *= root
		}
	}
	return a
}

func (s system) timesRootCounts(m dense.Matrix) dense.Matrix {
	for i, n := range s.counts {
		simd.Scale(math.Sqrt(n), m.Row(i))
	}
	return m
}

// gatherLower sets the lower triangle of dst to that of the given rows and columns of k.
func gatherLower(dst, k dense.Matrix, rows []int) {
	parallel.Rows(len(rows), len(rows), func(i int) {
		to, from := dst.Row(i)[:i+1], k.Row(rows[i])
		if 16*i > len(from) { // most of the row's cache lines are wanted
			simd.Prefetch(k.Row(rows[min(i+1, len(rows)-1)]))
		}
		for j, col := range rows[:i+1] {
			to[j] = from[col]
		}
	})
}

// safe reports whether the ridge alone keeps the system clear of rounding.
func (s system) safe(ridge float64) bool { return ridge > 16*s.rounding }

// solvable reports whether the matrix with Cholesky factor l is clear of
// rounding. Pivots cannot tell: a singular matrix may have no small one.
func (s system) solvable(l dense.Matrix) bool {
	response := probe(l.Rows)
	factor.CholeskySolve(l, response)
	return s.clearOfRounding(response)
}

// clearOfRounding judges a matrix A by A⁻¹z for the probe z, whose length is about 1 over A's least eigenvalue.
func (s system) clearOfRounding(response dense.Matrix) bool {
	return math.Sqrt(simd.Dot(response.Data, response.Data))*s.rounding < 0.01
}

// probe returns a fixed vector of standard normal entries.
func probe(n int) dense.Matrix {
	z, rng := dense.New(n, 1), rand.New(rand.NewPCG(0, uint64(n)))
	for i := range z.Data {
		z.Data[i] = rng.NormFloat64()
	}
	return z
}
