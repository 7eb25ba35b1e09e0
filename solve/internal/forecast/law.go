package forecast

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// law is a falling curve, as a share of its value at M. With x = P/M it is
//
//	(1 + sign·scale·(x^−β − 1))^sign
//
// For sign 1 that is a power law with a floor. For −1 it is the far side of a
// peak, such as the 1/(1 − D/P) of least squares. Its log-log slope at M is −scale·β.
type law struct{ sign, scale, beta float64 }

func (l law) at(multiple float64) float64 {
	return max(math.Pow(1+l.sign*l.scale*(math.Pow(multiple, -l.beta)-1), l.sign), 0x1p-52)
}

// miss returns the root mean square of the gaps to the logarithms of some shares.
func (l law) miss(multiples, rises []float64) float64 {
	var sum float64
	for i, x := range multiples {
		gap := math.Log(l.at(x)) - rises[i]
		sum += gap * gap
	}
	return math.Sqrt(sum / float64(len(multiples)))
}

// noFloor is the prior chance that a curve is a pure power law.
const noFloor = 0.4

// candidates returns the power laws that are weighed, and the prior chance of each. That is flat in β and, among laws
// with a floor, in proportion to the share of the error that lies above it.
var candidates = sync.OnceValues(func() (laws []law, prior []float64) {
	slopes := floats.LogSpan(make([]float64, 120), 0.001, 2)
	for _, beta := range floats.LogSpan(make([]float64, 25), 0.05, 2) {
		for _, slope := range slopes {
			if slope < beta {
				laws, prior = append(laws, law{1, slope / beta, beta}), append(prior, slope*slope/beta)
			}
		}
	}
	floats.Scale((1-noFloor)/floats.Sum(prior), prior)
	for _, slope := range slopes {
		laws, prior = append(laws, law{1, 1, slope}), append(prior, noFloor*slope/floats.Sum(slopes))
	}
	return laws, prior
})

// A real curve strays from any law. Over each doubling, the gap between their slopes moves by a random step of about these sizes.
const (
	leastStep = 0.004
	slopeStep = 0.03  // as a share of the curve's mean slope
	jitter    = 0.004 // at each size by itself
)

// powerLaw returns the posterior mean of the power laws with a floor, given rises = log(error/error at M) at some multiples of M,
// and their sampling covariance, which it overwrites. A single best fit would read a floor into the noise of a few sizes.
func powerLaw(multiples, rises []float64, covariance *mat.SymDense) law {
	span := max(0, floats.Max(rises)) - min(0, floats.Min(rises))
	step := math.Hypot(leastStep, slopeStep*span/-math.Log2(floats.Min(multiples)))
	for i := range multiples {
		for j := range i + 1 { // an integrated random walk from M down
			near, far := -math.Log2(multiples[j]), -math.Log2(multiples[i])
			covariance.SetSym(i, j, covariance.At(i, j)+step*step*near*near*(3*far-near)/6)
		}
		covariance.SetSym(i, i, covariance.At(i, i)+jitter*jitter)
	}
	var factor mat.Cholesky
	var precision mat.SymDense
	if !factor.Factorize(covariance) || factor.InverseTo(&precision) != nil {
		return law{sign: 1}
	}
	laws, prior := candidates()
	logWeights, shape, gaps := make([]float64, len(laws)), make([]float64, len(rises)), mat.NewVecDense(len(rises), nil)
	for k, l := range laws {
		for i, x := range multiples {
			if k == 0 || l.beta != laws[k-1].beta {
				shape[i] = math.Pow(x, -l.beta) - 1
			}
			gaps.SetVec(i, math.Log(1+l.scale*shape[i])-rises[i])
		}
		logWeights[k] = math.Log(prior[k]) - mat.Inner(gaps, &precision, gaps)/2
	}
	var slope, beta float64
	total := floats.LogSumExp(logWeights)
	for k, l := range laws {
		weighted := math.Exp(logWeights[k]-total) * l.beta
		slope, beta = slope+weighted*l.scale, beta+weighted
	}
	return law{1, slope / beta, beta}
}

// A curve comes off a peak when a power law misses it, and the law of a peak
// follows it closely, through a clear fall, with a β like that of least squares.
const (
	powerMiss = 0.03
	peakMiss  = 0.01
	peakFall  = 0.18
)

var peakExponents = floats.LogSpan(make([]float64, 150), 0.5, 4)

// peakLaw returns the law of a peak that fits the rises from M down as far as it can, if there is one.
func peakLaw(multiples, rises []float64) (best law, found bool) {
	// Any two points fit a law of two parameters, so two will do only where they are near M, and the fall to it is steep.
	for n := len(rises); n >= 3 || n == 2 && multiples[1] > 0.8; n-- {
		least := peakMiss
		for _, beta := range peakExponents {
			var along, norm float64
			for i, x := range multiples[:n] {
				shape := (math.Pow(x, -beta) - 1) * math.Exp(rises[i])
				along, norm = along+shape*math.Expm1(rises[i]), norm+shape*shape
			}
			l := law{-1, along / norm, beta}
			if miss := l.miss(multiples[:n], rises[:n]); miss < least && l.scale > 0 && rises[n-1] >= peakFall {
				best, least, found = l, miss, true
			}
		}
		if found {
			break
		}
	}
	return best, found
}
