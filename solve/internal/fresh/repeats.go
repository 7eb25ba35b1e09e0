package fresh

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// repeats describes training rows of which some have the same row of K, or nearly.
//
// Each repeat adds an eigenvalue at or near zero, which the formula would take for a kernel
// of low rank, and so put a peak at P = rank. Real fits have none, since P rows
// hold fewer than P distinct points. So μ is found among the distinct points.
type repeats struct {
	distinct modes
	groups   []float64 // at n, the number of distinct points that n rows hold
}

// findRepeats returns nil when the training rows are all distinct.
func (m *Model) findRepeats() *repeats {
	// Near repeats show as a gap in the spectrum. Chance leaves one before the last few modes, too.
	const gap, fewest = 2, 12
	for r := max(1, m.Rows()/10); r <= m.Rows()-fewest && m.eigenvalues[r] > 0; r++ {
		if m.eigenvalues[r-1] > gap*m.eigenvalues[r] {
			if groups := m.groupsByLeverage(r); groups != nil {
				return &repeats{newModes(m.eigenvalues[:r]), groups}
			}
		}
	}
	return m.exactRepeats()
}

// groupsByLeverage returns the groups if the first r modes belong to r distinct
// points, and otherwise nil. A row that is one of n then has the leverage 1/n in those modes.
func (m *Model) groupsByLeverage(r int) []float64 {
	leverage := make([]float64, m.Rows())
	for mode := range r {
		phi := m.vectors.Row(mode)
		for i, point := range m.pool {
			leverage[i] += phi[point] * phi[point] / float64(m.Rows())
		}
	}
	groups := make([]float64, m.Rows()+1)
	for _, h := range leverage {
		n := math.Round(1 / h)
		if !(math.Abs(1/h-n) < 0.25 && n <= float64(m.Rows())) {
			return nil
		}
		groups[int(n)] += 1 / n
	}
	if groups[1] == 0 { // a kernel of low rank on a regular grid has even leverages too
		return nil
	}
	return groups
}

// exactRepeats also finds repeats under a kernel of low rank, where leverage tells nothing.
func (m *Model) exactRepeats() *repeats {
	if m.twins == nil {
		return nil
	}
	groups := make([]float64, m.Rows()+1)
	for _, point := range m.pool {
		groups[m.twins[point].rows] += 1 / float64(m.twins[point].rows)
	}
	return &repeats{newModes(m.eigenvalues[:int(math.Round(floats.Sum(groups)))]), groups}
}

// mu returns the equivalent ridge for the share P/M of the rows. They hold a
// larger share of the distinct points, each with less than its whole weight.
func (r *repeats) mu(share, ridge float64) float64 {
	held := 0.0
	for n, count := range r.groups {
		if count > 0 {
			held -= count * math.Expm1(float64(n)*math.Log1p(-share))
		}
	}
	held /= float64(len(r.distinct.eigenvalues))
	ridge *= held / share
	return ridge + r.distinct.addedRidge(held, ridge)
}
