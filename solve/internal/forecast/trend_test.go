package forecast

import (
	"math"
	"testing"
)

// extrapolate returns the error at a multiple of M, and its variance, for a law that is known without sampling error.
func extrapolate(law func(multiple float64) float64, multiple float64) (value, variance float64) {
	s := Source{Rows: 1000, Anchors: Anchors(1000)}
	var anchors [][2]Loss
	for _, size := range s.Anchors {
		anchors = append(anchors, [2]Loss{{Value: law(float64(size) / 1000)}})
	}
	squared := s.trend(anchors).at(multiple)[0]
	return squared.value, squared.variance
}

func TestTrendFollowsKnownLaws(t *testing.T) {
	for name, law := range map[string]func(float64) float64{
		"power law":    func(p float64) float64 { return math.Pow(p, -0.4) },
		"with a floor": func(p float64) float64 { return 1 + 0.5*math.Pow(p, -0.5) },
		"level":        func(float64) float64 { return 3 },
		"zero":         func(float64) float64 { return 0 },
	} {
		for _, multiple := range []float64{0.5, 1, Reach} {
			if got, variance := extrapolate(law, multiple); !(math.Abs(got-law(multiple)) <= 0.01*law(multiple) && variance < 0.02) {
				t.Errorf("%s at %gM: got %g with variance %g, want %g", name, multiple, got, variance, law(multiple))
			}
		}
	}
}

func TestTrendOfARisingCurveStaysLevel(t *testing.T) {
	_, level := extrapolate(func(float64) float64 { return 1 }, Reach)
	if got, variance := extrapolate(math.Sqrt, Reach); got != 1 || !(variance > 10*level) {
		t.Errorf("got %g with variance %g, want 1 with far more than %g", got, variance, level)
	}
}

// Least squares on D features has the error P/|P − D| in units of the noise, with a peak at D.
func TestTrendFollowsTheCurveAfterAPeak(t *testing.T) {
	for _, peak := range []float64{0.15, 0.2, 0.3, 0.4, 0.6, 0.8} {
		law := func(p float64) float64 { return p / math.Abs(p-peak) }
		if got, _ := extrapolate(law, Reach); !(math.Abs(got/law(Reach)-1) < 0.03) {
			t.Errorf("peak at %gM: got %g, want %g", peak, got, law(Reach))
		}
	}
}
