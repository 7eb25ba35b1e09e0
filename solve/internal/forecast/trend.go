package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Anchors returns the sizes, from M down to M/8, at which a trend is best fitted.
func Anchors(rows int) []int {
	return anchorsAt(rows, 1, 0.92, 0.84, 0.7, 0.5, 0.35, 0.25, 0.18, 0.125)
}

// FewAnchors is Anchors where each size costs a fit of its own.
func FewAnchors(rows int) []int { return anchorsAt(rows, 1, 0.5, 0.25, 0.125) }

func anchorsAt(rows int, multiples ...float64) []int {
	sizes := make([]int, len(multiples))
	for i, multiple := range multiples {
		sizes[i] = max(1, int(math.Round(multiple*float64(rows))))
	}
	return slices.Compact(sizes)
}

// These set the error of extrapolating, as a standard deviation of the loss's logarithm.
const (
	leastDrift  = 0.01 // for each factor e in size
	slopeCarry  = 0.85 // how much of a change in the slope reaches the forecast
	slopeChange = 0.1  // the share by which the slope may yet change
	lawShare    = 0.5  // the share of the gap between the two laws
	worstMisfit = 0.5  // the most that a law's failure to fit adds to the drift
	powerChange = 0.25 // the share by which the metric's power may yet change
)

// trend is the end of a learning curve, from which it is extrapolated.
type trend struct {
	last, metric logNormal // the squared error and the metric's loss at M
	slope        float64   // the size of the log-log slope over the last doubling
	// The forecast follows the law fitted down to M/8. The one fitted down to M/2 shows how far to trust it.
	long, short law
	// The variance of the logarithm of the error at M/2, and its covariance with that at M.
	halfVariance, covariance float64
	// The metric's loss goes as this power of the squared error, give or take powerError.
	power, powerError float64
}

// trend takes the squared error and the metric's loss at each anchor.
func (s Source) trend(anchors [][2]Loss) *trend {
	multiples, errors, metrics, half := make([]float64, len(anchors)), make([]float64, len(anchors)), make([]float64, len(anchors)), 0
	for i, losses := range anchors {
		multiples[i], errors[i], metrics[i] = float64(s.Anchors[i])/float64(s.Rows), losses[0].Value, losses[1].Value
		if math.Abs(multiples[i]-0.5) < math.Abs(multiples[half]-0.5) {
			half = i
		}
	}
	if floats.HasNaN(errors) {
		return nil
	}
	last := anchors[0][0]
	t := &trend{last: logNormal{errors[0], s.variance(last)}, metric: logNormal{metrics[0], s.variance(anchors[0][1])},
		halfVariance: s.variance(anchors[half][0]), covariance: s.covariance(last, anchors[half][0])}
	if floats.Min(errors) == 0 || half == 0 {
		return t
	}
	t.long, t.short = chooseLaw(multiples, errors), chooseLaw(multiples[:half+1], errors[:half+1])
	t.slope = math.Abs(math.Log2(errors[half] / errors[0]))
	t.power, t.powerError = fitPower(errors, metrics)
	return t
}

// fitPower returns the slope of log metric against log error, through their values at M, and how far it may be off.
func fitPower(errors, metrics []float64) (power, powerError float64) {
	const steepest = 3
	if !(floats.Min(metrics) > 0) {
		return 1, 1
	}
	x, y := make([]float64, len(errors)), make([]float64, len(errors))
	for i := range errors {
		x[i], y[i] = math.Log(errors[i]/errors[0]), math.Log(metrics[i]/metrics[0])
	}
	spread := floats.Dot(x, x)
	if spread < 1e-20 {
		return 0, 0
	}
	power = min(max(floats.Dot(x, y)/spread, 0), steepest)
	floats.AddScaled(y, -power, x)
	misfit := math.Sqrt(floats.Dot(y, y) / spread)
	if misfit < 1e-9 { // as for RMSE, which is a power of the squared error
		return power, 0
	}
	return power, math.Hypot(misfit, powerChange*power)
}

// at returns the squared error and the metric's loss at a multiple of M.
func (t *trend) at(multiple float64) [2]logNormal {
	k := slopeCarry * math.Log2(multiple)
	sampling := (1+k)*(1+k)*t.last.variance - 2*k*(1+k)*t.covariance + k*k*t.halfVariance
	drift := math.Log(multiple) * (leastDrift + slopeChange*t.slope + min(max(t.long.miss-powerMiss, 0), worstMisfit))
	fall := t.long.at(multiple)
	gap := lawShare * math.Log(t.short.at(multiple)/fall)
	added := max(sampling-t.last.variance, 0) + drift*drift + gap*gap
	bend := t.powerError * math.Log(fall)
	return [2]logNormal{{t.last.value * fall, t.last.variance + added},
		{t.metric.value * math.Pow(fall, t.power), t.metric.variance + t.power*t.power*added + bend*bend}}
}
