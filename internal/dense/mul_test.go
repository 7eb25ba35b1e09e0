package dense_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/internal/simd"
)

// shapes are rows, columns and depth, on both sides of every tile and block size.
var shapes = [][3]int{
	{0, 3, 2}, {3, 0, 2}, {5, 30, 0}, {1, 1, 1}, {1, 250, 300}, {250, 1, 300}, {7, 23, 3}, {8, 24, 4}, {9, 25, 5},
	{16, 8, 1}, {33, 16, 257}, {10, 10, 600}, {241, 241, 9}, {100, 90, 256}, {2050, 13, 20}, {500, 490, 3},
}

// operand returns a random matrix, and the same as an operand that is stored either way round.
func operand(t *testing.T, rng *rand.Rand, rows, cols int, transposed bool) (dense.Matrix, dense.Operand) {
	if !transposed {
		m := densetest.Random(t, rng, rows, cols)
		return m, m
	}
	m := densetest.Random(t, rng, cols, rows)
	return densetest.Fill(dense.New(rows, cols), func(i, j int) float64 { return m.At(j, i) }), m.T()
}

func entry(a, b dense.Matrix, i, j int) (sum float64) {
	for p, v := range a.Row(i) {
		sum += v * b.At(p, j)
	}
	return sum
}

func TestMulTakenIsMulOfTheTakenRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range shapes {
		a, b := densetest.Random(t, rng, shape[0], shape[2]), densetest.Random(t, rng, 40, shape[1])
		rows := make([]int, a.Cols)
		for i := range rows {
			rows[i] = rng.IntN(b.Rows)
		}
		got := densetest.Random(t, rng, a.Rows, b.Cols)
		want := got.Clone()
		dense.MulTaken(got, a, b, rows, 1)
		dense.Mul(want, 1, a, b.Take(rows, nil), 1)
		if !slices.Equal(got.Clone().Data, want.Data) {
			t.Errorf("the products of shape %v differ", shape)
		}
	}
}

func TestMulMatchesTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, shape := range shapes {
		for form := range 8 {
			m, n, k, lower := shape[0], shape[1], shape[2], form&4 != 0
			a, left := operand(t, rng, m, k, form&1 != 0)
			b, right := operand(t, rng, k, n, form&2 != 0)
			c := densetest.Random(t, rng, m, n)
			want := densetest.Fill(dense.New(m, n), func(i, j int) float64 {
				if lower && j > i {
					return c.At(i, j)
				}
				return 0.5*entry(a, b, i, j) - 2*c.At(i, j)
			})
			if lower {
				dense.MulLower(c, 0.5, left, right, -2)
			} else {
				dense.Mul(c, 0.5, left, right, -2)
			}
			densetest.Near(t, "the product", c, want, 8*float64(k+1)*densetest.Epsilon)
		}
	}
}

func TestMulWithSquaresMatchesTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i, shape := range shapes {
		m, n, k := shape[0], shape[1], shape[2]
		a, b, c := densetest.Random(t, rng, m, k), densetest.Random(t, rng, k, n), densetest.Random(t, rng, m, n)
		rows := []int{1, 9, 700}[i%3]
		plain, product := densetest.Random(t, rng, rows, k), densetest.Random(t, rng, rows, n)
		dense.MulWithSquares(product, plain, c, 0.5, a, b)
		densetest.Near(t, "the plain product", product,
			densetest.Fill(dense.New(rows, n), func(i, j int) float64 { return entry(plain, b, i, j) }), 8*float64(k+1)*densetest.Epsilon)
		squares := densetest.Fill(dense.New(k, n), func(i, j int) float64 { return b.At(i, j) * b.At(i, j) })
		want := densetest.Fill(dense.New(m, n), func(i, j int) float64 { return 0.5 * entry(a, squares, i, j) })
		densetest.Near(t, "the product", c, want, 8*float64(k+1)*densetest.Epsilon)
	}
}

func TestMulThenHandsOverEachEntryOnceAndIgnoresOldValues(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // the last shape is then large enough to go by bands
	rng := rand.New(rand.NewPCG(2, 0))
	for _, shape := range append(shapes, [3]int{1001, 970, 2}) {
		m, n, k := shape[0], shape[1], shape[2]
		a, b := densetest.Random(t, rng, m, k), densetest.Random(t, rng, k, n)
		for form, mul := range []func(context.Context, dense.Matrix, dense.Operand, dense.Operand, dense.BlockFunc) error{dense.MulThen, mulLowerThen} {
			c := densetest.Fill(dense.New(m, n), func(int, int) float64 { return math.NaN() })
			got, want := dense.New(m, n), dense.New(m, n)
			err := mul(t.Context(), c, a, b, func(block dense.Matrix, row, col int) {
				for i := range block.Rows {
					for j, v := range block.Row(i) {
						if form == 0 || col+j <= row+i {
							got.Row(row + i)[col+j] += v
						}
					}
				}
			})
			if err != nil {
				t.Fatal(err)
			}
			if form == 0 {
				dense.Mul(want, 1, a, b, 0)
			} else {
				dense.MulLower(want, 1, a, b, 0)
			}
			densetest.Near(t, "the blocks", got, want, 0)
		}
	}
}

func TestMulThenStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a := dense.New(3, 3)
	err := dense.MulThen(ctx, dense.New(3, 3), a, a, func(dense.Matrix, int, int) { t.Error("a block was computed") })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnEntryDependsOnlyOnItsRowAndColumn(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	x, y := densetest.Random(t, rng, 1, 300), densetest.Random(t, rng, 1, 300)
	alone := dense.New(1, 1)
	dense.Mul(alone, 0.3, x, y.T(), 0)
	a, b := x.Take(make([]int, 131), nil), y.Take(make([]int, 253), nil)
	densetest.SameOnAnyThreads(t, "the product", func() dense.Matrix {
		c := dense.New(a.Rows, b.Rows)
		dense.Mul(c, 0.3, a, b.T(), 0)
		densetest.Near(t, "identical rows", c, alone.Take(make([]int, a.Rows), make([]int, b.Rows)), 0)
		return c
	})
}

func TestTransposeAndMirror(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for _, shape := range shapes {
		a, got := densetest.Random(t, rng, shape[0], shape[1]), densetest.Random(t, rng, shape[1], shape[0])
		dense.Transpose(got, a)
		densetest.Near(t, "the transpose", got, densetest.Fill(got.Clone(), func(i, j int) float64 { return a.At(j, i) }), 0)

		s := densetest.Random(t, rng, shape[1], shape[1])
		want := densetest.Fill(s.Clone(), func(i, j int) float64 { return s.At(max(i, j), min(i, j)) })
		dense.MirrorLower(s)
		densetest.Near(t, "the mirror", s, want, 0)
	}
}

func TestMulSymmetricReadsOnlyTheLowerTriangle(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	for _, shape := range [][2]int{{0, 4}, {1, 1}, {95, 48}, {96, 5}, {97, 250}, {400, 48}} {
		n, cols := shape[0], shape[1]
		a, b, got, want := densetest.Random(t, rng, n, n), densetest.Random(t, rng, n, cols), densetest.Random(t, rng, n, cols), dense.New(n, cols)
		dense.MulSymmetric(got, a, b)
		dense.MirrorLower(a)
		dense.Mul(want, 1, a, b, 0)
		densetest.Near(t, "the product", got, want, 8*float64(n)*densetest.Epsilon)
	}
}

// Compact operands, and those whose stride is a power of two, are read by other routes.
func TestTheLayoutOfOperandsChangesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 0))
	for _, cols := range []int{8, 48, 100} {
		a, b := densetest.Random(t, rng, 256, 40), densetest.Random(t, rng, 40, cols)
		got, want := dense.New(256, cols), dense.New(256, cols)
		dense.Mul(want, 1, a, b, 0)
		dense.Mul(got, 1, a.Transposed().T(), b.Clone(), 0)
		densetest.Near(t, "the product", got, want, 0)
	}
}

func mulLowerThen(ctx context.Context, c dense.Matrix, a, b dense.Operand, then dense.BlockFunc) error {
	return dense.PairThen(ctx, c, a, b, true, simd.Tile, then)
}
