package fresh

import (
	"math"

	"github.com/krr-toolkit/krr/internal/simd"
)

// The curve goes on past M as A·P^−β + floor, through its values at M/2 and M.
// The bend is β less the slope: 0 for a pure power law, and larger as the floor
// nears. Most pilots measure it badly, so it is drawn towards a usual value.
const (
	usualBend   = 0.15
	bendSpread  = 0.05 // the standard deviation of the bend around that
	leastBend   = 1e-3
	betaSlack   = 0.5 // β is never further below the measured one, as when the curve comes off a peak
	largestBeta = 4
)

// These set the doubt of extrapolating, as a standard deviation of the error's logarithm.
const (
	slopeCarry = 0.85 // how much of a change in the slope reaches the forecast
	slopeDoubt = 0.1  // the share by which the slope may yet change
	betaDoubt  = 0.5  // the share of the gap to the curve with the measured β
)

// anchors holds a number for each of the sizes M, M/√2 and M/2.
type anchors = [3]float64

// trend is the end of a learning curve, from which it is extrapolated.
type trend struct {
	last         float64 // the error at M
	slope        float64 // log₂ of the error at M/2 over that at M
	measuredBeta float64 // the β that passes through all three anchors
	beta         float64
	luck         [3]anchors // the covariance of the logarithms of the anchors' errors
}

// trend takes the errors by point at the anchors.
func (m *Model) trend(byPoint [][]float64) trend {
	var t trend
	var e anchors
	for i := range e {
		e[i] = simd.Dot(m.test, byPoint[i])
		for j := range e {
			t.luck[i][j] = m.luck(byPoint[i], byPoint[j])
		}
	}
	if t.last = e[0]; e[0] == 0 || e[2] == 0 {
		return t
	}
	t.slope = math.Log2(e[2] / e[0])
	bend := usualBend
	switch near, far := e[1]-e[0], e[2]-e[1]; {
	case near <= 0:
		t.measuredBeta = largestBeta
	case far > 0:
		t.measuredBeta = min(2*math.Log2(far/near), largestBeta)
		measured := 2 * (math.Log2(far/near) - math.Log2(e[1]/e[0]))
		noise := 4 / (math.Ln2 * math.Ln2) * t.variance(anchors{e[1] / near, -e[1]/near - e[2]/far, e[2] / far})
		bend += (measured - bend) * bendSpread * bendSpread / (bendSpread*bendSpread + noise)
	}
	t.beta = max(t.slope+max(bend, leastBend), t.measuredBeta-betaSlack)
	return t
}

// variance returns the luck in a weighted sum of the logarithms of the anchors' errors.
func (t trend) variance(weights anchors) float64 {
	sum := 0.0
	for i, row := range t.luck {
		sum += weights[i] * simd.Dot(weights[:], row[:])
	}
	return max(sum, 0)
}

// at returns the error at a multiple of M, and the variance of its logarithm.
func (t trend) at(multiple float64) (value, variance float64) {
	ratio, carry := t.ratio(multiple, t.beta), slopeCarry*math.Log2(multiple)
	drift := math.Log(multiple) * (leastDoubt + slopeDoubt*math.Abs(t.slope))
	gap := betaDoubt * math.Log(t.ratio(multiple, max(t.slope, t.measuredBeta))/ratio)
	return t.last * ratio, t.variance(anchors{1 + carry, 0, -carry}) + leastDoubt*leastDoubt + drift*drift + gap*gap
}

// ratio returns the error at a multiple of M over that at M, for a β no less
// than the slope. A curve that is not falling stays level.
func (t trend) ratio(multiple, beta float64) float64 {
	if t.slope <= 0 {
		return 1
	}
	aboveFloor := math.Expm1(t.slope*math.Ln2) / math.Expm1(beta*math.Ln2)
	return max(1-aboveFloor+aboveFloor*math.Pow(multiple, -beta), 0x1p-1022)
}
