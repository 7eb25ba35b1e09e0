package fresh

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// The terms depend on a case only through μ, and are analytic in log μ within π
// of the real line. So a few Chebyshev nodes on a panel of log μ give them to
// about nine digits, and a fine grid of cases costs little more than a coarse one.
const (
	panelWidth   = 3
	panelNodes   = 16
	blockCases   = 128
	directVisits = 2
)

// eachTerms hands use the terms of every case, which it may overwrite.
func (m *Model) eachTerms(ctx context.Context, states []state, use func(i int, residual, spread []float64)) error {
	onPanel := map[int][]int{}
	for i, s := range states {
		panel := int(math.Floor(math.Log(s.mu) / panelWidth))
		onPanel[panel] = append(onPanel[panel], i)
	}
	if err := m.fillPanels(ctx, onPanel); err != nil {
		return err
	}
	done := 0
	inBlocks := func(cases []int, evaluate func(mus []float64) (*terms, error)) error {
		for part := range slices.Chunk(cases, blockCases) {
			mus := make([]float64, len(part))
			for k, i := range part {
				mus[k] = states[i].mu
			}
			t, err := evaluate(mus)
			if err != nil {
				return err
			}
			parallel.Rows(len(part), t.spread.Cols, func(k int) { use(part[k], t.residual.Row(k), t.spread.Row(k)) })
			done += len(part)
			if err := job.Progress(ctx, "error on unseen data", float64(done)/float64(len(states))); err != nil {
				return err
			}
		}
		return nil
	}
	var direct []int
	for _, panel := range slices.Sorted(maps.Keys(onPanel)) {
		if m.panels[panel] == nil {
			direct = append(direct, onPanel[panel]...)
		} else if err := inBlocks(onPanel[panel], func(mus []float64) (*terms, error) { return m.interpolate(panel, mus), nil }); err != nil {
			return err
		}
	}
	return inBlocks(direct, func(mus []float64) (*terms, error) { return m.compute(ctx, mus) })
}

// fillPanels computes, in one batch, the nodes of the panels that repay it: those
// with more cases than nodes, and those that a search keeps coming back to.
func (m *Model) fillPanels(ctx context.Context, onPanel map[int][]int) error {
	var wanted []int
	var mus []float64
	for _, panel := range slices.Sorted(maps.Keys(onPanel)) {
		m.visits[panel]++
		if m.panels[panel] == nil && (len(onPanel[panel]) > panelNodes || m.visits[panel] > directVisits) {
			wanted, mus = append(wanted, panel), append(mus, nodesOf(panel)...)
		}
	}
	t, err := m.compute(ctx, mus)
	if err != nil {
		return err
	}
	for i, panel := range wanted {
		m.panels[panel] = t.rows(i*panelNodes, panelNodes)
	}
	return nil
}

func nodesOf(panel int) []float64 {
	nodes := make([]float64, panelNodes)
	for j := range nodes {
		nodes[j] = math.Exp(panelWidth * (float64(panel) + (1+math.Cos(nodeAngle(j)))/2))
	}
	return nodes
}

// interpolate returns the terms at ridges on a panel that is filled.
func (m *Model) interpolate(panel int, mus []float64) *terms {
	nodes := nodesOf(panel)
	weights := dense.New(len(mus), panelNodes)
	for k, mu := range mus {
		barycentric(weights.Row(k), nodes, mu)
	}
	blend := func(values dense.Matrix) dense.Matrix {
		out := dense.New(len(mus), values.Cols)
		dense.Mul(out, 1, weights, values, 0)
		for i, v := range out.Data {
			if v < 0 {
				out.Data[i] = 0
			}
		}
		return out
	}
	return &terms{blend(m.panels[panel].residual), blend(m.panels[panel].spread)}
}

func nodeAngle(j int) float64 { return math.Pi * (float64(j) + 0.5) / panelNodes }

// barycentric sets each node's weight in the polynomial in log μ through them all.
func barycentric(weights, nodes []float64, mu float64) {
	for j, node := range nodes {
		gap := math.Log(mu / node)
		if gap == 0 {
			gap = 1e-100
		}
		weights[j] = float64(1-j%2*2) * math.Sin(nodeAngle(j)) / gap
	}
	floats.Scale(1/floats.Sum(weights), weights)
}

// usualPanels covers every μ from the rounding level of K to a ridge that leaves nothing learnt.
const usualPanels = 18

// Bytes returns the memory that a model needs, beside its spectrum, to forecast at so many ridges.
func Bytes(points, outputs, ridges int) float64 {
	return job.Doubles(points, 2*usualPanels*panelNodes+4*blockCases+2*blockPoints+blockFits+2*outputs+len(anchors)*ridges)
}

// Flops returns the leading term of the arithmetic for so many cases.
func Flops(modes, points, outputs, cases int) float64 {
	return 2 * float64(modes) * float64(points) * float64((outputs+2)*min(cases, usualPanels*panelNodes))
}
