package fresh

import (
	"context"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// state is what the eigenvalues alone say of a case.
type state struct {
	mu       float64 // the equivalent ridge on all M points
	freedom  float64 // df₂/M
	thinning float64 // (M − P)/(P − df₂)
}

func (m *Model) states(ctx context.Context, cases []Case) ([]state, error) {
	states := make([]state, len(cases))
	return states, parallel.TryRows(ctx, len(cases), m.Rows(), func(i int) { states[i] = m.state(cases[i]) })
}

// state works with h = μ/(s + μ) and d = 1 − h, in forms that do not cancel
// where P meets the rank of K.
func (m *Model) state(c Case) state {
	ridge := min(max(c.Ridge, m.leastRidge), hugeRidge)
	added := m.addedRidge(c.Samples/float64(m.Rows()), ridge)
	mu := ridge + added
	sum := m.shares(mu)
	return state{mu: mu, freedom: max(0, 1-sum.H*sum.H/sum.HH), thinning: added / (mu*sum.DH/sum.HH + ridge)}
}

// shares returns the means of h, d and their products over the modes.
func (m *Model) shares(mu float64) simd.Shares { return simd.SumShares(m.eigenvalues, m.even, 1, mu) }

// addedRidge returns μ − λ for the share P/M. With u = 1/(μ − λ) and t = s + λ,
// the harmonic mean of 1 + tu must reach 1/(1 − share). It is concave in u, so
// Newton's method climbs to the root from u = 0 and never passes it.
func (m *Model) addedRidge(share, ridge float64) float64 {
	if share > 1 {
		panic("fresh: more samples than training points")
	}
	if share == 1 {
		return 0
	}
	u := share / ((1 - share) * (m.meanEigenvalue + ridge)) // the first step
	for {
		mu := ridge + 1/u
		sum, own := m.shares(mu), ridge/mu
		step := u * (share - sum.D - own*sum.H) * sum.H / ((1 - share) * (sum.DH + own*sum.HH))
		if u += step; !(step > 1e-7*u) {
			return 1 / u
		}
	}
}
