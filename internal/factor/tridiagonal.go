package factor

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// divider finds the eigensystem of a tridiagonal matrix by divide and conquer
// (Cuppen 1981). To merge two halves it needs only the first and last entries of
// their eigenvectors, so each eigenvalue's row holds either the eigenvector, or
// those two entries and then the eigenvector's products with some targets.
type divider struct {
	values, offDiagonal []float64
	rows                dense.Matrix
	projecting          bool
	scratch             dense.Matrix // each block uses its own rows
	report              reporter
	done                atomic.Int64 // multiplications in large merges
}

// tridiagonalEigen is Eigen for a tridiagonal matrix that is to be multiplied by scale.
func tridiagonalEigen(diagonal, offDiagonal []float64, scale float64, report reporter) ([]float64, dense.Matrix, error) {
	n := len(diagonal)
	d := divider{rows: dense.New(n, n), report: report}
	err := d.solve(diagonal, offDiagonal, scale)
	return d.values, d.rows, err
}

// tridiagonalProject is the same for Project, with the targets in rows.
func tridiagonalProject(diagonal, offDiagonal []float64, scale float64, targets dense.Matrix, report reporter) ([]float64, dense.Matrix, error) {
	n := len(diagonal)
	d := divider{rows: dense.New(n, 2+targets.Rows), projecting: true, report: report}
	coefficients := d.rows.View(0, 2, n, targets.Rows)
	dense.Transpose(coefficients, targets)
	err := d.solve(diagonal, offDiagonal, scale)
	return d.values, coefficients.Clone(), err
}

func (d *divider) solve(diagonal, offDiagonal []float64, scale float64) error {
	n := len(diagonal)
	if n == 0 {
		return nil
	}
	both := slices.Concat(diagonal, offDiagonal[:n-1])
	own, err := normalise(context.Background(), 1, len(both), func(int) []float64 { return both })
	if err != nil {
		return err
	}
	d.values, d.offDiagonal = both[:n:n], both[n:]
	d.scratch = dense.New(n, mergeScratch(n, d.rows.Cols))
	if err := d.divide(0, n); err != nil {
		return err
	}
	d.sort()
	simd.Scale(own, d.values)
	simd.Scale(scale, d.values)
	return d.report(1)
}

// divide solves the block of rows [from, to), as two halves and a matrix of rank one.
func (d *divider) divide(from, to int) error {
	if to-from == 1 {
		if d.projecting {
			copy(d.rows.Row(from), []float64{1, 1})
		} else {
			d.rows.Set(from, from, 1)
		}
		return nil
	}
	middle := (from + to) / 2
	if to-from > 48 { // whole tiles and cache lines
		middle = from + (to-from+24)/48*24
	}
	link := d.offDiagonal[middle-1]
	d.values[middle-1] -= math.Abs(link)
	d.values[middle] -= math.Abs(link)
	var first, second error
	if to-from > 128 {
		parallel.Do(func() { first = d.divide(from, middle) }, func() { second = d.divide(middle, to) })
	} else {
		first, second = d.divide(from, middle), d.divide(middle, to)
	}
	if err := cmp.Or(first, second); err != nil {
		return err
	}
	return d.newMerge(from, middle, to, link).run()
}

// advance reports more work done, as a share of all that there is when nothing deflates.
func (d *divider) advance(multiplications int) error {
	all := math.Pow(float64(d.rows.Rows), 2) * float64(d.rows.Cols) * 2
	if !d.projecting {
		all /= 3
	}
	return d.report(min(1, float64(d.done.Add(int64(multiplications)))/all))
}

// sort puts the largest value first, and moves the rows to match.
func (d *divider) sort() {
	order := ascending(d.values)
	slices.Reverse(order)
	var swaps [][2]int
	for start := range order {
		i := start
		for order[i] != start {
			next := order[i]
			swaps = append(swaps, [2]int{i, next})
			d.values[i], d.values[next] = d.values[next], d.values[i]
			order[i], i = i, next
		}
		order[i] = i
	}
	byColumns(d.rows, func(part dense.Matrix) {
		held := make([]float64, part.Cols)
		for _, swap := range swaps {
			x, y := part.Row(swap[0]), part.Row(swap[1])
			copy(held, x)
			copy(x, y)
			copy(y, held)
		}
	})
}

// ascending returns the indices that sort values.
func ascending(values []float64) []int {
	order := dense.Sequence(len(values))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	return order
}

// byColumns shares out work that must visit the rows of m in order.
func byColumns(m dense.Matrix, do func(part dense.Matrix)) {
	const cols = 256
	parallel.For((m.Cols+cols-1)/cols, func(i int) { do(m.View(0, i*cols, m.Rows, min(cols, m.Cols-i*cols))) })
}
