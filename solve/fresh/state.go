package fresh

import (
	"context"

	"github.com/krr-toolkit/krr/internal/parallel"
)

// state is what the eigenvalues alone say of a case.
type state struct {
	mu       float64 // the equivalent ridge on all M points
	freedom  float64 // df₂/M
	thinning float64 // (M − P)/(P − df₂)
}

func (m *Model) states(ctx context.Context, cases []Case) ([]state, error) {
	states := make([]state, len(cases))
	return states, parallel.Try(ctx, len(cases), func(i int) error {
		states[i] = m.state(cases[i])
		return nil
	})
}

// state works with h = μ/(s + μ) and d = 1 − h, in forms that do not cancel
// where P meets the rank of K.
func (m *Model) state(c Case) state {
	rows, ridge := float64(m.Rows()), min(max(c.Ridge, m.leastRidge), hugeRidge)
	added := m.addedRidge(c.Samples/rows, ridge)
	mu := ridge + added
	var h1, h2, hd float64
	for _, s := range m.eigenvalues {
		g := 1 / (s + mu)
		h := mu * g
		h1, h2, hd = h1+h, h2+h*h, hd+h*s*g
	}
	return state{mu: mu, freedom: max(0, 1-h1*h1/(rows*h2)), thinning: added / (mu*hd/h2 + ridge)}
}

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
	rows, u := float64(m.Rows()), 0.0
	for {
		var left, used, slope float64
		for _, s := range m.eigenvalues {
			f := 1 / (1 + (s+ridge)*u)
			tf := (s + ridge) * f
			left, used, slope = left+f, used+tf, slope+tf*f
		}
		step := (share - u*used/rows) * left / ((1 - share) * slope)
		if u += step; !(step > 1e-7*u) {
			return 1 / u
		}
	}
}
