package simd

// Shares holds weighted sums of the two parts into which a ridge splits a mode,
// the part d that is learned and the part h = 1 − d that is left, and of their products.
type Shares struct{ D, H, DD, DH, HH float64 }

// SumShares returns the sums for d = scale·v/(scale·v + shift), over the values
// v and their weights. It finds h without subtracting, so that neither part loses digits.
func SumShares(values, weights []float64, scale, shift float64) (s Shares) {
	n := whole(len(values))
	s.D, s.H, s.DD, s.DH, s.HH = active.shares(values[:n], weights[:n], scale, shift)
	d, h, dd, dh, hh := sharesGo(values[n:], weights[n:], scale, shift)
	return Shares{s.D + d, s.H + h, s.DD + dd, s.DH + dh, s.HH + hh}
}

func sharesGo(values, weights []float64, scale, shift float64) (sumD, sumH, dd, dh, hh float64) {
	weights = weights[:len(values)]
	for i, v := range values {
		inverse := 1 / (scale*v + shift)
		d, h := scale*v*inverse, shift*inverse
		wd, wh := weights[i]*d, weights[i]*h
		sumD, sumH, dd, dh, hh = sumD+wd, sumH+wh, dd+wd*d, dh+wd*h, hh+wh*h
	}
	return sumD, sumH, dd, dh, hh
}
