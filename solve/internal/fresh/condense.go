package fresh

import (
	"slices"

	"github.com/krr-toolkit/krr/internal/chebyshev"
	"github.com/krr-toolkit/krr/internal/dense"
)

// A filter is as smooth in log s as in log μ. So on a panel of eigenvalues its values at a few nodes
// give it to rounding, and the sums over the panel's modes are taken once a node, not once a ridge.
const modeNodes = 28

var modeRule = chebyshev.NewRule(modeNodes)

// condensed stands for the modes by fewer nodes.
type condensed struct {
	nodes []float64
	runs  []run
}

// run is the modes on one panel. Its weights have a row for each node and a column for each mode.
type run struct {
	firstMode, firstNode int
	weights              dense.Matrix
}

func condense(eigenvalues []float64) (c condensed) {
	panelOf := func(s float64) chebyshev.Panel { return chebyshev.PanelOf(max(s, 1e-300)) }
	for first, end := 0, 0; first < len(eigenvalues); first = end {
		panel := panelOf(eigenvalues[first])
		for end < len(eigenvalues) && panelOf(eigenvalues[end]) == panel {
			end++
		}
		nodes := slices.Compact(slices.Clone(eigenvalues[first:end]))
		weigh := func(weights []float64, s float64) { weights[slices.Index(nodes, s)] = 1 }
		if len(nodes) > modeNodes {
			nodes = modeRule.Nodes(panel)
			weigh = func(weights []float64, s float64) { modeRule.Weigh(weights, panel, max(s, 1e-300)) }
		}
		weights := dense.New(end-first, len(nodes))
		for i, s := range eigenvalues[first:end] {
			weigh(weights.Row(i), s)
		}
		c.runs, c.nodes = append(c.runs, run{first, len(c.nodes), weights.Transposed()}), append(c.nodes, nodes...)
	}
	return c
}

// condensing reports whether the nodes repay their cost at so many ridges, and fit in the room of one batch.
func (m *Model) condensing(ridges int) bool {
	return modeNodes*m.targets.Cols <= blockFits && ridges > modeNodes && modeNodes*m.Rows()+len(m.condensed().nodes)*ridges < ridges*m.Rows()
}

// sumsByNode is sumsByMode through the nodes.
func (m *Model) sumsByNode(mus []float64, filter func(s, mu float64) float64) (width int, sum summer) {
	c := m.condensed()
	nodes, outputs := len(c.nodes), m.targets.Cols
	width = min(max(1, blockFits*blockPoints/((nodes+len(mus))*outputs)/48)*48, blockPoints, m.vectors.Cols)
	values, powers := filterValues(c.nodes, mus, filter)
	weighted := make([]dense.Matrix, len(c.runs))
	for i, r := range c.runs {
		weighted[i] = timesCoefficients(r.weights, m.coefficients.View(0, r.firstMode, outputs, r.weights.Cols))
	}
	nodeFits, nodeMoments := dense.New(nodes*outputs, width), dense.New(nodes, width)
	return width, func(fits, moments, phi dense.Matrix) {
		for i, r := range c.runs {
			part := phi.View(r.firstMode, 0, r.weights.Cols, phi.Cols)
			dense.MulWithSquares(nodeFits.View(r.firstNode*outputs, 0, weighted[i].Rows, phi.Cols), weighted[i],
				nodeMoments.View(r.firstNode, 0, r.weights.Rows, phi.Cols), 1/float64(m.Rows()), r.weights, part)
		}
		dense.Mul(dense.Wrap(len(mus), outputs*width, fits.Data), 1, values, dense.Wrap(nodes, outputs*width, nodeFits.Data), 0)
		dense.Mul(moments, 1, powers, nodeMoments, 0)
	}
}
