package scaling

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Estimate is a measured value with its standard error. What is not known is NaN.
type Estimate struct{ Value, SE float64 }

// Interval is a measured value with the bounds that hold it with the chance Coverage.
type Interval struct{ Value, Low, High float64 }

// Coverage is the share of the bootstrap's values that an Interval holds.
const Coverage = 0.9

// Laws is what a sweep says of how things scale with the number of samples.
type Laws struct {
	// Star holds λ* for each size: the ridge at which σ_f has fallen to half its ridgeless value.
	Star []Interval
	// Ridge and Error are the exponents of λ* and of the ridgeless error.
	Ridge, Error Estimate

	sizes []int
	// covariance is the bootstrap's covariance of the two exponents.
	covariance float64
}

// Laws fits the power laws, and resamples the trials and the test points for their uncertainty.
func (s Sweep) Laws(rng *rand.Rand) Laws {
	const resamples = 400
	mean := average(s.Trials)
	stars, ridgeless := s.landmarks(mean)
	laws := Laws{Ridge: PowerLaw(s.Sizes, stars), Error: PowerLaw(s.Sizes, ridgeless), sizes: s.Sizes}
	starsAgain := make([][]float64, len(s.Sizes))
	var ridgeSlopes, errorSlopes []float64
	for range resamples {
		stars, ridgeless := s.landmarks(s.resample(mean, rng))
		for i, star := range stars {
			starsAgain[i] = append(starsAgain[i], star)
		}
		ridgeSlopes, errorSlopes = append(ridgeSlopes, PowerLaw(s.Sizes, stars).Value), append(errorSlopes, PowerLaw(s.Sizes, ridgeless).Value)
	}
	for i, star := range stars {
		laws.Star = append(laws.Star, interval(star, starsAgain[i], len(s.Trials)))
	}
	laws.Ridge.SE = combine(laws.Ridge, ridgeSlopes, len(s.Trials))
	laws.Error.SE = combine(laws.Error, errorSlopes, len(s.Trials))
	laws.covariance = orZero(stat.Covariance(ridgeSlopes, errorSlopes, nil))
	return laws
}

// resample returns the mean tallies of trials drawn with replacement, changed by the factor that drawing the
// groups of test points makes. More trials on one pool cannot average away the sampling error of its few boundary points.
func (s Sweep) resample(mean []Tally, rng *rand.Rand) []Tally {
	redraw := func(lists [][]Tally) []Tally {
		drawn := make([][]Tally, len(lists))
		for i := range drawn {
			drawn[i] = lists[rng.IntN(len(lists))]
		}
		return average(drawn)
	}
	again := redraw(s.Trials)
	if len(s.Groups) > 1 {
		for i, g := range redraw(s.Groups) {
			t, m := again[i], mean[i]
			again[i] = Tally{t.Error * g.Error / m.Error, t.Disputed * g.Disputed / m.Disputed, t.Spread * g.Spread / m.Spread}
		}
	}
	return again
}

// landmarks returns λ* and the ridgeless error at each size.
func (s Sweep) landmarks(mean []Tally) (stars, ridgeless []float64) {
	for _, row := range s.bySize(mean) {
		stars, ridgeless = append(stars, halfway(s.Ridges, row)), append(ridgeless, row[0].Error)
	}
	return stars, ridgeless
}

// halfway returns the ridge at which σ_f first falls to half its value at ridge 0. It is 0 or
// +Inf when that lies below or above the positive ridges, and NaN when σ_f is not defined.
func halfway(ridges []float64, row []Tally) float64 {
	half := row[0].SigmaF() / 2
	if !(half > 0) {
		return math.NaN()
	}
	for r := 1; r < len(ridges); r++ {
		before, after := row[r-1].SigmaF(), orZero(row[r].SigmaF())
		if after > half {
			continue
		}
		if r == 1 {
			return 0
		}
		return ridges[r-1] * math.Pow(ridges[r]/ridges[r-1], (before-half)/(before-after))
	}
	return math.Inf(1)
}

// interval returns NaN for whatever lies off the grid of ridges.
func interval(value float64, resampled []float64, trials int) Interval {
	onGrid := func(v float64) float64 {
		if usable(v) {
			return v
		}
		return math.NaN()
	}
	resampled = slices.DeleteFunc(resampled, math.IsNaN)
	if trials < 2 || len(resampled) == 0 || !usable(value) {
		return Interval{onGrid(value), math.NaN(), math.NaN()}
	}
	slices.Sort(resampled)
	low, high := stat.Quantile((1-Coverage)/2, stat.Empirical, resampled, nil), stat.Quantile((1+Coverage)/2, stat.Empirical, resampled, nil)
	return Interval{value, onGrid(min(low, value)), onGrid(max(high, value))}
}

// combine returns the larger of the bootstrap's standard error and that which
// the scatter about the line implies, as the bootstrap cannot see that a law bends.
func combine(fit Estimate, resampled []float64, trials int) float64 {
	resampled = slices.DeleteFunc(slices.Clone(resampled), math.IsNaN)
	if trials < 2 || len(resampled) < 2 || math.IsNaN(fit.Value) {
		return math.NaN()
	}
	n := float64(trials)
	return max(stat.StdDev(resampled, nil)*math.Sqrt(n/(n-1)), orZero(fit.SE))
}

// PowerLaw returns the least-squares slope of log value against log size, over the values that are
// positive and finite. The slope needs two of them, and its standard error, from their scatter, three.
func PowerLaw(sizes []int, values []float64) Estimate {
	var x, y []float64
	for i, v := range values {
		if usable(v) {
			x, y = append(x, math.Log(float64(sizes[i]))), append(y, math.Log(v))
		}
	}
	fit := Estimate{math.NaN(), math.NaN()}
	if len(x) < 2 {
		return fit
	}
	offset, slope := stat.LinearRegression(x, y, nil, false)
	fit.Value = slope
	if n := float64(len(x)); n > 2 {
		scatter := 0.0
		for i := range x {
			miss := y[i] - offset - slope*x[i]
			scatter += miss * miss / (n - 2)
		}
		fit.SE = math.Sqrt(scatter / (n * stat.PopVariance(x, nil)))
	}
	return fit
}

func usable(v float64) bool { return v > 0 && !math.IsInf(v, 1) }

func orZero(v float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return v
}
