package forecast

import (
	"math"
	"testing"
)

// extrapolate returns the forecast at a multiple of M, for a law that is known without sampling error.
func extrapolate(anchors func(int) []int, law func(multiple float64) float64, multiple float64) Estimate {
	s := Source{Rows: 1000, Anchors: anchors(1000)}
	var losses [][2]Loss
	for _, size := range s.Anchors {
		losses = append(losses, [2]Loss{{Value: law(float64(size) / 1000)}})
	}
	return s.trend(losses).at(multiple)[0].interval(1.645)
}

func TestTrendFollowsKnownLaws(t *testing.T) {
	for name, law := range map[string]func(float64) float64{
		"power law":    func(p float64) float64 { return math.Pow(p, -0.4) },
		"with a floor": func(p float64) float64 { return 1 + 0.5*math.Pow(p, -0.5) },
		"level":        func(float64) float64 { return 3 },
		"zero":         func(float64) float64 { return 0 },
	} {
		for _, anchors := range []func(int) []int{Anchors, FewAnchors} {
			got, want := extrapolate(anchors, law, Reach), law(Reach)
			if !(math.Abs(got.Value-want) <= 0.01*want && got.Low <= want && want <= got.High && got.High <= 1.3*want) {
				t.Errorf("%s from %v: got %+v, want %g", name, anchors(1000), got, want)
			}
		}
	}
}

func TestTrendOfARisingCurveStaysLevel(t *testing.T) {
	if got := extrapolate(Anchors, math.Sqrt, Reach); !(0.99 < got.Value && got.Value <= 1 && got.High > math.Sqrt(Reach)) {
		t.Errorf("got %+v, want 1, with an interval that lets the rise go on", got)
	}
}

// The anchors cannot tell whether the next plateau is near, so the interval must hold either end.
func TestTrendLeavingAPlateauIsWide(t *testing.T) {
	for _, floor := range []float64{0.15, 0.6} {
		step := func(p float64) float64 { return floor + (1-floor)/(1+p*p) }
		for _, anchors := range []func(int) []int{Anchors, FewAnchors} {
			if got := extrapolate(anchors, step, 6); !(got.Low < step(6) && step(6) < got.High) {
				t.Errorf("floor %g from %v: got %+v, want it to hold %g", floor, anchors(1000), got, step(6))
			}
		}
	}
}

// Least squares on D features has the error P/|P − D| in units of the noise, with a peak at D.
func TestTrendFollowsTheCurveAfterAPeak(t *testing.T) {
	for _, peak := range []float64{0.15, 0.2, 0.3, 0.4, 0.6, 0.8} {
		law := func(p float64) float64 { return p / math.Abs(p-peak) }
		if got := extrapolate(Anchors, law, Reach).Value; !(math.Abs(got/law(Reach)-1) < 0.03) {
			t.Errorf("peak at %gM: got %g, want %g", peak, got, law(Reach))
		}
	}
}
