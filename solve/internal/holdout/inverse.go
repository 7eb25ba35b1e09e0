package holdout

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// inverse is G = UUᵀ on the first training rows, as α = Uz and each group's block G_gg. It grows by columns of U.
type inverse struct {
	u, z          dense.Matrix
	starts        []int
	size, columns int
	alpha         dense.Matrix
	blocks        []dense.Matrix // their lower triangles
	// Where K is singular, G has the further term N/λ, and null holds the projector N in the same way.
	null  *inverse
	ridge float64
}

func (s *shuffle) newInverse(u, z dense.Matrix) *inverse {
	g := &inverse{u: u, z: z, starts: s.starts, alpha: dense.New(u.Rows, s.Y.Cols)}
	entries := 0
	for k := 0; s.starts[k] < u.Rows; k++ {
		n := min(s.starts[k+1], u.Rows) - s.starts[k]
		g.blocks, entries = append(g.blocks, dense.Matrix{Rows: n}), entries+n*n
	}
	space := make([]float64, entries)
	for k, block := range g.blocks {
		g.blocks[k], space = dense.Wrap(block.Rows, block.Rows, space), space[block.Rows*block.Rows:]
	}
	return g
}

// groups returns the number of groups in the fit. The last may be in it only in part.
func (g *inverse) groups() int {
	count, _ := slices.BinarySearch(g.starts, g.size)
	return count
}

// group returns where a group's rows in the fit begin, and their block.
func (g *inverse) group(k int) (start int, block dense.Matrix) {
	n := min(g.starts[k+1], g.size) - g.starts[k]
	return g.starts[k], g.blocks[k].View(0, 0, n, n)
}

// extend takes in the first so many rows and columns of U. The new rows are zero in the columns taken before.
func (g *inverse) extend(size, columns int) {
	const fewRows = 12 // a product of fewer is quicker by dots
	added, z := g.u.View(0, g.columns, size, columns-g.columns), g.z.View(g.columns, 0, columns-g.columns, g.z.Cols)
	if g.size, g.columns = size, columns; added.Empty() {
		return
	}
	dense.Mul(g.alpha.View(0, 0, size, z.Cols), 1, added, z, 1)
	parallel.Rows(g.groups(), added.Cols*size/g.groups(), func(k int) {
		start, block := g.group(k)
		if block.Rows > fewRows {
			rows := added.View(start, 0, block.Rows, added.Cols)
			dense.MulLower(block, 1, rows, rows.T(), 1)
			return
		}
		for i := range block.Rows {
			for j := range i + 1 {
				block.Row(i)[j] += simd.Dot(added.Row(start+i), added.Row(start+j))
			}
		}
	})
}

func (g *inverse) trace() (sum float64) {
	for _, block := range g.blocks {
		for i := range block.Rows {
			sum += block.At(i, i)
		}
	}
	return sum
}

// residuals returns each training row's residual under the fit that leaves its group out.
func (g *inverse) residuals(ctx context.Context) (dense.Matrix, error) {
	const batch = 512 // rows
	r := g.alpha.View(0, 0, g.size, g.alpha.Cols).Clone()
	pieces := (g.size + batch - 1) / batch
	return r, parallel.Try(ctx, pieces, func(piece int) error {
		for k := piece * g.groups() / pieces; k < (piece+1)*g.groups()/pieces; k++ {
			start, block := g.group(k)
			if err := g.leaveOut(ctx, k, block, r.View(start, 0, block.Rows, r.Cols)); err != nil {
				return err
			}
		}
		return nil
	})
}

// leaveOut turns a group's α into (G_gg)⁻¹α.
func (g *inverse) leaveOut(ctx context.Context, k int, block, alpha dense.Matrix) error {
	switch {
	case g.null != nil:
		return g.leaveOutSingular(k, block, alpha)
	case block.Rows == 1:
		simd.Scale(1/block.At(0, 0), alpha.Row(0))
		return nil
	}
	l := block.Clone()
	err := factor.Cholesky(ctx, l)
	if err == nil {
		factor.CholeskySolve(l, alpha)
	}
	return err
}

// leaveOutSingular solves (G_gg + N_gg/λ) r = α_g + (Ny)_g/λ, also in the limit of λ = 0.
// In the eigenvectors of N_gg, each equation that has a part over λ is multiplied by λ.
func (g *inverse) leaveOutSingular(k int, block, alpha dense.Matrix) error {
	const rounding = 1e-14
	start, projector := g.null.group(k)
	var eigen mat.EigenSym
	if !eigen.Factorize(symmetric(projector), true) {
		return factor.ErrNotFinite
	}
	var v, left, right, unfitted, r mat.Dense
	eigen.VectorsTo(&v)
	left.Product(v.T(), symmetric(block), &v)
	right.Mul(v.T(), general(alpha))
	unfitted.Mul(v.T(), general(g.null.alpha.View(start, 0, alpha.Rows, alpha.Cols)))
	for i, share := range eigen.Values(nil) {
		equation, side := left.RawRowView(i), right.RawRowView(i)
		if share > rounding {
			simd.Scale(g.ridge, equation)
			simd.Scale(g.ridge, side)
			simd.Axpy(1, unfitted.RawRowView(i), side)
			equation[i] += share
		}
		unit := 1 / math.Abs(equation[i])
		simd.Scale(unit, equation)
		simd.Scale(unit, side)
	}
	if err := r.Solve(&left, &right); err != nil {
		return fmt.Errorf("a group's held-out fit is lost in rounding, as the %w; try a larger `Ridge`", err)
	}
	general(alpha).Mul(&v, &r)
	return nil
}

func general(m dense.Matrix) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General(m))
	return &d
}

// symmetric returns the matrix that has m's lower triangle.
func symmetric(m dense.Matrix) *mat.SymDense { return mat.NewSymDense(m.Rows, m.Transposed().Data) }
