package measure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// posterior is a fit on a queue of chosen points A, to which one can be added,
// or from which the oldest can be dropped, by a change of rank one.
// With UᵀU = K_AA + λI and L = U⁻ᵀK_A, the covariance left is C = K − LᵀL.
type posterior struct {
	pool
	ridge  float64
	tested []int     // the points with test weight q
	root   []float64 // √q at those

	chosen []int
	// factor has a row for each chosen point: its rows of L, of U⁻ᵀy and of U, end to end.
	factor [][]float64

	variance   []float64    // Cⱼⱼ at each point
	covariance dense.Matrix // C√Q: trainable points by tested points, less the pending changes
	pending    []change
	residual   dense.Matrix // y − f: outputs by points
}

// change adds sign·llᵀ to C.
type change struct {
	sign      float64
	l, tested []float64 // tested is √q∘l
}

func newPosterior(p pool, ridge float64, capacity int) *posterior {
	s := &posterior{pool: p, ridge: ridge, variance: slices.Clone(p.diagonal), residual: p.y.Transposed()}
	for i, q := range p.test {
		if q > 0 {
			s.tested, s.root = append(s.tested, i), append(s.root, math.Sqrt(q))
		}
	}
	s.covariance = p.k.Take(nil, s.tested)
	parallel.Rows(p.k.Rows, len(s.tested), func(j int) { floats.Mul(s.covariance.Row(j), s.root) })
	for range capacity {
		s.factor = append(s.factor, make([]float64, p.k.Cols+p.y.Cols+capacity))
	}
	return s
}

// add chooses point j: one step of Cholesky's method.
func (s *posterior) add(j int) {
	count, m, width := len(s.chosen), s.k.Cols, s.k.Cols+s.y.Cols
	row := s.factor[count]
	clear(row)
	copy(row, s.k.Row(j))
	copy(row[m:], s.y.Row(j))
	overColumns(count, width, func(from, to int) {
		for _, above := range s.factor[:count] {
			simd.Axpy(-above[j], above[from:to], row[from:to])
		}
	})
	for _, above := range s.factor[:count] {
		above[width+count] = above[j]
	}
	pivot := math.Sqrt(max(row[j], 0) + s.ridge)
	simd.Scale(1/pivot, row[:width])
	row[width+count] = pivot
	s.chosen = append(s.chosen, j)
	s.apply(-1, row)
}

// dropOldest removes the first chosen point. Rotations pass its row down the
// factor, and so keep U triangular without it; what reaches the foot is its share of LᵀL.
func (s *posterior) dropOldest() {
	count, width := len(s.chosen), s.k.Cols+s.y.Cols
	leaving, others := s.factor[0], s.factor[1:count]
	cos, sin := make([]float64, len(others)), make([]float64, len(others))
	for i, row := range others {
		u, v := row[width+i+1:width+count], leaving[width+i+1:width+count]
		length := math.Hypot(u[0], v[0])
		cos[i], sin[i] = u[0]/length, v[0]/length
		rotate(u, v, cos[i], sin[i])
		copy(row[width+i:], u)
	}
	overColumns(count, width, func(from, to int) {
		for i, row := range others {
			rotate(row[from:to], leaving[from:to], cos[i], sin[i])
		}
	})
	copy(s.factor, others)
	s.factor[count-1], s.chosen = leaving, s.chosen[1:]
	s.apply(1, leaving)
}

func rotate(u, v []float64, cos, sin float64) {
	for i, a := range u {
		u[i], v[i] = cos*a+sin*v[i], cos*v[i]-sin*a
	}
}

// overColumns covers a matrix's columns with strips, in parallel when that repays the threads.
func overColumns(rows, cols int, do func(from, to int)) {
	const strip = 256
	parallel.Rows((cols+strip-1)/strip, rows*strip, func(i int) { do(i*strip, min(cols, (i+1)*strip)) })
}

// apply takes a row of the factor out of the fit (sign 1) or into it (sign −1).
func (s *posterior) apply(sign float64, row []float64) {
	l := slices.Clone(row[:s.k.Cols])
	for j := range s.variance {
		s.variance[j] += sign * l[j] * l[j]
	}
	for c := range s.y.Cols {
		simd.Axpy(sign*row[len(l)+c], l, s.residual.Row(c))
	}
	s.pending = append(s.pending, change{sign, l, s.onTested(l)})
}

// onTested returns √q∘v at the tested points.
func (s *posterior) onTested(v []float64) []float64 {
	out := gather(v, s.tested)
	floats.Mul(out, s.root)
	return out
}

// loss returns the error q·r², or without labels the variance q·diag C.
func (s *posterior) loss() float64 {
	if s.y.Cols == 0 {
		return floats.Dot(s.test, s.variance)
	}
	sum := 0.0
	for c := range s.y.Cols {
		r := s.onTested(s.residual.Row(c))
		sum += floats.Dot(r, r)
	}
	return sum
}

// gains returns how far the loss would fall on adding each trainable point. With x its
// row of C√Q and d = Cⱼⱼ + λ, that is 2rⱼ·(x·√q r)/d − rⱼ²x²/d², or without labels x²/d.
// This one pass over C also makes the pending changes.
func (s *posterior) gains() []float64 {
	const block = 16 // rows that stay in cache from their changes to their products
	residuals := dense.New(s.y.Cols, len(s.tested))
	for c := range residuals.Rows {
		copy(residuals.Row(c), s.onTested(s.residual.Row(c)))
	}
	project, gains := projector(residuals), make([]float64, s.k.Rows)
	parallel.Rows((len(gains)+block-1)/block, block*len(s.tested), func(b int) {
		rows := s.covariance.View(b*block, 0, min(block, len(gains)-b*block), len(s.tested))
		var reach [block]float64
		for i := range rows.Rows {
			x := rows.Row(i)
			for _, c := range s.pending {
				simd.Axpy(c.sign*c.l[b*block+i], c.tested, x)
			}
			reach[i] = simd.Dot(x, x)
		}
		dots := project(rows)
		for i := range rows.Rows {
			j := b*block + i
			d := max(s.variance[j], 0) + s.ridge
			if residuals.Rows == 0 {
				gains[j] = reach[i] / d
			}
			for c := range residuals.Rows {
				step := s.residual.At(c, j) / d
				gains[j] += step * (2*dots.At(i, c) - step*reach[i])
			}
		}
	})
	s.pending = s.pending[:0]
	return gains
}

// projector returns the function that gives xrᵀ, in its first columns. A few rows of r do not repay a matrix product.
func projector(r dense.Matrix) func(x dense.Matrix) dense.Matrix {
	if r.Rows < 4 {
		return func(x dense.Matrix) dense.Matrix {
			dots := dense.New(x.Rows, r.Rows)
			for k := range dots.Data {
				dots.Data[k] = simd.Dot(x.Row(k/r.Rows), r.Row(k%r.Rows))
			}
			return dots
		}
	}
	tall := dense.New(r.Cols, (r.Rows+7)&^7) // whole vectors, which the product reads where they lie
	dense.Transpose(tall.View(0, 0, r.Cols, r.Rows), r)
	return func(x dense.Matrix) dense.Matrix {
		dots := dense.New(x.Rows, tall.Cols)
		dense.Mul(dots, 1, x, tall, 0)
		return dots
	}
}
