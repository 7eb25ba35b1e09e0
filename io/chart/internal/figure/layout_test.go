package figure

import (
	"math"
	"slices"
	"testing"
)

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		log    bool
		values []float64
		want   []string
	}{
		{true, []float64{10, 1e4}, []string{"10", "100", "1000", "10000"}},
		{true, []float64{0.09, 0.6, 0, math.Inf(1)}, []string{"0.1", "0.2", "0.5"}},
		{true, []float64{1e-12, 1}, []string{"1e-12", "1e-10", "1e-8", "1e-6", "1e-4", "0.01", "1"}},
		{true, []float64{30}, []string{"10", "20", "50"}},
		{true, []float64{0, 0}, []string{"0"}},
		{false, []float64{-0.3, 0.2}, []string{"-0.3", "-0.2", "-0.1", "0", "0.1", "0.2"}},
		{false, []float64{0, 2}, []string{"0", "1", "2"}},
	} {
		var got []string
		for _, tick := range newScale(Axis{Log: c.log}, c.values).Ticks {
			if tick.Label != "" {
				got = append(got, tick.Label)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%v: got %q, want %q", c.values, got, c.want)
		}
	}
}

func TestValuesThatALogAxisCannotShowBreakTheLineAndAreCounted(t *testing.T) {
	l := Figure{Y: Axis{Log: true, Min: 1, Max: 100}, Series: []Series{{
		X: []float64{1, 2, 3, 4, 5, 6, 7}, Y: []float64{1, 10, math.Inf(1), 100, 0, math.NaN(), 1000},
	}}}.Layout()
	if got, want := l.Strokes[0].Runs(), [][2]int{{0, 2}, {3, 4}, {6, 7}}; !slices.Equal(got, want) {
		t.Errorf("runs: got %v, want %v", got, want)
	}
	if got := l.Strokes[0].Y[1]; !(math.Abs(got-0.5) < 1e-12) {
		t.Errorf("10 lies at %g between 1 and 100, want 0.5", got)
	}
	if want := []string{"Values not shown: 1 infinite, 1 zero or negative."}; !slices.Equal(l.Notes, want) {
		t.Errorf("notes: got %q, want %q", l.Notes, want)
	}
}

func TestEveryGroupHasItsOwnColour(t *testing.T) {
	for n := 1; n <= maxKeys; n++ {
		for i := range n {
			for j := range i {
				if groupColour(i, n) == groupColour(j, n) {
					t.Errorf("groups %d and %d of %d share a colour", j, i, n)
				}
			}
		}
	}
}
