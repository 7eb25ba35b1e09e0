package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// wholes returns small whole numbers, whose sums of products are exact in either precision.
func wholes[T Float](rng *rand.Rand, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(rng.IntN(41) - 20)
	}
	return x
}

func TestConvertAtEveryLength(t *testing.T) {
	for n := range 40 {
		thirds, singles, back := counting(n), make([]float32, n), make([]float64, n)
		Scale(1.0/3, thirds)
		Convert(singles, thirds)
		Convert(back, singles)
		for i, v := range thirds {
			if singles[i] != float32(v) || back[i] != float64(singles[i]) {
				t.Fatalf("length %d: %v became %v and %v", n, v, singles[i], back[i])
			}
		}
	}
}

func TestMulPanels(t *testing.T) {
	if !HasPanels() {
		t.Skip("this path has no products in single precision")
	}
	const depth, stride = 5, PanelWidth + 1
	rng := rand.New(rand.NewPCG(1, 0))
	a, b, c := wholes[float32](rng, depth*PanelWidth), wholes[float32](rng, depth*PanelWidth), wholes[float64](rng, PanelWidth*stride)
	want := slices.Clone(c)
	MulPanels(c, stride, a, b, false)
	MulPanels(c, stride, a, b, true)
	for i := range PanelWidth {
		clear(want[i*stride:][:PanelWidth])
		for k := range b {
			want[i*stride+k%PanelWidth] += 2 * float64(a[k-k%PanelWidth+i]*b[k])
		}
	}
	if !slices.Equal(c, want) {
		t.Error("the product is wrong")
	}
}

func TestBothWays(t *testing.T) {
	t.Run("single", testBothWays[float32])
	t.Run("double", testBothWays[float64])
}

func testBothWays[T Float](t *testing.T) {
	const n, count = 48, 3
	rng := rand.New(rand.NewPCG(1, 0))
	tile, u, v := wholes[T](rng, n*n), wholes[T](rng, count*n), wholes[T](rng, count*n)
	tu, tv := wholes[T](rng, count*n), wholes[T](rng, count*n)
	wantU, wantV := slices.Clone(tu), slices.Clone(tv)
	for k, entry := range tile {
		for c := 0; c < count*n; c += n {
			wantU[c+k/n] += entry * u[c+k%n]
			wantV[c+k%n] += entry * v[c+k/n]
		}
	}
	for i := 0; i < n; i += Lanes {
		BothWays(n, tile[i*n:], u, tu[i:], v[i:], tv, tile)
	}
	if !slices.Equal(tu, wantU) || !slices.Equal(tv, wantV) {
		t.Error("the products are wrong")
	}
}

func TestQuantiseRoundsToTheNearestStep(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, scale := range []float64{0, 1e-3, 7} {
		x, codes, back := wholes[float64](rng, 160), make([]uint16, 160), make([]float32, 160)
		x[37], x[150] = 25, -30
		Scale(scale, x)
		least, step := Quantise(codes, x)
		Restore(back, codes, least, step)
		for i, v := range x {
			if math.Abs(float64(back[i])-v) > 0.51*55*scale/65535 {
				t.Fatalf("%v became %v", v, back[i])
			}
		}
	}
}
