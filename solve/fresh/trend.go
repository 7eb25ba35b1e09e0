package fresh

import (
	"math"

	"github.com/krr-toolkit/krr/internal/simd"
)

// The curve goes on past M as A·P^−β + floor, through its values at M/2 and M.
// A pilot measures the slope between them well and the bend badly, so β is
// that slope plus usualBend, unless the bend that it shows is far stronger.
const (
	usualBend    = 0.1
	bendNoise    = 0.5 // how far a measured β is taken to be overstated
	steepestBend = 4
)

// These set the doubt of extrapolating, as a standard deviation of the error's logarithm.
const (
	slopeCarry = 0.85 // how much of a change in the slope reaches the forecast
	slopeDoubt = 0.1  // the share by which the slope may yet change
	bendDoubt  = 0.5  // the share of the gap to the curve with the measured β
)

// trend is the end of a learning curve, from which it is extrapolated.
type trend struct {
	last  float64 // the error at M
	slope float64 // log₂ of the error at M/2 over that at M
	bend  float64 // the β that also fits the error at M/√2
	// The variance of log last, its covariance with the log of the error at M/2, and the variance of that.
	lastLuck, sharedLuck, halfLuck float64
}

// trend takes the errors by point at M, M/√2 and M/2.
func (m *Model) trend(last, middle, half []float64) trend {
	e0, e1, e2 := simd.Dot(m.test, last), simd.Dot(m.test, middle), simd.Dot(m.test, half)
	t := trend{last: e0, lastLuck: m.luck(last, last), sharedLuck: m.luck(last, half), halfLuck: m.luck(half, half)}
	if e0 > 0 && e2 > 0 {
		t.slope = math.Log2(e2 / e0)
	}
	switch {
	case e1 <= e0:
		t.bend = steepestBend
	case e1 < e2:
		t.bend = min(2*math.Log2((e2-e1)/(e1-e0)), steepestBend)
	}
	return t
}

// at returns the error at a multiple of M, and the variance of its logarithm.
func (t trend) at(multiple float64) (value, variance float64) {
	ratio := t.ratio(multiple, max(t.slope+usualBend, t.bend-bendNoise))
	k := slopeCarry * math.Log2(multiple)
	luck := (1+k)*(1+k)*t.lastLuck - 2*k*(1+k)*t.sharedLuck + k*k*t.halfLuck
	drift := math.Log(multiple) * (leastDoubt + slopeDoubt*math.Abs(t.slope))
	gap := bendDoubt * math.Log(t.ratio(multiple, max(t.slope, t.bend))/ratio)
	return t.last * ratio, max(luck, 0) + leastDoubt*leastDoubt + drift*drift + gap*gap
}

// ratio returns the error at a multiple of M over that at M, for a β no less
// than the slope. A curve that is not falling stays level.
func (t trend) ratio(multiple, beta float64) float64 {
	if t.slope <= 0 {
		return 1
	}
	aboveFloor := math.Expm1(t.slope*math.Ln2) / math.Expm1(beta*math.Ln2)
	return 1 - aboveFloor + aboveFloor*math.Pow(multiple, -beta)
}
