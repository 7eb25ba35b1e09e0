package iterative

import (
	"context"
	"math/rand/v2"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// clusterSize bounds the points in a block of the preconditioner.
var clusterSize = 768

// preconditioner inverts FFᵀ + B. F is the Nyström factor of some random points, and B is
// K − FFᵀ + λW⁻¹ within clusters of nearby points and 0 between them. With B⁻¹ = VᵀV and H = VF, Woodbury's identity gives
//
//	(FFᵀ + B)⁻¹ = Vᵀ(I − H(I + HᵀH)⁻¹Hᵀ)V.
type preconditioner struct {
	blocks []block
	inner  dense.Matrix // the Cholesky factor of I + HᵀH
	// variances holds 1/(B⁻¹)ᵢᵢ. A point's coefficient times that is roughly its leave-one-out residual.
	variances []float64
}

// block is a cluster's part of a preconditioner.
type block struct {
	rows []int
	v, h dense.Matrix
	// white and shared hold Vr and HᵀVr while the preconditioner is applied to r.
	white, shared dense.Matrix
}

// newPreconditioner reports its progress, and is otherwise silent only if ctx is.
func newPreconditioner(ctx context.Context, s system, rank int, progress func(fraction float64) error) (*preconditioner, error) {
	n := s.x.Rows
	// jitter keeps a block of K positive definite through rounding.
	typical := floats.Sum(s.diagonal) / float64(n)
	jitter := func(point int) float64 { return 1e-10*s.diagonal[point] + 1e-14*typical }
	chosen := rand.New(rand.NewPCG(0, 0)).Perm(n)[:rank]
	pivots := s.x.Take(chosen, nil)
	core, err := s.kernel.Matrix(ctx, pivots)
	if err != nil {
		return nil, err
	}
	for i, point := range chosen {
		core.Row(i)[i] += jitter(point)
	}
	if err := factor.Cholesky(ctx, core); err != nil {
		return nil, singular(err)
	}
	parts := clusters(s.x, sequence(n), clusterSize)
	p := &preconditioner{blocks: make([]block, len(parts)), inner: core, variances: make([]float64, n)}
	var done atomic.Int64
	err = parallel.Try(ctx, len(parts), func(i int) (err error) {
		b := &p.blocks[i]
		b.rows = parts[i]
		x, release := spareSamples.Borrow(len(b.rows), s.x.Cols)
		defer release()
		for j, point := range b.rows {
			copy(x.Row(j), s.x.Row(point))
		}
		if b.h, err = s.kernel.Between(ctx, x, pivots); err != nil {
			return err
		}
		if b.v, err = s.kernel.Matrix(ctx, x); err != nil {
			return err
		}
		dense.SolveRows(core, b.h)
		dense.MulLower(b.v, -1, b.h, b.h.T(), 1)
		for j, point := range b.rows {
			b.v.Row(j)[j] += s.ridge/s.weights[point] + 4*jitter(point)
		}
		if err := b.whiten(ctx, p.variances); err != nil {
			return singular(err)
		}
		return progress(0.7 * float64(done.Add(1)) / float64(len(parts)))
	})
	if err != nil {
		return nil, err
	}
	p.inner.Clear()
	for i := range rank {
		p.inner.Set(i, i, 1)
	}
	for i, b := range p.blocks {
		dense.MulLower(p.inner, 1, b.h.T(), b.h, 1)
		if err := progress(0.7 + 0.3*float64(i)/float64(len(parts))); err != nil {
			return nil, err
		}
	}
	return p, singular(factor.Cholesky(ctx, p.inner))
}

// whiten turns the block's parts of B and F into those of V and H, and sets its variances.
func (b *block) whiten(ctx context.Context, variances []float64) error {
	if err := factor.Cholesky(ctx, b.v); err != nil {
		return err
	}
	dense.SolveLower(b.v, b.h)
	if err := factor.InvertLower(ctx, b.v); err != nil {
		return err
	}
	precisions, zeros := make([]float64, len(b.rows)), make([]float64, len(b.rows))
	for j := range b.rows {
		simd.AddSquaredGaps(precisions, b.v.Row(j), zeros)
	}
	for j, point := range b.rows {
		variances[point] = 1 / precisions[j]
	}
	return nil
}

// apply sets each of out to the preconditioner times its vector.
func (p *preconditioner) apply(out, vectors [][]float64) {
	count, rank := len(vectors), p.inner.Rows
	parallel.For(len(p.blocks), func(i int) {
		b := &p.blocks[i]
		if b.white.Rows < count {
			b.white, b.shared = dense.New(count, len(b.rows)), dense.New(count, rank)
		}
		white, shared := b.white.View(0, 0, count, len(b.rows)), b.shared.View(0, 0, count, rank)
		own, release := spareStrips.Borrow(count, len(b.rows))
		defer release()
		for c, v := range vectors {
			for j, point := range b.rows {
				own.Set(c, j, v[point])
			}
		}
		dense.PairSerial(white, own, b.v.T(), 0, simd.Tile, nil)
		dense.PairSerial(shared, white, b.h, 0, simd.Tile, nil)
	})
	sum, shared := dense.New(count, rank), dense.New(rank, count)
	for _, b := range p.blocks {
		simd.Axpy(-1, b.shared.Data[:count*rank], sum.Data)
	}
	dense.Transpose(shared, sum)
	factor.CholeskySolve(p.inner, shared)
	dense.Transpose(sum, shared)
	parallel.For(len(p.blocks), func(i int) {
		b := &p.blocks[i]
		white := b.white.View(0, 0, count, len(b.rows))
		own, release := spareStrips.Borrow(count, len(b.rows))
		defer release()
		dense.PairSerial(white, sum, b.h.T(), 1, simd.Tile, nil)
		dense.PairSerial(own, white, b.v, 0, simd.Tile, nil)
		for c, v := range out {
			for j, point := range b.rows {
				v[point] = own.At(c, j)
			}
		}
	})
}
