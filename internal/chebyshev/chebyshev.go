// Package chebyshev interpolates functions of a ridge μ > 0. Sums over modes of
// 1/(s + μ) and its powers are analytic in log μ within π of the real line, so on a
// short panel of log μ a few values give all the others.
package chebyshev

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Each node on a panel of this width in log μ gains about 0.6 of a digit.
const width = 3

// Panel is an interval of log μ.
type Panel int

// PanelOf returns the panel that holds μ, which lies between 1e-300 and 1e300.
func PanelOf(mu float64) Panel { return Panel(math.Floor(math.Log(mu) / width)) }

func (p Panel) centre() float64 { return math.Exp(width * (float64(p) + 0.5)) }

// Rule is the polynomial through so many Chebyshev nodes, in barycentric form (Berrut and Trefethen 2004).
type Rule struct{ offsets, factors []float64 }

// NewRule returns the rule with so many nodes on each panel.
func NewRule(nodes int) Rule {
	r := Rule{make([]float64, nodes), make([]float64, nodes)}
	for j := range nodes {
		sin, cos := math.Sincos(math.Pi * (float64(j) + 0.5) / float64(nodes))
		r.offsets[j], r.factors[j] = width*cos/2, float64(1-j%2*2)*sin
	}
	return r
}

// Nodes returns the ridges at which to evaluate the function.
func (r Rule) Nodes(p Panel) []float64 {
	nodes := make([]float64, len(r.offsets))
	for j, offset := range r.offsets {
		nodes[j] = p.centre() * math.Exp(offset)
	}
	return nodes
}

// Weigh sets the weight of each node's value in the value at μ, which lies on the panel.
func (r Rule) Weigh(weights []float64, p Panel, mu float64) {
	at := math.Log(mu / p.centre())
	for j, offset := range r.offsets {
		gap := at - offset
		if gap == 0 {
			gap = 1e-100
		}
		weights[j] = r.factors[j] / gap
	}
	floats.Scale(1/floats.Sum(weights), weights)
}
