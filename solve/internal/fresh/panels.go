package fresh

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/krr-toolkit/krr/internal/chebyshev"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// The terms depend on a case only through μ. A few nodes on a panel of μ give them
// to about nine digits, and a fine grid of cases costs little more than a coarse one.
const (
	panelNodes   = 16
	blockCases   = 128
	blendCases   = 16 // blended at a time, so that they stay in one thread's cache
	directVisits = 2
)

var panelRule = chebyshev.NewRule(panelNodes)

// eachTerms hands use the terms of every case, which it may overwrite.
func (m *Model) eachTerms(ctx context.Context, states []state, use func(i int, residual, spread []float64)) error {
	onPanel := map[chebyshev.Panel][]int{}
	for i, s := range states {
		panel := chebyshev.PanelOf(s.mu)
		onPanel[panel] = append(onPanel[panel], i)
	}
	if err := m.fillPanels(ctx, onPanel); err != nil {
		return err
	}
	var direct []int
	var blends [][]int
	for _, panel := range slices.Sorted(maps.Keys(onPanel)) {
		if m.panels[panel] == nil {
			direct = append(direct, onPanel[panel]...)
		} else {
			blends = slices.AppendSeq(blends, slices.Chunk(onPanel[panel], blendCases))
		}
	}
	var done atomic.Int64
	advance := func(cases int) error {
		return job.Progress(ctx, "error on unseen data", float64(done.Add(int64(cases)))/float64(len(states)))
	}
	for part := range slices.Chunk(direct, blockCases) {
		t, err := m.compute(ctx, ridgesOf(states, part))
		if err != nil {
			return err
		}
		parallel.Rows(len(part), t.spread.Cols, func(k int) { use(part[k], t.residual.Row(k), t.spread.Row(k)) })
		if err := advance(len(part)); err != nil {
			return err
		}
	}
	return parallel.Try(ctx, len(blends), func(b int) error {
		space := m.blendSpaces.Get().(*terms)
		defer m.blendSpaces.Put(space)
		t := space.rows(0, len(blends[b]))
		m.interpolate(t, ridgesOf(states, blends[b]))
		for k, i := range blends[b] {
			use(i, t.residual.Row(k), t.spread.Row(k))
		}
		return advance(len(blends[b]))
	})
}

func ridgesOf(states []state, cases []int) []float64 {
	mus := make([]float64, len(cases))
	for k, i := range cases {
		mus[k] = states[i].mu
	}
	return mus
}

// fillPanels computes, in one batch, the nodes of the panels that repay it: those
// with more cases than nodes, and those that a search keeps coming back to.
func (m *Model) fillPanels(ctx context.Context, onPanel map[chebyshev.Panel][]int) error {
	var wanted []chebyshev.Panel
	var mus []float64
	for _, panel := range slices.Sorted(maps.Keys(onPanel)) {
		m.visits[panel]++
		if m.panels[panel] == nil && (len(onPanel[panel]) > panelNodes || m.visits[panel] > directVisits) {
			wanted, mus = append(wanted, panel), append(mus, panelRule.Nodes(panel)...)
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

// interpolate sets the terms at ridges that share a filled panel.
func (m *Model) interpolate(into *terms, mus []float64) {
	panel, weights := chebyshev.PanelOf(mus[0]), dense.New(len(mus), panelNodes)
	for k, mu := range mus {
		panelRule.Weigh(weights.Row(k), panel, mu)
	}
	blend := func(out, values dense.Matrix) {
		dense.Mul(out, 1, weights, values, 0)
		for i, v := range out.Data {
			if v < 0 {
				out.Data[i] = 0
			}
		}
	}
	blend(into.residual, m.panels[panel].residual)
	blend(into.spread, m.panels[panel].spread)
}

// usualPanels covers every μ from the rounding level of K to a ridge that leaves nothing learnt.
const usualPanels = 18

// Bytes returns the memory that a model needs, beside its spectrum.
func Bytes(points, outputs int) float64 {
	return job.Doubles(points, 3*usualPanels*panelNodes+5*blockCases+blockFits+min(2*shiftFits, 300*outputs)+2*outputs) +
		job.Doubles(min(points, blockPoints), blockFits+2*usualPanels*panelNodes)
}

// Flops returns the leading term of the arithmetic for so many cases.
func Flops(modes, points, outputs, cases int) float64 {
	return 2 * float64(modes) * float64(points) * float64((outputs+2)*min(cases, usualPanels*panelNodes))
}
