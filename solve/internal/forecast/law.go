package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// exponents are the β that a fit tries.
var exponents = floats.LogSpan(make([]float64, 400), 0.01, 4)

// A curve comes off a peak when a power law misses it, and the law of a peak
// follows it closely, through a clear fall, with a β like that of least squares.
const (
	powerMiss = 0.03
	peakMiss  = 0.01
	peakFall  = 1.2
	peakBeta  = 0.5
)

// law is a falling curve, as a share of its value at M. With x = P/M it is
//
//	(1 + sign·scale·(x^−β − 1))^sign
//
// For sign 1 that is a power law with a floor. For −1 it is the far side of a
// peak, such as the 1/(1 − D/P) of least squares.
type law struct {
	sign, scale, beta float64
	miss              float64 // the root-mean-square relative error of its fit
}

func (l law) at(multiple float64) float64 {
	return max(math.Pow(1+l.sign*l.scale*(math.Pow(multiple, -l.beta)-1), l.sign), 0x1p-52)
}

// chooseLaw returns the law of the errors at multiples of M, from 1 down. A power law
// leaves out those near M, where the formula's own error bends the curve most.
func chooseLaw(multiples, errors []float64) law {
	far := slices.IndexFunc(multiples, func(multiple float64) bool { return multiple < 0.8 })
	power := fitLaw(1, errors[0], multiples[far:], errors[far:])
	for n := len(errors); power.miss > powerMiss && n >= 3; n-- {
		peak := fitLaw(-1, errors[0], multiples[1:n], errors[1:n])
		if peak.miss <= peakMiss && peak.beta >= peakBeta && errors[n-1] >= peakFall*errors[0] {
			return peak
		}
	}
	return power
}

// fitLaw returns the law through the last error, that at M, which is nearest to the errors at other multiples of M.
func fitLaw(sign, last float64, multiples, errors []float64) law {
	best := law{sign: sign, miss: math.Inf(1)}
	shape, rise := make([]float64, len(errors)), make([]float64, len(errors))
	for i, e := range errors {
		rise[i] = 1 - math.Pow(last/e, sign)
	}
	for _, beta := range exponents {
		for i, x := range multiples {
			shape[i] = sign * (math.Pow(x, -beta) - 1) * (1 - rise[i])
		}
		scale := max(floats.Dot(shape, rise)/floats.Dot(shape, shape), 0)
		if sign > 0 {
			scale = min(scale, 1) // the floor is not negative
		}
		floats.Scale(scale, shape)
		if miss := floats.Distance(shape, rise, 2) / math.Sqrt(float64(len(errors)+1)); miss < best.miss {
			best = law{sign, scale, beta, miss}
		}
	}
	return best
}
