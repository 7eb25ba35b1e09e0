package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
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
	leastDrift  = 0.01 // for each doubling
	slopeChange = 0.15 // the share of the forecast fall that may not come
	steepening  = 0.5  // for each doubling, the share of what the slope has gained since M/8
	worstMisfit = 0.35 // the most that a law's failure to fit adds for each doubling
	slopeNoise  = 0.66 // for the first doubling, in sampling errors at M; it grows as their root
	powerChange = 0.25 // the share by which the metric's power may yet change
)

// usualPowerWeight is the weight of Source.Power, against Σ log²(error/error at M) for that which the anchors show.
const usualPowerWeight = 2

// trend is the end of a learning curve, from which it is extrapolated.
type trend struct {
	last, metric logNormal // the squared error and the metric's loss at M
	// These are the parts of their variances that come from sampling.
	sampling, metricSampling float64
	law                      law
	// drift is how far the curve may stray from the law with each doubling.
	drift float64
	// The metric's loss goes as this power of the squared error, give or take powerError.
	power, powerError float64
}

// trend takes the squared error and the metric's loss at each anchor.
func (s Source) trend(anchors [][2]Loss) *trend {
	last, metric := anchors[0][0], anchors[0][1]
	t := &trend{last: logNormal{last.Value, s.variance(last)}, metric: logNormal{metric.Value, s.variance(metric)},
		sampling: s.covariance(last, last), metricSampling: s.covariance(metric, metric), drift: leastDrift, power: s.Power}
	var multiples, rises, metricRises []float64
	for i, losses := range anchors[1:] {
		if math.IsNaN(last.Value + losses[0].Value) {
			return nil
		}
		multiples = append(multiples, float64(s.Anchors[i+1])/float64(s.Rows))
		rises, metricRises = append(rises, math.Log(losses[0].Value/last.Value)), append(metricRises, math.Log(losses[1].Value/metric.Value))
	}
	// The power law leaves out the sizes near M, which say little of the slope, and may not have a best ridge of their own.
	far := slices.IndexFunc(multiples, func(multiple float64) bool { return multiple < 0.6 })
	if far < 0 || !finite(rises) {
		return t
	}
	t.law = powerLaw(multiples[far:], rises[far:], s.riseCovariance(last, anchors[1+far:]))
	miss := t.law.miss(multiples[far:], rises[far:])
	if miss > powerMiss {
		if peak, found := peakLaw(multiples, rises); found {
			t.law, miss = peak, 0
		}
	}
	// What the anchors' own sampling error explains is no failure of the law.
	miss = min(max(miss-powerMiss-math.Sqrt(t.sampling), 0), worstMisfit)
	t.drift = floats.Norm([]float64{leastDrift, miss, steepening * slopeGain(multiples, rises)}, 2)
	t.fitPower(rises[far:], metricRises[far:])
	return t
}

func finite(values []float64) bool { return math.Abs(floats.Sum(values)) <= math.MaxFloat64 }

// riseCovariance returns the sampling covariance of log(error/error at M) between anchors.
func (s Source) riseCovariance(last Loss, anchors [][2]Loss) *mat.SymDense {
	c, withLast, ofLast := mat.NewSymDense(len(anchors), nil), make([]float64, len(anchors)), s.covariance(last, last)+last.Variance
	for i, a := range anchors {
		withLast[i] = s.covariance(a[0], last)
		for j, b := range anchors[:i+1] {
			c.SetSym(i, j, s.covariance(a[0], b[0])-withLast[i]-withLast[j]+ofLast)
		}
		c.SetSym(i, i, c.At(i, i)+a[0].Variance)
	}
	return c
}

// slopeGain returns how much steeper the curve is in either of its last two doublings than in the one before.
// Such a curve is leaving a plateau, and may go on steepening or soon reach the next.
func slopeGain(multiples, rises []float64) float64 {
	var slopes [3]float64
	from, rise := 1.0, 0.0
	for k := range slopes {
		at := slices.IndexFunc(multiples, func(multiple float64) bool { return multiple < 0.58*from })
		if at < 0 {
			return 0
		}
		slopes[k] = (rises[at] - rise) / math.Log(from/multiples[at])
		from, rise = multiples[at], rises[at]
	}
	return math.Ln2 * max(0, max(slopes[0], slopes[1])-max(0, slopes[2]))
}

// fitPower moves the power towards the slope of log metric against log error.
func (t *trend) fitPower(x, y []float64) {
	const steepest = 3
	if !finite(y) {
		t.powerError = t.power
		return
	}
	spread := floats.Dot(x, x) + usualPowerWeight
	t.power = min(max((floats.Dot(x, y)+usualPowerWeight*t.power)/spread, 0), steepest)
	floats.AddScaled(y, -t.power, x)
	if misfit := math.Sqrt(floats.Dot(y, y) / spread); misfit > 1e-9 { // RMSE and R² have none
		t.powerError = math.Hypot(misfit, powerChange*t.power)
	}
}

// at returns the squared error and the metric's loss at a multiple of M.
func (t *trend) at(multiple float64) [2]logNormal {
	doublings, fall := math.Log2(multiple), t.law.at(multiple)
	drift, change, bend := t.drift*doublings, slopeChange*math.Log(fall), t.powerError*math.Log(fall)
	noise, stray, squaredPower := slopeNoise*slopeNoise*doublings, drift*drift+change*change, t.power*t.power
	// The few large errors that unsettle the squared error's slope count for less in another metric.
	added := noise*min(squaredPower*t.sampling, t.metricSampling) + squaredPower*stray + bend*bend
	return [2]logNormal{{t.last.value * fall, t.last.variance + noise*t.sampling + stray},
		{t.metric.value * math.Pow(fall, t.power), t.metric.variance + added}}
}
