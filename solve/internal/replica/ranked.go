package replica

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// ranked is the modes that can be learned, largest first, laid out for sums over them.
type ranked struct {
	eta, count, power        []float64
	testedCount, testedPower []float64 // times the overlap; nil when testing like training
	countBefore, traceFrom   []float64 // running sums, one longer than eta

	tailTrace, totalPower, outputs float64
	// The target's power in the modes with η = 0, and the test error that no training removes.
	unlearned, testedUnlearned float64
}

func (m Modes) ranked() *ranked {
	r := &ranked{outputs: float64(max(m.Outputs, 1)), tailTrace: m.TailTrace, totalPower: floats.Sum(m.Power), testedUnlearned: m.UntrainedError}
	order := make([]int, 0, len(m.Eigenvalue))
	for i, eta := range m.Eigenvalue {
		if eta > 0 {
			order = append(order, i)
		} else {
			r.unlearned += entryOr1(m.Power, i)
			r.testedUnlearned += entryOr1(m.Power, i) * entryOr1(m.Overlap, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(m.Eigenvalue[j], m.Eigenvalue[i]) })
	inOrder := func(values []float64) []float64 {
		out := make([]float64, len(order))
		for k, i := range order {
			out[k] = entryOr1(values, i)
		}
		return out
	}
	r.eta, r.count, r.power = inOrder(m.Eigenvalue), inOrder(m.Multiplicity), inOrder(m.Power)
	if m.Overlap != nil {
		r.testedCount, r.testedPower = inOrder(m.Overlap), inOrder(m.Overlap)
		floats.Mul(r.testedCount, r.count)
		floats.Mul(r.testedPower, r.power)
	}
	r.countBefore, r.traceFrom = make([]float64, len(order)+1), make([]float64, len(order)+1)
	floats.CumSum(r.countBefore[1:], r.count)
	for k, eta := range slices.Backward(r.eta) {
		r.traceFrom[k] = r.traceFrom[k+1] + r.count[k]*eta
	}
	return r
}

func (m *ranked) rank() float64 { return m.countBefore[len(m.eta)] }

func (m *ranked) predict(at schemas.Setting) Prediction {
	samples, ridge := float64(at.Samples), at.Ridge+m.tailTrace
	p := Prediction{Samples: samples, Kappa: m.kappa(samples, ridge)}
	sums := func(weights []float64) simd.Shares { return simd.SumShares(m.eta, weights, samples, p.Kappa) }
	counted, bias := sums(m.count), sums(m.power).HH
	p.Gamma = counted.DD / samples
	p.GammaPrime, p.Bias = p.Gamma, m.testedUnlearned+bias
	if m.testedCount != nil {
		p.GammaPrime, p.Bias = sums(m.testedCount).DD/samples, m.testedUnlearned+sums(m.testedPower).HH
	}
	if p.Kappa > 0 {
		p.slack = ridge/p.Kappa + counted.DH/samples
	} else {
		p.slack = 1 - m.rank()/samples
	}
	matchedBias := m.unlearned + bias
	if source := at.Noise*m.outputs + matchedBias; p.slack > 0 || source > epsilon*m.totalPower {
		p.amplified = source / p.slack
	}
	p.Variance = p.variance(p.GammaPrime)
	p.Matched = matchedBias + p.variance(p.Gamma)
	return p
}
