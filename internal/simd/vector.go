package simd

import "math"

//go:generate go run -C gen ./vector -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg simd

// Dot returns Σ xᵢyᵢ. y is at least as long as x.
func Dot(x, y []float64) float64 {
	n := whole(len(x))
	return active.dot(x[:n], y[:n]) + dotGo(x[n:], y[n:])
}

// SurelyFinite reports whether Σ xᵢ² is finite. Then so is every entry; if not, they may only be large.
func SurelyFinite(x []float64) bool { return Dot(x, x) <= math.MaxFloat64 }

// Axpy adds alpha·x to y, which is at least as long.
func Axpy(alpha float64, x, y []float64) {
	n := whole(len(x))
	active.axpy(alpha, x[:n], y[:n])
	axpyGo(alpha, x[n:], y[n:])
}

// Scale multiplies x by alpha.
func Scale(alpha float64, x []float64) {
	n := whole(len(x))
	active.scale(alpha, x[:n])
	scaleGo(alpha, x[n:])
}

// AddSquaredGaps adds (xᵢ − yᵢ)² to each of the sums.
func AddSquaredGaps(sums, x, y []float64) {
	n := whole(len(sums))
	active.addSquaredGaps(sums[:n], x[:n], y[:n])
	addSquaredGapsGo(sums[n:], x[n:], y[n:])
}

// Overtake sets bestᵢ = xᵢ and leadersᵢ = label wherever xᵢ > bestᵢ.
func Overtake(best, leaders, x []float64, label float64) {
	n := whole(len(best))
	active.overtake(best[:n], leaders[:n], x[:n], label)
	overtakeGo(best[n:], leaders[n:], x[n:], label)
}

func addSquaredGapsGo(sums, x, y []float64) {
	for i := range sums {
		gap := x[i] - y[i]
		sums[i] += gap * gap
	}
}

func overtakeGo(best, leaders, x []float64, label float64) {
	for i, most := range best {
		if x[i] > most {
			best[i], leaders[i] = x[i], label
		}
	}
}

func dotGo(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func axpyGo(alpha float64, x, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

func scaleGo(alpha float64, x []float64) {
	for i := range x {
		x[i] *= alpha
	}
}
