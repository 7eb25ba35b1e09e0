package factor

import (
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
	stripsAtOnce = 2   // tiles' widths of Qᵀ that a thread takes together
	rowsAtOnce   = 480 // and its rows
)

// Inverses returns the diagonal of (A + μI)⁻¹ and its product with the targets. With B + μI = LLᵀ, that
// diagonal is the squared column norms of L⁻¹Qᵀ: 4n³/3 flops to form Q, and about 110n² for each shift.
// others, which may be empty, has further rows as long as A's.
func (r *Reduction) Inverses(ctx context.Context, shifts []float64, others dense.Matrix) (Inverses, error) {
	n, count, report := r.band.n, r.targets.Rows, phase(ctx, "leave-one-out fits", r.band.n)
	forming := share(n, n+84*len(shifts))
	points := n + others.Rows
	basis := dense.New(n, points)
	err := formBasis(basis.View(0, 0, n, n), r.reflections, report.part(0, forming))
	if err == nil && others.Rows > 0 {
		err = dense.MulThen(ctx, basis.View(0, n, n, others.Rows), basis.View(0, 0, n, n), others.T(), nil)
	}
	if err != nil {
		return Inverses{}, err
	}
	out := Inverses{Diagonal: dense.New(len(shifts), points), Solution: dense.New(len(shifts)*count, points)}
	solutions, steps := dense.New(out.Solution.Rows, n), make([]dense.Matrix, min(shiftsAtOnce, len(shifts)))
	for s := range steps {
		steps[s] = dense.New(r.paddedRows(), width+simd.TileRows)
	}
	for first := 0; first < len(shifts); first += shiftsAtOnce {
		batch := min(shiftsAtOnce, len(shifts)-first)
		definite, err := r.solveBand(ctx, solutions.View(first*count, 0, batch*count, n), shifts[first:][:batch], r.targets,
			func(s int, l bandFactor) { l.steps(steps[s]) })
		if err != nil {
			return Inverses{}, err
		}
		cols := stripsAtOnce * simd.TileCols
		err = parallel.Try(ctx, (points+cols-1)/cols, func(part int) error {
			from, size := part*cols, min(cols, points-part*cols)
			solvedNorms(out.Diagonal.View(first, from, batch, size), steps, definite, basis.View(0, from, n, size))
			return nil
		})
		if err == nil {
			err = report.part(forming, 1)(share(first+batch, len(shifts)))
		}
		if err != nil {
			return Inverses{}, err
		}
		out.Definite = append(out.Definite, definite...)
	}
	return out, dense.MulThen(ctx, out.Solution, solutions, basis, nil)
}

// steps writes forward substitution as products. A tile's height of rows of L is [C D], with D a
// triangle, and those rows of z = L⁻¹x are [−D⁻¹C D⁻¹] times the width rows of z above them and their own of x.
func (l bandFactor) steps(into dense.Matrix) {
	for i := range into.Rows {
		k := i % simd.TileRows
		first, row := i-k, into.Row(i)
		clear(row)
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

// solvedNorms sets each row of norms to the squared column norms of L⁻¹x, given the steps of that row's L if it is definite.
func solvedNorms(norms dense.Matrix, steps []dense.Matrix, definite []bool, x dense.Matrix) {
	const carried = width + 8 // rows: the last of z so far, and the sums of squares
	across, height := simd.TileCols, simd.TileRows
	strips := (x.Cols + across - 1) / across
	room, release := spareWindows.Zeros(1, (height+width+rowsAtOnce+strips*(rowsAtOnce+norms.Rows*carried))*across)
	defer release()
	cut := func(rows int) (part []float64) {
		part, room.Data = room.Data[:rows*across], room.Data[rows*across:]
		return part
	}
	zeros, z, packed, states := cut(height), cut(width+rowsAtOnce), cut(strips*rowsAtOnce), cut(strips*norms.Rows*carried)
	state := func(s, strip int) (window, sums []float64) {
		own := states[(s*strips+strip)*carried*across:]
		return own[:width*across], own[width*across:][:height*across]
	}
	tile := simd.Tile(across)
	for first := 0; first < x.Rows; first += rowsAtOnce {
		rows := min(rowsAtOnce, x.Rows-first)
		if rows < rowsAtOnce {
			clear(packed)
		}
		for strip := range strips {
			simd.CopyBlock(packed[strip*rowsAtOnce*across:], across, x.Data[first*x.Stride+strip*across:], x.Stride, rows, min(across, x.Cols-strip*across))
		}
		for s := range norms.Rows {
			for strip := 0; strip < strips && definite[s]; strip++ {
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
			part := norms.Row(s)[strip*across : min(x.Cols, (strip+1)*across)]
			for i := range height {
				floats.Add(part, sums[i*across:][:len(part)])
			}
		}
	}
}
