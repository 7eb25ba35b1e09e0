package iterative

import (
	"context"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// clusterSize bounds the points in a block of the preconditioner.
var clusterSize = 512

// preconditioner inverts FFᵀ + B. F is the Nyström factor on the centres of small clusters, which serve better than
// random points. B is
// K − FFᵀ + λW⁻¹ within larger clusters and 0 between them.
// With B⁻¹ = VᵀV and H = VF, Woodbury's identity gives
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
	v    dense.Matrix
	// h is rounded to single precision. The inner matrix is made of it as rounded, so the identity holds exactly.
	h []float32
	// These hold r, Vr and HᵀVr while the preconditioner is applied to r.
	own, white, shared dense.Matrix
}

func newPreconditioner(ctx context.Context, s system, rank int, progress func(fraction float64) error) (*preconditioner, error) {
	n := s.x.Rows
	parts, landmarks := clusters(s.x, dense.Sequence(n), clusterSize), dense.New(rank, s.x.Cols)
	before := make([]int, len(parts)+1)
	for i, rows := range parts {
		before[i+1] = before[i] + len(rows)
	}
	parallel.For(len(parts), func(i int) {
		from, to := before[i]*rank/n, before[i+1]*rank/n
		centres(landmarks.View(from, 0, to-from, s.x.Cols), s.x, parts[i])
	})
	core, err := s.kernel.Matrix(ctx, landmarks)
	if err != nil {
		return nil, err
	}
	// jitter keeps a block of K positive definite through rounding.
	typical := floats.Sum(s.diagonal) / float64(n)
	jitter := func(diagonal float64) float64 { return 1e-10*diagonal + 1e-14*typical }
	for i := range rank {
		core.Row(i)[i] += jitter(core.At(i, i))
	}
	if err := factor.Cholesky(ctx, core); err != nil {
		return nil, singular(err)
	}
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
		f, err := s.kernel.Between(ctx, x, landmarks)
		if err != nil {
			return err
		}
		if b.v, err = s.kernel.Matrix(ctx, x); err != nil {
			return err
		}
		dense.SolveRows(core, f)
		dense.MulLower(b.v, -1, f, f.T(), 1)
		for j, point := range b.rows {
			b.v.Row(j)[j] += s.ridge/s.weights[point] + 4*jitter(s.diagonal[point])
		}
		if err := b.whiten(ctx, f, p.variances); err != nil {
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
		b.stripsOfH(256, func(h dense.Matrix, _ int) { dense.MulLower(p.inner, 1, h.T(), h, 1) })
		if err := progress(0.7 + 0.3*float64(i)/float64(len(parts))); err != nil {
			return nil, err
		}
	}
	return p, singular(factor.Cholesky(ctx, p.inner))
}

// whiten turns the block's parts of B and F into those of V and H, and sets its variances.
func (b *block) whiten(ctx context.Context, f dense.Matrix, variances []float64) error {
	if err := factor.Cholesky(ctx, b.v); err != nil {
		return err
	}
	dense.SolveLower(b.v, f)
	b.h = dense.Singles(f.Rows * f.Cols)
	simd.Convert(b.h, f.Data)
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

var spareStrips dense.Spare

// stripsOfH hands over the block's part of H in double precision, so many rows at a time.
func (b *block) stripsOfH(height int, use func(h dense.Matrix, row int)) {
	rank := len(b.h) / len(b.rows)
	space, release := spareStrips.Borrow(height, rank)
	defer release()
	for row := 0; row < len(b.rows); row += height {
		h := space.View(0, 0, min(height, len(b.rows)-row), rank)
		for i := range h.Rows {
			simd.Convert(h.Row(i), b.h[(row+i)*rank:][:rank])
		}
		use(h, row)
	}
}

// apply sets each of out to the preconditioner times its vector.
func (p *preconditioner) apply(out, vectors [][]float64) {
	// The vectors are columns, padded to whole lanes, so that the products read V and H where they lie.
	width, rank := (len(vectors)+simd.Lanes-1)/simd.Lanes*simd.Lanes, p.inner.Rows
	mul := func(c dense.Matrix, a dense.Operand, b dense.Matrix, beta float64) {
		dense.PairSerial(c, a, b, beta, simd.Tile, nil)
	}
	parallel.For(len(p.blocks), func(i int) {
		b := &p.blocks[i]
		if b.white.Cols < width {
			b.own, b.white, b.shared = dense.New(len(b.rows), width), dense.New(len(b.rows), width), dense.New(rank, width)
		}
		for _, m := range []*dense.Matrix{&b.own, &b.white, &b.shared} {
			*m = dense.Wrap(m.Rows, width, m.Data)
		}
		b.own.Clear()
		for c, v := range vectors {
			for j, point := range b.rows {
				b.own.Set(j, c, v[point])
			}
		}
		mul(b.white, b.v, b.own, 0)
		b.shared.Clear()
		b.stripsOfH(32, func(h dense.Matrix, row int) { mul(b.shared, h.T(), b.white.View(row, 0, h.Rows, width), 1) })
	})
	shared := p.blocks[0].shared
	for _, b := range p.blocks[1:] {
		simd.Axpy(1, b.shared.Data, shared.Data)
	}
	factor.CholeskySolve(p.inner, shared)
	simd.Scale(-1, shared.Data)
	parallel.For(len(p.blocks), func(i int) {
		b := p.blocks[i]
		b.stripsOfH(32, func(h dense.Matrix, row int) { mul(b.white.View(row, 0, h.Rows, width), h, shared, 1) })
		mul(b.own, b.v.T(), b.white, 0)
		for c, v := range out {
			for j, point := range b.rows {
				v[point] = b.own.At(j, c)
			}
		}
	})
}
