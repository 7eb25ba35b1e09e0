package fresh

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/simd"
)

// anchors are the multiples of M at which a trend is fitted.
var anchors = []float64{1, 0.92, 0.84, 0.7, 0.5, 0.35, 0.25, 0.18, 0.125}

// These are indices of anchors: the first that is not near M, and M/2.
const far, half = 3, 4

// These set the doubt of extrapolating, as a standard deviation of the error's logarithm.
const (
	slopeCarry  = 0.85 // how much of a change in the slope reaches the forecast
	slopeDoubt  = 0.1  // the share by which the slope may yet change
	lawDoubt    = 0.5  // the share of the gap between the two laws
	worstMisfit = 0.5  // the most that a law's failure to fit adds to the slope's doubt
)

// trend is the end of a learning curve, from which it is extrapolated.
type trend struct {
	last  float64 // the error at M
	slope float64 // the size of the log-log slope over the last doubling
	// The forecast follows the law fitted down to M/8. The one fitted down to M/2 shows how far to trust it.
	long, short law
	// The variances of the logarithms of the errors at M and M/2, and their covariance.
	lastLuck, halfLuck, sharedLuck float64
}

// trend takes the errors by point at the anchors.
func (m *Model) trend(byPoint [][]float64) trend {
	errors := make([]float64, len(byPoint))
	for i := range errors {
		errors[i] = simd.Dot(m.test, byPoint[i])
	}
	t := trend{last: errors[0], lastLuck: m.luck(byPoint[0], byPoint[0]),
		halfLuck: m.luck(byPoint[half], byPoint[half]), sharedLuck: m.luck(byPoint[0], byPoint[half])}
	if floats.Min(errors) == 0 {
		return t
	}
	t.long, t.short = chooseLaw(errors), chooseLaw(errors[:half+1])
	t.slope = math.Abs(math.Log2(errors[half] / errors[0]))
	return t
}

// at returns the error at a multiple of M, and the variance of its logarithm.
func (t trend) at(multiple float64) (value, variance float64) {
	k := slopeCarry * math.Log2(multiple)
	luck := (1+k)*(1+k)*t.lastLuck - 2*k*(1+k)*t.sharedLuck + k*k*t.halfLuck
	drift := math.Log(multiple) * (leastDoubt + slopeDoubt*t.slope + min(max(t.long.miss-powerMiss, 0), worstMisfit))
	gap := lawDoubt * math.Log(t.short.at(multiple)/t.long.at(multiple))
	return t.last * t.long.at(multiple), max(luck, 0) + leastDoubt*leastDoubt + drift*drift + gap*gap
}
