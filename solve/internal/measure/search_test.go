package measure

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/solve/internal/fits"
)

// staged returns a search whose first weight grows at every step from 1/2,
// and whose real fits have the errors that the test gives them.
func staged(errorOf func(first float64, fresh bool, trial int) float64) Search {
	return Search{Objective: Testing{1, 2}, Start: []float64{0.5, 0.5}, Rate: 0.02, Power: 1,
		Fit: func(_ context.Context, weights []float64, seed uint64) (fits.Summary, error) {
			scores := make([]fits.Score, 50)
			for i := range scores {
				scores[i].Error = errorOf(weights[0], seed != 0, i)
			}
			return fits.Summarise(1, 0, scores), nil
		}}
}

func TestRealFitsChooseTheStep(t *testing.T) {
	// Ten steps of 0.02 on each logit bring the first weight to 1/(1 + e^−0.4) = 0.599.
	bowl := func(first float64) float64 { return 1 + 100*(first-0.599)*(first-0.599) }
	for name, c := range map[string]struct {
		errorOf func(first float64, fresh bool, trial int) float64
		want    int
	}{
		"a minimum": {func(w float64, _ bool, _ int) float64 { return bowl(w) }, 10},
		"only loss": {func(w float64, _ bool, _ int) float64 { return w }, 0},
		"a gain that fresh draws deny": {func(w float64, fresh bool, _ int) float64 {
			return map[bool]float64{false: bowl(w), true: w}[fresh]
		}, 0},
		"a gain within the noise": {func(w float64, _ bool, trial int) float64 {
			return 200 + bowl(w) + 1000*(w-0.5)*float64(1-trial%2*2)
		}, 0},
		"one wild fit at the start": {func(w float64, _ bool, trial int) float64 {
			if w == 0.5 && trial == 0 {
				return 1e9
			}
			return bowl(w)
		}, 10},
	} {
		out, err := staged(c.errorOf).Stopped(t.Context(), 200)
		if err != nil || out.Chosen.Step != c.want || len(out.Trace) != 26 && c.want > 0 {
			t.Errorf("%s: chose step %d of %d, want %d (%v)", name, out.Chosen.Step, len(out.Trace)-1, c.want, err)
		}
		if c.want == 0 && !slices.Equal(out.Weights, []float64{0.5, 0.5}) {
			t.Errorf("%s: returned %v, which is not the start", name, out.Weights)
		}
	}
}

// barred is lost in rounding once its first weight passes 0.61.
type barred struct{ Testing }

func (b barred) Evaluate(ctx context.Context, weights []float64) (float64, []float64, error) {
	if weights[0] > 0.61 {
		return 0, nil, &RoundingError{}
	}
	return b.Testing.Evaluate(ctx, weights)
}

func TestRoundingOnTheWay(t *testing.T) {
	search := staged(func(w float64, _ bool, _ int) float64 { return 1 - w })
	search.Objective = barred{Testing{1, 2}}
	if out, err := search.Stopped(t.Context(), 200); err != nil || out.Chosen.Step != 10 {
		t.Errorf("got step %d and %v, want the last check before the bar", out.Chosen.Step, err)
	}
	_, err := search.Fixed(t.Context(), 30)
	if _, ok := errors.AsType[*RoundingError](err); !ok {
		t.Errorf("30 exact steps gave %v", err)
	}
}

func TestChecksDoNotGrowWithTheSteps(t *testing.T) {
	for _, steps := range []int{0, 1, 7, 100, 101, 12345} {
		out, err := staged(func(float64, bool, int) float64 { return 1 }).Fixed(t.Context(), steps)
		checks := 0
		for _, row := range out.Trace {
			if !math.IsNaN(row.Measured) {
				checks++
			}
		}
		if err != nil || len(out.Trace) != steps+1 || checks > 21 || out.First.Measured != 1 || out.Chosen.Measured != 1 {
			t.Errorf("%d steps gave %d rows, %d checks and %v", steps, len(out.Trace), checks, err)
		}
	}
}
