package chebyshev

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestASquaredShareAtEveryScale(t *testing.T) {
	for nodes, tolerance := range map[int]float64{16: 1e-7, 24: 1e-12} {
		rule, weights, values := NewRule(nodes), make([]float64, nodes), make([]float64, nodes)
		for _, s := range []float64{1e-200, 1, 1e200} {
			f := func(mu float64) float64 { return mu / (s + mu) * (mu / (s + mu)) }
			for _, mu := range append(floats.LogSpan(make([]float64, 200), s/1e6, s*1e6), rule.Nodes(PanelOf(s))...) {
				for j, node := range rule.Nodes(PanelOf(mu)) {
					values[j] = f(node)
				}
				rule.Weigh(weights, PanelOf(mu), mu)
				if got := floats.Dot(weights, values); !(math.Abs(got/f(mu)-1) < tolerance) {
					t.Errorf("%d nodes, s=%g, μ=%g: got %g, want %g", nodes, s, mu, got, f(mu))
				}
			}
		}
	}
}
