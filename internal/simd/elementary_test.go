package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func onEveryPath(t *testing.T, test func(t *testing.T, f functions, rng *rand.Rand)) {
	for _, path := range supported() {
		t.Run(path.String(), func(t *testing.T) { test(t, functionsFor(path), rand.New(rand.NewPCG(1, 0))) })
	}
}

// withinUlps reports whether got is that many units in the last place from want, or fewer.
func withinUlps(got, want, ulps float64) bool {
	return math.Abs(got-want) <= ulps*(math.Nextafter(math.Abs(want), math.Inf(1))-math.Abs(want))
}

// spread returns a number of either sign whose size is spread over that many decades below 1.
func spread(rng *rand.Rand, decades float64) float64 {
	return math.Copysign(math.Pow(10, -decades*rng.Float64()), rng.NormFloat64())
}

func TestExpMatchesMath(t *testing.T) {
	onEveryPath(t, func(t *testing.T, f functions, rng *rand.Rand) {
		x := []float64{expFloor, -math.Ln2 / 2, -5e-324}
		for range 20000 {
			x = append(x, expFloor*rng.Float64(), -math.Abs(10*spread(rng, 20)))
		}
		got := slices.Clone(x)
		f.exp(got)
		for i, v := range x {
			if !withinUlps(got[i], math.Exp(v), 2) {
				t.Fatalf("exp(%v) is %v, want %v", v, got[i], math.Exp(v))
			}
		}
		ends := []float64{0, math.Copysign(0, -1), -708.5, -740, -1e300, math.Inf(-1)}
		if f.exp(ends); !slices.Equal(ends, []float64{1, 1, 0, 0, 0, 0}) {
			t.Errorf("exp at the ends of its range is %v", ends)
		}
	})
}

func TestAtan2MatchesMath(t *testing.T) {
	onEveryPath(t, func(t *testing.T, f functions, rng *rand.Rand) {
		y, x := []float64{0, 0, 1, -1, 1, 1, 1e-150, 1e150}, []float64{1, -1, 0, 0, 1, -1, 1e-150, -1e149}
		for range 20000 {
			y, x = append(y, rng.NormFloat64(), spread(rng, 20)), append(x, rng.NormFloat64(), spread(rng, 20))
		}
		got := make([]float64, len(x))
		f.atan2(got, y, x)
		for i, angle := range got {
			if want := math.Atan2(y[i], x[i]); !withinUlps(angle, want, 3) {
				t.Fatalf("atan2(%v, %v) is %v, want %v", y[i], x[i], angle, want)
			}
		}
	})
}

func TestReLUMatchesTheArcCosineKernel(t *testing.T) {
	onEveryPath(t, func(t *testing.T, f functions, rng *rand.Rand) {
		angles := []float64{0, math.Pi / 2, math.Pi}
		for range 1000 {
			angles = append(angles, math.Pi*rng.Float64())
		}
		var minus, plus []float64
		for _, theta := range angles {
			sin, cos := math.Sincos(theta / 2)
			minus, plus = append(minus, 2*sin*sin), append(plus, 2*cos*cos)
		}
		tangent := slices.Repeat([]float64{3}, len(angles))
		f.relu(minus, plus, tangent)
		for i, theta := range angles {
			sin, cos := math.Sincos(theta)
			next := (sin + (math.Pi-theta)*cos) / math.Pi
			if !(math.Abs(minus[i]-(1-next))+math.Abs(plus[i]-(1+next))+math.Abs(tangent[i]-(3+cos)*(1-theta/math.Pi)) < 4e-15) {
				t.Fatalf("the angle %v gave 1 − cos = %v, 1 + cos = %v and t = %v", theta, minus[i], plus[i], tangent[i])
			}
		}
	})
}

func TestMultiplyAndWeightedSquares(t *testing.T) {
	onEveryPath(t, func(t *testing.T, f functions, _ *rand.Rand) {
		x, y := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, slices.Repeat([]float64{-3}, 10)
		if f.multiply(2, x, y[:9]); !slices.Equal(y, []float64{-6, -12, -18, -24, -30, -36, -42, -48, -54, -3}) {
			t.Errorf("got %v", y)
		}
		if sum := f.weightedSquares(x, y[:9]); sum != 36*45*45 { // Σn³ = (Σn)²
			t.Errorf("the weighted squares sum to %v", sum)
		}
	})
}

func TestAffineAndGaps(t *testing.T) {
	onEveryPath(t, func(t *testing.T, f functions, _ *rand.Rand) {
		x, squares := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, []float64{1, 4, 9, 16, 25, 36, 49, 64, 81}
		for _, own := range []float64{-2, 3, 9, 20} { // points on a line
			products := slices.Repeat([]float64{-1}, 10)
			f.affine(products[:9], own, x, 0)
			cancelled := f.gaps(products[:9], own*own, squares, 1e-3) < 0
			want := slices.Repeat([]float64{-1}, 10)
			for i, v := range x {
				want[i] = (v - own) * (v - own)
			}
			if !slices.Equal(products, want) || cancelled != slices.Contains(x, own) {
				t.Errorf("from %v the gaps are %v, and cancelled is %v", own, products, cancelled)
			}
		}
		if f.affine(x, -2, x, 5); !slices.Equal(x, []float64{3, 1, -1, -3, -5, -7, -9, -11, -13}) {
			t.Errorf("5 − 2x is %v", x)
		}
	})
}

func TestFunctionsKeepToTheirSliceAndRoundAlikeThroughout(t *testing.T) {
	onEveryPath(t, func(t *testing.T, f functions, rng *rand.Rand) {
		for n := range 20 {
			v := rng.Float64()
			for name, c := range map[string]struct {
				apply    func([]float64)
				in, want float64
			}{
				"exp":   {f.exp, -v, math.Exp(-v)},
				"sqrt":  {f.sqrt, v, math.Sqrt(v)},
				"atan2": {func(x []float64) { f.atan2(x, x, slices.Repeat([]float64{-2}, n)) }, v, math.Atan2(v, -2)},
			} {
				x := slices.Repeat([]float64{c.in}, n+9)
				c.apply(x[1:][:n])
				want := slices.Concat([]float64{c.in}, slices.Repeat(x[1:2], n), slices.Repeat([]float64{c.in}, 8))
				if !slices.Equal(x, want) || n > 0 && !withinUlps(x[1], c.want, 3) {
					t.Fatalf("%s of %d entries of %v gives %v", name, n, c.in, x)
				}
			}
		}
	})
}

func TestSquaredDistance(t *testing.T) {
	onEveryPath(t, func(t *testing.T, f functions, _ *rand.Rand) {
		x := make([]float64, 40)
		for i := range x {
			x[i] = float64(i + 1)
		}
		for n := range x {
			if got, want := f.squaredDistance(5, x[:n], 3, x), float64(4*n*(n+1)*(2*n+1)/6); got != want {
				t.Errorf("Σ (2i)² to %d is %v, want %v", n, got, want)
			}
			if got := f.squaredDistance(0.1, x[:n], 0.1, x); got != 0 {
				t.Errorf("equal vectors are %v apart", got)
			}
		}
	})
}
