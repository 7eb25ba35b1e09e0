package dense_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
)

func TestSolvesUndoAProduct(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	for _, shape := range [][2]int{{0, 2}, {3, 0}, {1, 1}, {7, 3}, {8, 24}, {9, 25}, {50, 1}, {97, 200}, {257, 10}, {300, 101}} {
		n, cols := shape[0], shape[1]
		l := densetest.Random(t, rng, n, n)
		clean := dense.New(n, n)
		for i := range n {
			for j := range i {
				l.Row(i)[j] /= float64(n)
				l.Set(j, i, math.NaN())
			}
			l.Set(i, i, 1+rng.Float64())
			copy(clean.Row(i), l.Row(i)[:i+1])
		}
		x, b, rows := densetest.Random(t, rng, n, cols), densetest.Random(t, rng, n, cols), densetest.Random(t, rng, cols, n)
		tolerance := 8 * float64(n) * densetest.Epsilon

		dense.Mul(b, 1, clean, x, 0)
		dense.SolveLower(l, b)
		densetest.Near(t, "SolveLower", b, x, tolerance)

		dense.Mul(b, 1, clean.T(), x, 0)
		dense.SolveLowerT(l, b)
		densetest.Near(t, "SolveLowerT", b, x, tolerance)

		dense.Mul(rows, 1, x.T(), clean.T(), 0)
		dense.SolveRows(l, rows)
		densetest.Near(t, "SolveRows", rows, x.Transposed(), tolerance)
	}
}
