package fresh

import (
	"context"
	"slices"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// state is what the eigenvalues alone say of a case.
type state struct {
	share    float64 // P/M
	mu       float64 // the equivalent ridge on all M points
	freedom  float64 // df₂/M
	thinning float64 // (M − P)/(P − df₂)
}

func (m *Model) states(ctx context.Context, settings []schemas.Setting) ([]state, error) {
	states := make([]state, len(settings))
	return states, parallel.TryRows(ctx, len(settings), m.Rows(), func(i int) { states[i] = m.state(settings[i]) })
}

// state works with h = μ/(s + μ) and d = 1 − h, in forms that do not cancel
// where P meets the rank of K.
func (m *Model) state(c schemas.Setting) state {
	share, ridge := float64(c.Samples)/float64(m.Rows()), m.bounded(c.Ridge)
	if share > 1 {
		panic("fresh: more samples than training points")
	}
	added := m.addedRidge(share, ridge)
	mu := ridge + added
	sum := m.shares(mu)
	return state{share, mu, freedomOf(sum), added / (mu*sum.DH/sum.HH + ridge)}
}

func freedomOf(sum simd.Shares) float64 { return max(0, 1-sum.H*sum.H/sum.HH) }

// modes holds eigenvalues of K, largest first.
type modes struct {
	eigenvalues    []float64
	even           []float64 // the weights of a mean over them
	meanEigenvalue float64
}

func newModes(eigenvalues []float64) modes {
	even := slices.Repeat([]float64{1 / float64(len(eigenvalues))}, len(eigenvalues))
	return modes{eigenvalues, even, simd.Dot(even, eigenvalues)}
}

// shares returns the means of h, d and their products over the modes.
func (m modes) shares(mu float64) simd.Shares { return simd.SumShares(m.eigenvalues, m.even, 1, mu) }

// addedRidge returns μ − λ for the share P/M. With u = 1/(μ − λ) and t = s + λ,
// the harmonic mean of 1 + tu must reach 1/(1 − share). It is concave in u, so
// Newton's method climbs to the root from u = 0 and never passes it.
func (m modes) addedRidge(share, ridge float64) float64 {
	if share > 1-1e-12 {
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
