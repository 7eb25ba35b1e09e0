package simd

import (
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
	if BothWays(n, tile, u, tu, v, tv); !slices.Equal(tu, wantU) || !slices.Equal(tv, wantV) {
		t.Error("the products are wrong")
	}
}
