package factor

import (
	"math"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// secular is the eigensystem of diag(poles) + zzᵀ, for distinct poles in
// ascending order. Its eigenvalues are the roots of 1 + Σ z²/(pole − λ), one
// above each pole. Root i is origins[i] + offsets[i], from the nearest pole, and
// its eigenvector is scales[i]·z/(poles − root).
type secular struct {
	poles, z                 []float64
	origins, offsets, scales []float64
}

// solveSecular replaces z with the vector for which the computed roots are
// exact, which makes the eigenvectors orthogonal (Gu and Eisenstat 1995).
func solveSecular(poles, z []float64) secular {
	k := len(poles)
	all := make([]float64, 4*k)
	s, weights := secular{poles, z, all[:k], all[k : 2*k], all[2*k : 3*k]}, all[3*k:]
	for i, v := range z {
		weights[i] = v * v
	}
	parallel.Rows(k, 4*k, func(i int) { s.origins[i], s.offsets[i] = secularRoot(poles, weights, i) })
	parallel.Rows(k, k, func(i int) {
		ratios := func(from, to int) float64 {
			return simd.RootRatios(s.origins[from:], s.offsets[from:], poles[from:to], poles[i])
		}
		weights[i] = (s.origins[i] - poles[i] + s.offsets[i]) * ratios(0, i) * ratios(i+1, k)
		z[i] = math.Copysign(math.Sqrt(weights[i]), z[i])
	})
	parallel.Rows(k, k, func(i int) {
		_, squares := simd.PoleSums(poles, weights, s.origins[i], s.offsets[i])
		s.scales[i] = 1 / math.Sqrt(squares)
	})
	return s
}

// secularValue is the secular function at one point, as the sums over the poles
// on each side of a split, and their derivatives. Near is the side of the origin.
type secularValue struct{ near, nearSlope, far, farSlope float64 }

// secularRoot finds the root above pole i. Each step solves a model with two
// poles, the origin and its neighbour, that matches the function's value and
// slope (Li 1994). A bracket catches the steps that go astray.
func secularRoot(poles, weights []float64, i int) (origin, offset float64) {
	k := len(poles)
	if k == 1 {
		return poles[0], weights[0]
	}
	last, split := i == k-1, min(i+1, k-1)
	near, far := i, i+1
	evaluate := func() secularValue {
		left, leftSlope := simd.PoleSums(poles[:split], weights, poles[near], offset)
		right, rightSlope := simd.PoleSums(poles[split:], weights[split:], poles[near], offset)
		if near < split {
			return secularValue{left, leftSlope, right, rightSlope}
		}
		return secularValue{right, rightSlope, left, leftSlope}
	}
	if last {
		far = i - 1
		for _, w := range weights {
			offset += w * (1 + epsilon*float64(k))
		}
	} else {
		offset = (poles[far] - poles[near]) / 2
	}
	at := evaluate()
	if !last && 1+at.near+at.far < 0 {
		near, far, offset = far, near, -offset
		at = secularValue{at.far, at.farSlope, at.near, at.nearSlope}
	}
	gap := poles[far] - poles[near]
	low, high := min(0, offset), max(0, offset)
	ownWeight, previous := true, math.Inf(1)
	for step := 0; ; step++ {
		f := 1 + at.near + at.far
		if f < 0 {
			low = offset
		} else {
			high = offset
		}
		if !(math.Abs(f) > 2*epsilon*(1+math.Abs(at.near)+math.Abs(at.far)) && high-low > 2*epsilon*math.Abs(offset)) {
			return poles[near], offset
		}
		// The origin's weight in the model is its own, or stands for its whole side. Slow progress swaps them.
		if step == 1 || math.Abs(f) > previous/10 {
			ownWeight = !ownWeight
		}
		nearWeight, farSlope := at.nearSlope*offset*offset, at.farSlope
		if ownWeight {
			nearWeight = weights[near]
			farSlope += max(0, at.nearSlope-nearWeight/(offset*offset))
		}
		farGap := gap - offset
		next := twoPoleRoot(f+nearWeight/offset-farSlope*farGap, nearWeight, farSlope*farGap*farGap, gap, last)
		if math.Abs(next-offset) <= epsilon*math.Abs(offset) {
			return poles[near], offset
		}
		if !(low < next && next < high) || step > 30 {
			next = bisect(low, high)
		}
		offset, previous = next, math.Abs(f)
		at = evaluate()
	}
}

// twoPoleRoot solves c − near/x + far/(gap − x) = 0, for the root between the
// poles or the one outside them.
func twoPoleRoot(c, near, far, gap float64, outside bool) float64 {
	a, skew := c*gap+near+far, c*gap-near+far
	root := math.Sqrt(skew*skew + 4*near*far)
	if outside {
		root = -root
	}
	if a*root > 0 {
		return 2 * near * gap / (a + root)
	}
	return (a - root) / (2 * c)
}

// bisect splits a bracket on one side of zero by magnitude, as a root can be
// many decades nearer to its pole than the bracket is long.
func bisect(low, high float64) float64 {
	if low == 0 || high == 0 {
		return (low + high) / 16
	}
	if ratio := high / low; ratio > 4 || ratio < 0.25 {
		return low * math.Sqrt(ratio)
	}
	return (low + high) / 2
}
