package replica

import (
	"math"
	"sort"

	"github.com/krr-toolkit/krr/internal/simd"
)

const epsilon = 0x1p-52

// Kappa returns the effective ridge, the largest root of
//
//	κ = λ + κ Σ η/(Pη + κ)    (Canatar et al. 2021, Eq. 7)
//
// for eigenvalues eta, P = samples and λ = ridge. It is zero when ridge is
// zero and samples reaches the rank of the kernel.
func Kappa(eta []float64, samples, ridge float64) float64 {
	return Modes{Eigenvalue: eta}.ranked().kappa(samples, ridge)
}

// kappa takes Newton steps in log κ, and bisects whenever one leaves the bracket or gains too little.
func (m *ranked) kappa(samples, ridge float64) float64 {
	if ridge == 0 && samples >= m.rank() {
		return 0
	}
	low, high := math.Log(max(ridge, 0x1p-1022)), math.Log(ridge+m.traceFrom[0])
	at, lastStep := max(low, min(high, math.Log(m.guess(samples, ridge)))), math.Inf(1)
	for high-low > 4*epsilon*max(1, math.Abs(at)) {
		excess, slack := m.excess(samples, ridge, math.Exp(at))
		if excess > 0 {
			low = at
		} else {
			high = at
		}
		step := math.Log1p(excess) * (1 + excess) / slack
		if math.Abs(step) < 1e-8 { // the next would be its square
			return max(ridge, math.Exp(at)*math.Exp(step))
		}
		if next := at + step; !(low <= next && next <= high && math.Abs(step) < 0.75*lastStep) {
			step = (low+high)/2 - at
		}
		at, lastStep = at+step, math.Abs(step)
	}
	return max(ridge, math.Exp(at))
}

// excess returns λ/κ + Σ η/(Pη + κ) − 1, and minus its slope in log κ, which is 1 − γ at the root.
// A mode that is mostly learned counts as one less what is left of it, so that
// nothing cancels when P is the rank.
func (m *ranked) excess(samples, ridge, kappa float64) (excess, slack float64) {
	k := sort.Search(len(m.eta), func(i int) bool { return samples*m.eta[i] <= kappa })
	top, rest := simd.SumShares(m.eta[:k], m.count, samples, kappa), simd.SumShares(m.eta[k:], m.count[k:], samples, kappa)
	return ridge/kappa + (m.countBefore[k]-samples+(rest.D-top.H))/samples, ridge/kappa + (top.DH+rest.DH)/samples
}

// guess returns the κ that there would be if the modes with Pη > κ were learned whole, and each other one by Pη/κ.
func (m *ranked) guess(samples, ridge float64) float64 {
	with := func(k int) float64 { return (ridge + m.traceFrom[k]) * (samples / (samples - m.countBefore[k])) }
	return with(sort.Search(len(m.eta), func(k int) bool { return m.countBefore[k+1] >= samples || samples*m.eta[k] <= with(k) }))
}
