package fresh

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
)

// twins is training rows that have the same row of K.
type twins struct {
	rows   int
	target []float64 // their mean
}

// findTwins returns each point's group, or nil when the training rows are all distinct.
func (m *Model) findTwins() []twins {
	if m.eigenvalues[m.Rows()-1] > 0 {
		return nil
	}
	// Two rows of K are the same when their products with a few random vectors are.
	const probes, rounding = 3, 1e-11
	rank := slices.Index(m.eigenvalues, 0)
	rng, mix := rand.New(rand.NewPCG(0, 0)), dense.New(rank, probes)
	for i := range mix.Data {
		mix.Data[i] = m.eigenvalues[i/probes] * rng.NormFloat64()
	}
	marks := dense.New(m.vectors.Cols, probes)
	dense.Mul(marks, 1, m.vectors.View(0, 0, rank, m.vectors.Cols).T(), mix, 0)
	order := slices.SortedFunc(slices.Values(m.pool), func(i, j int) int { return cmp.Compare(marks.At(i, 0), marks.At(j, 0)) })
	groups, first, distinct := make([]twins, m.vectors.Cols), 0, 0
	for i := 1; i <= len(order); i++ {
		if i < len(order) && floats.Distance(marks.Row(order[first]), marks.Row(order[i]), 2) <= rounding*m.eigenvalues[0] {
			continue
		}
		group := twins{i - first, make([]float64, m.targets.Cols)}
		for _, point := range order[first:i] {
			floats.AddScaled(group.target, 1/float64(group.rows), m.targets.Row(point))
			groups[point] = group
		}
		first, distinct = i, distinct+1
	}
	if distinct == m.Rows() {
		return nil
	}
	return groups
}

// leftOut returns a row's squared residual when all n of its group are left out. With ȳ their mean
// target and g = nΣφ²h/M − (n − 1), the residual is (y − ȳ) + (Σφah − (y − ȳ))/g.
func (t twins) leftOut(y []float64, sums modeSums) (squares float64) {
	const rounding = 1e-9 // a smaller g comes only where the group is all but sure to be trained on
	g := max(float64(t.rows)*sums.first-float64(t.rows-1), rounding)
	for c, mean := range t.target {
		own := y[c] - mean
		residual := own + (sums.fit(c)-own)/g
		squares += residual * residual
	}
	return squares
}

// addVarianceAndLostTwins is addVariance for a pool with twins. The variance
// already holds part of what lost twins cost, so only the rest is added.
func (m *Model) addVarianceAndLostTwins(s state, noise float64, residual, lost, spread []float64) {
	m.loseTwins(s.share, residual, lost)
	before := simd.Dot(m.train, residual)
	m.addVariance(s, noise, residual, spread)
	if cost, held := simd.Dot(m.train, lost), simd.Dot(m.train, residual)-before; cost > held {
		simd.Axpy(1-held/cost, lost, residual)
	}
}

// loseTwins turns the residuals without twins into what it costs each row that, with the
// chance (1 − P/M)ⁿ⁻¹, none of them is trained on. A fit to all M rows always has them.
func (m *Model) loseTwins(share float64, residual, without []float64) {
	for point, group := range m.twins {
		chance := 0.0
		if group.rows > 1 {
			chance = math.Pow(1-share, float64(group.rows-1))
		}
		without[point] = chance * max(0, without[point]-residual[point])
	}
}
