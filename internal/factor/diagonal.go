package factor

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// Inverses holds parts of G = (A + μI)⁻¹ for each of some shifts μ.
// Point i, left out of a ridge regression, has the residual (Gy)ᵢ/Gᵢᵢ.
type Inverses struct {
	Definite []bool       // where A + μI is not positive definite, the rest is zero
	Diagonal dense.Matrix // a row for each shift: Gᵢᵢ, then kᵀGk for each other row k
	Solution dense.Matrix // a row for each shift and target, in the order of [Reduction.Solve]: Gy, then each kᵀGy
}

const (
	shiftsAtOnce = 8   // their factors stay in the last cache while Q goes by
	stripsAtOnce = 2   // tiles' widths of points that a thread takes together
	rowsAtOnce   = 480 // and rows of L
)

// Inverses returns the diagonal of (A + μI)⁻¹ and its product with the targets. With B + μI = LLᵀ, that diagonal
// is the squared column norms of L⁻¹Qᵀ, about 110n² flops for each shift. For a large matrix an entry is good to
// six or seven digits: see basis. others, which may be empty, has further rows as long as A's, and is overwritten.
func (r *Reduction) Inverses(ctx context.Context, shifts []float64, others dense.Matrix) (Inverses, error) {
	return r.inverses(ctx, shifts, others, r.singleSuffices(ctx, shifts))
}

func (r *Reduction) inverses(ctx context.Context, shifts []float64, others dense.Matrix, single bool) (out Inverses, err error) {
	n, report := r.band.n, phase(ctx, "leave-one-out fits", r.band.n)
	points, forming := n+others.Rows, share(n, n+160*len(shifts))
	out = Inverses{Diagonal: dense.New(len(shifts), points), Solution: dense.New(len(shifts)*r.targets.Rows, points)}
	solutions := out.Solution.View(0, 0, out.Solution.Rows, n)
	if out.Definite, err = r.solveBand(ctx, solutions, shifts, r.targets); err != nil {
		return Inverses{}, err
	}
	if others.Rows > 0 {
		if err := applyBandReflections(others, r.reflections, true, func(float64) error { return ctx.Err() }); err != nil {
			return Inverses{}, err
		}
		dense.Mul(out.Solution.View(0, n, solutions.Rows, others.Rows), 1, solutions, others.T(), 0)
	}

	size := width * min(5, 1+n/768)
	q, scratch := newBasis(n, size, single), dense.New(solutions.Rows, size)
	err = eachReflectionBlock(r.reflections, size, false, func(b reflectionBlock) error {
		parallel.Do(
			func() { q.reflect(b) },
			func() {
				reflectRows(solutions.View(0, b.from, solutions.Rows, n-b.from), b.v, b.u, scratch.View(0, 0, scratch.Rows, b.v.Rows))
			})
		return report.part(0, forming)(cube(n+width-b.from, n))
	})
	if err != nil {
		return Inverses{}, err
	}
	return out, r.quadraticForms(ctx, out.Diagonal, shifts, report.part(forming, 1), func(dst []float64, point, from int) {
		if point < n {
			q.read(dst, point, from)
		} else {
			copy(dst, others.Row(point - n)[from:])
		}
	})
}

// vectorReader sets dst to the entries of a point's vector from the given one on.
type vectorReader func(dst []float64, point, from int)

// quadraticForms sets forms to xᵀ(B + μI)⁻¹x, with a row for each shift μ and a column for each point's x.
func (r *Reduction) quadraticForms(ctx context.Context, forms dense.Matrix, shifts []float64, report reporter, read vectorReader) error {
	steps := make([]dense.Matrix, min(shiftsAtOnce, len(shifts)))
	for s := range steps {
		steps[s] = dense.New(r.paddedRows(), width+simd.TileRows)
	}
	for first := 0; first < len(shifts); first += shiftsAtOnce {
		batch := min(shiftsAtOnce, len(shifts)-first)
		if _, err := r.eachFactor(ctx, shifts[first:][:batch], func(s int, l bandFactor, definite bool) {
			if steps[s].Clear(); definite {
				l.steps(steps[s])
			}
		}); err != nil {
			return err
		}
		cols := stripsAtOnce * simd.TileCols
		err := parallel.Try(ctx, (forms.Cols+cols-1)/cols, func(part int) error {
			point := part * cols
			solvedNorms(forms.View(first, point, batch, min(cols, forms.Cols-point)), steps, r.band.n,
				func(dst []float64, i, from int) { read(dst, point+i, from) })
			return nil
		})
		if err := cmp.Or(err, report(share(first+batch, len(shifts)))); err != nil {
			return err
		}
	}
	return nil
}

// steps writes forward substitution as products, over zeros. A tile's height of rows of L is [C D], with D a
// triangle, and those rows of z = L⁻¹x are [−D⁻¹C D⁻¹] times the width rows of z above them and their own of x.
func (l bandFactor) steps(into dense.Matrix) {
	for i := range into.Rows {
		k := i % simd.TileRows
		first, row := i-k, into.Row(i)
		for j := i - width; j < first; j++ {
			row[j-first+width] = -l.from(i, j)[0]
		}
		row[width+k] = 1
		for j := first; j < i; j++ {
			simd.Axpy(-l.from(i, j)[0], into.Row(j), row)
		}
		simd.Scale(1/l.from(i, i)[0], row)
	}
}

var spareWindows dense.Spare

// solvedNorms sets each row of norms to ‖L⁻¹x‖² for each point's x of n entries, given the steps of that row's L.
func solvedNorms(norms dense.Matrix, steps []dense.Matrix, n int, read vectorReader) {
	const carried = width + 8 // rows: the last of z so far, and the sums of squares
	across, height := simd.TileCols, simd.TileRows
	strips := (norms.Cols + across - 1) / across
	room, release := spareWindows.Zeros(1, (height+width+2*rowsAtOnce+strips*(rowsAtOnce+norms.Rows*carried))*across)
	defer release()
	cut := func(rows int) (part []float64) {
		part, room.Data = room.Data[:rows*across], room.Data[rows*across:]
		return part
	}
	zeros, z, packed, states := cut(height), cut(width+rowsAtOnce), cut(strips*rowsAtOnce), cut(strips*norms.Rows*carried)
	vectors := dense.Wrap(across, rowsAtOnce, cut(rowsAtOnce))
	state := func(s, strip int) (window, sums []float64) {
		own := states[(s*strips+strip)*carried*across:]
		return own[:width*across], own[width*across:][:height*across]
	}
	tile := simd.Tile(across)
	for first := 0; first < n; first += rowsAtOnce {
		rows := min(rowsAtOnce, n-first)
		if rows < rowsAtOnce {
			clear(packed)
		}
		for strip := range strips {
			points := min(across, norms.Cols-strip*across)
			for i := range points {
				read(vectors.Row(i)[:rows], strip*across+i, first)
			}
			simd.Transpose(packed[strip*rowsAtOnce*across:], across, vectors.Data, vectors.Stride, points, rows)
		}
		for s := range norms.Rows {
			for strip := range strips {
				window, sums := state(s, strip)
				copy(z, window)
				for i, l := 0, steps[s]; i < rows; i += height {
					own := z[(width+i)*across:][:height*across]
					copy(own, packed[(strip*rowsAtOnce+i)*across:])
					tile(l.Cols, &l.Row(first + i)[0], l.Stride, 1, 2*height*l.Stride, &z[i*across], across, &own[0], across, 1, 0)
					simd.AddSquaredGaps(sums, own, zeros)
				}
				copy(window, z[rowsAtOnce*across:])
			}
		}
	}
	for s := range norms.Rows {
		for strip := range strips {
			_, sums := state(s, strip)
			part := norms.Row(s)[strip*across : min(norms.Cols, (strip+1)*across)]
			for i := range height {
				floats.Add(part, sums[i*across:][:len(part)])
			}
		}
	}
}
