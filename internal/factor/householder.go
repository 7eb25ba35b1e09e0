package factor

import (
	"math"
	"runtime"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// householder overwrites x with the v for which I − vvᵀ is orthogonal and maps
// x to (beta, 0, …, 0). v is zero when x has that form already.
func householder(x []float64) (beta float64) {
	head, tail := x[0], simd.Dot(x[1:], x[1:])
	if tail < negligible*negligible {
		clear(x)
		return head
	}
	beta = -math.Copysign(math.Sqrt(head*head+tail), head)
	x[0] = head - beta
	simd.Scale(1/math.Sqrt(-beta*x[0]), x)
	return beta
}

// accumulate sets u so that I − uᵀv is the product, in order, of the
// reflections in the rows of v: u = S⁻¹v, where S is vvᵀ below the diagonal and
// 1 on it (Joffrain et al. 2006). s is scratch for S.
func accumulate(u, v, s dense.Matrix) {
	dense.MulLower(s, 1, v, v.T(), 0)
	for i := range s.Rows {
		// Half of |v|² is 1 but for rounding, and keeps the product closer to orthogonal.
		if s.Row(i)[i] /= 2; s.At(i, i) == 0 {
			s.Set(i, i, 1)
		}
	}
	dense.Copy(u, v)
	dense.SolveLower(s, u)
}

// reflectRows sets x = x(I − uᵀv). scratch has a row for each of x and a column for each row of u.
func reflectRows(x, u, v, scratch dense.Matrix) {
	// Each part stays in one thread's cache from the first product to the second.
	parts := max(1, min(x.Rows/240, runtime.GOMAXPROCS(0)))
	parallel.For(parts, func(p int) {
		from, to := p*x.Rows/parts, (p+1)*x.Rows/parts
		rows, dots := x.View(from, 0, to-from, x.Cols), scratch.View(from, 0, to-from, scratch.Cols)
		dense.Mul(dots, 1, rows, u.T(), 0)
		dense.Mul(rows, -1, dots, v, 1)
	})
}
