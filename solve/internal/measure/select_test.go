package measure

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
)

func TestGainsMatchFitsFromScratch(t *testing.T) {
	const ridge = 1e-2
	for outputs := range 6 {
		rng := rand.New(rand.NewPCG(uint64(outputs), 2))
		g := gramOf(laplace, normal(rng, 30, 3), normal(rng, 30, outputs))
		shift(rng, &g)
		s := newPosterior(newPool(g), ridge, 6)
		for move, j := range rng.Perm(s.k.Rows) {
			s.add(j)
			if move >= 5 {
				s.dropOldest()
			}
			var rows []int
			for _, j := range s.chosen {
				rows = append(rows, s.rows[j])
			}
			loss := refit(t, g, rows, ridge)
			near(t, "the loss", s.loss(), loss, 1e-11)
			for j, gain := range s.openGains() {
				if !math.IsInf(gain, -1) {
					near(t, "a gain", gain, loss-refit(t, g, append(rows, s.rows[j]), ridge), 1e-11)
				}
			}
		}
	}
}

func TestSelectNeverLosesGroundFromItsStart(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	g := gramOf(laplace, normal(rng, 50, 3), normal(rng, 50, 1))
	for range 10 {
		start := rng.Perm(50)[:8]
		rows, err := Select(t.Context(), g, 8, 1e-3, start)
		if err != nil || !(refit(t, g, rows, 1e-3) <= refit(t, g, start, 1e-3)) {
			t.Errorf("from %v got %v, %v", start, rows, err)
		}
	}
}

// With K = I a point helps only itself, so the best are those of largest qy².
func TestSelectOnTheIdentityKernel(t *testing.T) {
	g := gramOf(identity, dense.Wrap(5, 1, []float64{0, 1, 2, 3, 4}), dense.Wrap(5, 1, []float64{9, 1, -3, 2, 5}))
	g.TrainWeight, g.TestWeight = []float64{0, 1, 1, 1, 1}, []float64{1, 20, 1, 1, 0}
	if rows, err := Select(t.Context(), g, 2, 0, nil); err != nil || !slices.Equal(rows, []int{1, 2}) {
		t.Errorf("got %v, %v; want rows 1 and 2", rows, err)
	}
}
