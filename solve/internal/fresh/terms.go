package fresh

import (
	"context"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// terms describes fits to all M points: a row for each ridge μ, a column for each
// point. A training point is left out of its own fit.
type terms struct {
	residual dense.Matrix // squared, and summed over the outputs
	spread   dense.Matrix // ‖Gk‖², with G = (K + μI)⁻¹ and k the point's kernel row
}

func (m *Model) newTerms(ridges int) *terms {
	return &terms{dense.New(ridges, len(m.train)), dense.New(ridges, len(m.train))}
}

// rows returns a view of the terms at some of the ridges.
func (t *terms) rows(first, count int) *terms {
	return &terms{t.residual.View(first, 0, count, t.residual.Cols), t.spread.View(first, 0, count, t.spread.Cols)}
}

// A source returns the function that fills fits and moments at some ridges, for a run of points from the first.
// Each ridge in turn has a row of fits for each output, and two rows of moments:
//
//	                  fit     moments
//	training points   μGy     μGᵢᵢ, μ²(G²)ᵢᵢ
//	other points      kᵀGy    (unused), kᵀG²k
type source func(mus []float64, trained bool) summer

type summer func(fits, moments dense.Matrix, first int)

// The sources take so many points and so many (ridge, output) pairs at a time.
const (
	blockPoints = 1920
	blockFits   = 768
)

// compute evaluates the terms at each ridge.
func (m *Model) compute(ctx context.Context, mus []float64) (*terms, error) {
	t, batch := m.newTerms(len(mus)), max(1, blockFits/m.outputs)
	for first := 0; first < len(mus); first += batch {
		part := mus[first:min(first+batch, len(mus))]
		for _, points := range [][]int{m.pool, m.others} {
			if err := m.fill(ctx, t.rows(first, len(part)), part, points); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

// fill sets the terms of the training points, or of the others. A training
// point has the residual (Gy)ᵢ/Gᵢᵢ and the spread (G²)ᵢᵢ/Gᵢᵢ² − 1.
func (m *Model) fill(ctx context.Context, into *terms, mus []float64, points []int) error {
	if len(points) == 0 {
		return nil
	}
	trained, stride := m.train[points[0]] > 0, min(blockPoints, len(m.train))
	sum, fits, moments := m.source(mus, trained), dense.New(len(mus)*m.outputs, stride), dense.New(2*len(mus), stride)
	for len(points) > 0 && ctx.Err() == nil {
		first := points[0]
		count, _ := slices.BinarySearch(points, first+stride)
		part, width := points[:count], points[count-1]+1-first
		sum(fits.View(0, 0, fits.Rows, width), moments.View(0, 0, moments.Rows, width), first)
		parallel.Rows(len(mus), width*m.outputs, func(k int) {
			squares, residual, spread := make([]float64, width), into.residual.Row(k), into.spread.Row(k)
			for c := range m.outputs {
				simd.AddSquaredGaps(squares, fits.Row(k*m.outputs+c), m.heldOut.Row(c)[first:])
			}
			for _, point := range part {
				j := point - first
				residual[point], spread[point] = squares[j], max(0, moments.At(2*k+1, j))
				if own := moments.At(2*k, j); trained {
					residual[point], spread[point] = squares[j]/(own*own), max(0, spread[point]/(own*own)-1)
				}
			}
		})
		points = points[count:]
	}
	return ctx.Err()
}
