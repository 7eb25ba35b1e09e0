package fresh

import (
	"context"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// terms describes fits to all M points: a row for each ridge μ, a column for each
// point. A training point is left out of its own fit.
type terms struct {
	residual dense.Matrix // squared, and summed over the outputs
	spread   dense.Matrix // ‖Gk‖², with G = (K + μI)⁻¹ and k the point's kernel row
}

func newTerms(ridges, points int) *terms {
	return &terms{dense.New(ridges, points), dense.New(ridges, points)}
}

// rows returns a view of the terms at some of the ridges.
func (t *terms) rows(first, count int) *terms {
	return &terms{t.residual.View(first, 0, count, t.residual.Cols), t.spread.View(first, 0, count, t.spread.Cols)}
}

// The products take so many points and so many (ridge, output) pairs at a time.
const (
	blockPoints = 1920
	blockFits   = 768
)

// compute evaluates the terms at each ridge, for 2M(C + 2) flops a ridge and point.
func (m *Model) compute(ctx context.Context, mus []float64) (*terms, error) {
	t := newTerms(len(mus), m.vectors.Cols)
	batch := max(1, blockFits/m.targets.Cols)
	for first := 0; first < len(mus); first += batch {
		part := mus[first:min(first+batch, len(mus))]
		into := t.rows(first, len(part))
		if err := m.leaveOneOut(ctx, part, into); err != nil {
			return nil, err
		}
		if err := m.predictOthers(ctx, part, into); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// leaveOneOut fills the training points' terms. With h = μ/(s + μ), the residual
// is Σφah/Σφ²h and the spread is (G²)ᵢᵢ/Gᵢᵢ² − 1.
func (m *Model) leaveOneOut(ctx context.Context, mus []float64, into *terms) error {
	kept := func(s, mu float64) float64 { return mu / (s + mu) }
	return m.eachSums(ctx, m.pool, mus, kept, func(k, point int, sums modeSums) {
		squares := 0.0
		for c := range m.targets.Cols {
			squares += sums.fit(c) * sums.fit(c)
		}
		into.residual.Set(k, point, squares/(sums.first*sums.first))
		into.spread.Set(k, point, max(0, sums.second/(sums.first*sums.first)-1))
	})
}

// predictOthers fills the other points' terms. With d = s/(s + μ), the
// prediction is Σφad and the spread is Σφ²d²/M.
func (m *Model) predictOthers(ctx context.Context, mus []float64, into *terms) error {
	learnt := func(s, mu float64) float64 { return s / (s + mu) }
	return m.eachSums(ctx, m.others, mus, learnt, func(k, point int, sums modeSums) {
		squares := 0.0
		for c, y := range m.targets.Row(point) {
			squares += (y - sums.fit(c)) * (y - sums.fit(c))
		}
		into.residual.Set(k, point, squares)
		into.spread.Set(k, point, sums.second)
	})
}

// modeSums holds one point's sums over the modes, for one filter f.
type modeSums struct {
	first, second float64 // Σφ²f/M and Σφ²f²/M
	fits          []float64
	stride        int
}

// fit returns Σφaf for an output.
func (s modeSums) fit(output int) float64 { return s.fits[output*s.stride] }

// eachSums hands use the sums for the kth ridge and each of the points, which ascend.
func (m *Model) eachSums(ctx context.Context, points []int, mus []float64, filter func(s, mu float64) float64,
	use func(k, point int, sums modeSums)) error {
	if len(points) == 0 {
		return nil
	}
	modes, outputs := m.Rows(), m.targets.Cols
	filtered, powers := m.filters(mus, filter)
	stride := min(blockPoints, m.vectors.Cols)
	fits, moments := dense.New(filtered.Rows, stride), dense.New(powers.Rows, stride)
	for len(points) > 0 {
		first := points[0]
		count, _ := slices.BinarySearch(points, first+stride)
		part, width := points[:count], points[count-1]+1-first
		phi := m.vectors.View(0, first, modes, width)
		dense.Mul(fits.View(0, 0, fits.Rows, width), 1, filtered, phi, 0)
		dense.MulSquared(moments.View(0, 0, moments.Rows, width), 1/float64(modes), powers, phi)
		parallel.Rows(len(mus), width*outputs, func(k int) {
			for _, point := range part {
				j := point - first
				use(k, point, modeSums{moments.At(2*k, j), moments.At(2*k+1, j), fits.Data[k*outputs*stride+j:], stride})
			}
		})
		points = points[count:]
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// filters returns, for each ridge in turn, a row of af for each output, and the rows f and f².
func (m *Model) filters(mus []float64, filter func(s, mu float64) float64) (filtered, powers dense.Matrix) {
	modes, outputs := m.Rows(), m.targets.Cols
	filtered, powers = dense.New(len(mus)*outputs, modes), dense.New(2*len(mus), modes)
	parallel.Rows(len(mus), modes*outputs, func(k int) {
		f, squares := powers.Row(2*k), powers.Row(2*k+1)
		for mode, s := range m.eigenvalues {
			f[mode] = filter(s, mus[k])
			squares[mode] = f[mode] * f[mode]
		}
		for c := range outputs {
			row := filtered.Row(k*outputs + c)
			for mode, a := range m.coefficients.Row(c) {
				row[mode] = a * f[mode]
			}
		}
	})
	return filtered, powers
}
