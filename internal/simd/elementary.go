package simd

import "math"

//go:generate go run -C gen ./elementary -out ../elementary_amd64.s -stubs ../elementary_amd64.go -pkg simd

// functions holds a path's routines for kernel functions. They take slices of any length.
type functions struct {
	exp, sqrt         func(x []float64)
	atan2             func(angle, y, x []float64)
	relu              func(minus, plus, t []float64)
	multiply          func(alpha float64, x, y []float64)
	affine            func(dst []float64, alpha float64, x []float64, beta float64)
	gaps              func(products []float64, own float64, others []float64, share float64) float64
	weightedSquares   func(weights, x []float64) float64
	squaredDistance   func(a float64, x []float64, b float64, y []float64) float64
	absolute, squared [3]TileFunc
}

var (
	plainFunctions = functions{expGo, sqrtGo, atan2Go, reluGo, multiplyGo, affineGo, gapsGo, weightedSquaresGo, squaredDistanceGo, differenceTilesGo(false), differenceTilesGo(true)}
	elementary     = functionsFor(Active)
)

// expFloor is the least argument whose exponential is a normal number.
const expFloor = -708

// Exp sets each x ≤ 0 to its exponential, and to 0 where that would be
// subnormal. Like Sqrt and Atan2, it rounds an entry the same wherever it lies.
func Exp(x []float64) { elementary.exp(x) }

// Sqrt sets each x to its square root.
func Sqrt(x []float64) { elementary.sqrt(x) }

// Atan2 sets each angle to that of the point (x, y), which is finite and not the origin.
func Atan2(angle, y, x []float64) { elementary.atan2(angle, y[:len(angle)], x[:len(angle)]) }

// ReLU carries angles θ, held as 1 − cos θ and 1 + cos θ, and their tangent kernels through a ReLU (Cho and Saul 2009):
//
//	t ← (t + cos θ)(1 − θ/π),   cos θ ← (sin θ + (π − θ) cos θ)/π
func ReLU(minus, plus, t []float64) { elementary.relu(minus, plus[:len(minus)], t[:len(minus)]) }

// Multiply sets yᵢ to (alpha·xᵢ)·yᵢ. y is at least as long as x.
func Multiply(alpha float64, x, y []float64) { elementary.multiply(alpha, x, y[:len(x)]) }

// Affine sets each dstᵢ to alpha·xᵢ + beta. x is at least as long, and may be dst.
func Affine(dst []float64, alpha float64, x []float64, beta float64) {
	elementary.affine(dst, alpha, x[:len(dst)], beta)
}

// Gaps turns each product x·xᵢ into ‖x − xᵢ‖², given own = ‖x‖² and the others' squared lengths.
// It reports whether any is under that share of ‖x‖² + ‖xᵢ‖².
func Gaps(products []float64, own float64, others []float64, share float64) (cancelled bool) {
	return elementary.gaps(products, own, others[:len(products)], share) < 0
}

// WeightedSquares returns Σ wᵢxᵢ². x is at least as long as the weights.
func WeightedSquares(weights, x []float64) float64 {
	return elementary.weightedSquares(weights, x[:len(weights)])
}

// SquaredDistance returns Σ (a·xᵢ − b·yᵢ)². It rounds each product, so that it
// is symmetric and equal vectors give exactly 0.
func SquaredDistance(a float64, x []float64, b float64, y []float64) float64 {
	return elementary.squaredDistance(a, x, b, y[:len(x)])
}

func expGo(x []float64) {
	for i, v := range x {
		if x[i] = 0; v >= expFloor {
			x[i] = math.Exp(v)
		}
	}
}

func sqrtGo(x []float64) {
	for i, v := range x {
		x[i] = math.Sqrt(v)
	}
}

func atan2Go(angle, y, x []float64) {
	for i := range angle {
		angle[i] = math.Atan2(y[i], x[i])
	}
}

func reluGo(minus, plus, t []float64) {
	for i, m := range minus {
		sin, cos := math.Sqrt(m*plus[i]), (plus[i]-m)/2
		angle := math.Atan2(sin, cos)
		minus[i] = math.Abs(m - (sin-angle*cos)*(1/math.Pi)) // rounding may take 0 below 0
		plus[i], t[i] = 2-minus[i], (t[i]+cos)*(1-angle*(1/math.Pi))
	}
}

func multiplyGo(alpha float64, x, y []float64) {
	for i, v := range x {
		y[i] *= alpha * v
	}
}

func affineGo(dst []float64, alpha float64, x []float64, beta float64) {
	for i := range dst {
		dst[i] = alpha*x[i] + beta
	}
}

func gapsGo(products []float64, own float64, others []float64, share float64) (least float64) {
	for i, other := range others {
		products[i] = (own + other) - 2*products[i]
		if margin := products[i] - share*(own+other); margin < least {
			least = margin
		}
	}
	return least
}

func weightedSquaresGo(weights, x []float64) (sum float64) {
	for i, w := range weights {
		sum += w * x[i] * x[i]
	}
	return sum
}

func squaredDistanceGo(a float64, x []float64, b float64, y []float64) (sum float64) {
	for i, v := range x {
		d := float64(a*v) - float64(b*y[i])
		sum += d * d
	}
	return sum
}
