package fresh

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// terms describes fits to all M points: a row for each ridge μ, a column for each
// point. A training point is left out of its own fit.
type terms struct {
	residual dense.Matrix // squared, and summed over the outputs
	spread   dense.Matrix // ‖Gk‖², with G = (K + μI)⁻¹ and k the point's kernel row
}

func (m *Model) newTerms(ridges int) *terms {
	points := m.vectors.Cols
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
	t := m.newTerms(len(mus))
	batch := max(1, blockFits/m.targets.Cols)
	if m.condensing(len(mus)) {
		batch = len(mus)
	}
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
	outputs, route := m.targets.Cols, m.sumsByMode
	if m.condensing(len(mus)) {
		route = m.sumsByNode
	}
	stride, sum := route(mus, filter)
	fits, moments := dense.New(len(mus)*outputs, stride), dense.New(2*len(mus), stride)
	for len(points) > 0 {
		first := points[0]
		count, _ := slices.BinarySearch(points, first+stride)
		part, width := points[:count], points[count-1]+1-first
		sum(fits, moments, m.vectors.View(0, first, m.Rows(), width))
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

// summer fills the first columns of fits and moments with the sums at the points that phi holds.
// Each ridge in turn has a row of fits for each output, and two rows of moments.
type summer func(fits, moments, phi dense.Matrix)

// sumsByMode returns a summer, and the width of the matrices that it fills.
func (m *Model) sumsByMode(mus []float64, filter func(s, mu float64) float64) (width int, sum summer) {
	values, powers := filterValues(m.eigenvalues, mus, filter)
	filtered := timesCoefficients(values, m.coefficients)
	return min(blockPoints, m.vectors.Cols), func(fits, moments, phi dense.Matrix) {
		dense.MulWithSquares(fits.View(0, 0, fits.Rows, phi.Cols), filtered,
			moments.View(0, 0, moments.Rows, phi.Cols), 1/float64(m.Rows()), powers, phi)
	}
}

// filterValues returns the row f for each ridge, and the rows f and f² for each in turn.
func filterValues(eigenvalues, mus []float64, filter func(s, mu float64) float64) (values, powers dense.Matrix) {
	n := len(eigenvalues)
	pairs := dense.New(len(mus), 2*n)
	parallel.Rows(len(mus), 4*n, func(k int) {
		row := pairs.Row(k)
		for i, s := range eigenvalues {
			row[i] = filter(s, mus[k])
			row[n+i] = row[i] * row[i]
		}
	})
	return pairs.View(0, 0, len(mus), n), dense.Wrap(2*len(mus), n, pairs.Data)
}

// timesCoefficients returns, for each row f in turn, a row of af for each output.
func timesCoefficients(rows, coefficients dense.Matrix) dense.Matrix {
	out := dense.New(rows.Rows*coefficients.Rows, rows.Cols)
	parallel.Rows(out.Rows, out.Cols, func(i int) {
		floats.MulTo(out.Row(i), rows.Row(i/coefficients.Rows), coefficients.Row(i%coefficients.Rows))
	})
	return out
}
