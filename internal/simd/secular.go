package simd

//go:generate go run -C gen ./secular -out ../secular_amd64.s -stubs ../secular_amd64.go -pkg simd

// These routines take a root of a secular equation as origin + offset, where
// origin is the nearest pole, so that each gap δ = (pole − origin) − offset has
// a small relative error.

// PoleSums returns Σ w/δ and Σ w/δ² over the poles and their weights w.
func PoleSums(poles, weights []float64, origin, offset float64) (sum, slope float64) {
	n := whole(len(poles))
	sum, slope = poleSumsGo(poles[n:], weights[n:], origin, offset)
	if n == 0 {
		return sum, slope
	}
	mostSum, mostSlope := active.poleSums(poles[:n], weights[:n], origin, offset)
	return sum + mostSum, slope + mostSlope
}

// PoleTerms sets dst to scale·w/δ for each pole and its weight w.
func PoleTerms(dst, poles, weights []float64, origin, offset, scale float64) {
	n := whole(len(poles))
	active.poleTerms(dst[:n], poles[:n], weights[:n], origin, offset, scale)
	poleTermsGo(dst[n:], poles[n:], weights[n:], origin, offset, scale)
}

// RootRatios returns Π (root − x)/(pole − x) over the poles and their roots.
func RootRatios(origins, offsets, poles []float64, x float64) float64 {
	n := whole(len(poles))
	return active.rootRatios(origins[:n], offsets[:n], poles[:n], x) * rootRatiosGo(origins[n:], offsets[n:], poles[n:], x)
}

func poleSumsGo(poles, weights []float64, origin, offset float64) (sum, slope float64) {
	for i, pole := range poles {
		inverse := 1 / (pole - origin - offset)
		term := weights[i] * inverse
		sum += term
		slope += term * inverse
	}
	return sum, slope
}

func poleTermsGo(dst, poles, weights []float64, origin, offset, scale float64) {
	for i, pole := range poles {
		dst[i] = scale * weights[i] / (pole - origin - offset)
	}
}

func rootRatiosGo(origins, offsets, poles []float64, x float64) float64 {
	product := 1.0
	for i, pole := range poles {
		product *= (origins[i] - x + offsets[i]) / (pole - x)
	}
	return product
}
