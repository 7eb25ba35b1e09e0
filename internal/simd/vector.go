package simd

//go:generate go run -C gen ./vector -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg simd

// Dot returns Σ xᵢyᵢ. y is at least as long as x.
func Dot(x, y []float64) float64 {
	n := whole(len(x))
	return active.dot(x[:n], y[:n]) + dotGo(x[n:], y[n:])
}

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
