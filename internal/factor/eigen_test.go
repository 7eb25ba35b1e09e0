package factor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/internal/simd"
)

// spectra give eigenvalue i of n.
var spectra = map[string]func(i, n float64) float64{
	"even":      func(i, n float64) float64 { return 1 - 2*i/n },
	"clustered": func(i, _ float64) float64 { return 1 + math.Mod(i, 3) + i*epsilon },
	"repeated":  func(i, _ float64) float64 { return math.Mod(i, 4) - 1 },
	"graded":    func(i, n float64) float64 { return math.Pow(10, -17*i/n) },
	"zero":      func(_, _ float64) float64 { return 0 },
	"rank one":  func(i, _ float64) float64 { return max(0, 1-i) },
	"identity":  func(_, _ float64) float64 { return 1 },
	"huge":      func(i, _ float64) float64 { return 1e200 * (i + 1) },
	"tiny":      func(i, _ float64) float64 { return 1e-200 * (i + 1) },
}

// sizes lie on both sides of the tile, band and batch sizes.
func sizes() []int {
	all := []int{1, 2, 3, 4, 5, 9, 24, 47, 48, 49, 50, 51, 66, 67, 96, 97, 98, 145}
	if !testing.Short() {
		all = append(all, 211)
	}
	if os.Getenv("KRR_SLOW") != "" {
		all = append(all, 512, 1237)
	}
	return all
}

// withSpectrum returns a dense matrix with the given eigenvalues, by random reflections of a diagonal one.
func withSpectrum(t *testing.T, rng *rand.Rand, values []float64) dense.Matrix {
	n := len(values)
	a := densetest.Fill(densetest.Random(t, rng, n, n), func(_, _ int) float64 { return 0 })
	for i, v := range values {
		a.Set(i, i, v)
	}
	for range 3 {
		v, w := densetest.Random(t, rng, 1, n).Row(0), make([]float64, n)
		simd.Scale(math.Sqrt(2/simd.Dot(v, v)), v)
		for i := range w {
			w[i] = simd.Dot(a.Row(i), v)
		}
		simd.Axpy(-simd.Dot(v, w)/2, v, w)
		densetest.Fill(a, func(i, j int) float64 { return a.At(i, j) - v[i]*w[j] - w[i]*v[j] })
	}
	dense.MirrorLower(a)
	return a
}

func row(values []float64) dense.Matrix { return dense.Wrap(1, len(values), values) }

func identity(n int) dense.Matrix {
	return densetest.Fill(dense.New(n, n), func(i, j int) float64 { return 1 - min(1, math.Abs(float64(i-j))) })
}

// bound is the error allowed on a matrix of n rows and norm 1.
func bound(n int) float64 { return float64(n+20) * epsilon }

func norm(values []float64) float64 { return max(slices.Max(values), -slices.Min(values)) }

// checkSystem checks the residual and the orthogonality of an eigensystem of a.
func checkSystem(t *testing.T, a dense.Matrix, values []float64, vectors dense.Matrix) {
	t.Helper()
	n := a.Rows
	product := dense.New(n, n)
	dense.Mul(product, 1, vectors, vectors.T(), 0)
	densetest.Near(t, "UᵀU", product, identity(n), bound(n))
	dense.Mul(product, 1, vectors, a, 0)
	scaled := densetest.Fill(dense.New(n, n), func(i, j int) float64 { return values[i] * vectors.At(i, j) })
	densetest.Near(t, "UᵀA", product, scaled, bound(n)*norm(values))
}

// checkProjection checks yᵀy = cᵀc and yᵀAy = cᵀΛc, which hold in any basis of a repeated eigenvalue.
func checkProjection(t *testing.T, a, y dense.Matrix, values []float64, c dense.Matrix) {
	t.Helper()
	n := a.Rows
	got, want, ay := dense.New(y.Cols, y.Cols), dense.New(y.Cols, y.Cols), dense.New(n, y.Cols)
	dense.Mul(got, 1, c.T(), c, 0)
	dense.Mul(want, 1, y.T(), y, 0)
	size := norm(want.Data)
	densetest.Near(t, "cᵀc", got, want, bound(n)*size)
	dense.Mul(ay, 1, a, y, 0)
	dense.Mul(want, 1, y.T(), ay, 0)
	dense.Mul(got, 1, c.T(), densetest.Fill(ay, func(i, j int) float64 { return values[i] * c.At(i, j) }), 0)
	densetest.Near(t, "cᵀΛc", got, want, bound(n)*size*norm(values))
}

// checkBoth runs Eigen and Project on a, whose eigenvalues are want.
func checkBoth(t *testing.T, rng *rand.Rand, a dense.Matrix, want []float64) {
	t.Helper()
	n := a.Rows
	slices.Sort(want)
	slices.Reverse(want)
	original, y := a.Clone(), densetest.Random(t, rng, n, 3)
	values, coefficients, err := Project(t.Context(), a.Clone(), y)
	if err != nil {
		t.Fatal(err)
	}
	densetest.Near(t, "Project's values", row(values), row(want), bound(n)*norm(want))
	checkProjection(t, original, y, values, coefficients)

	values, vectors, err := Eigen(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	densetest.Near(t, "Eigen's values", row(values), row(want), bound(n)*norm(want))
	checkSystem(t, original, values, vectors)
}

func TestKnownSpectra(t *testing.T) {
	for name, value := range spectra {
		for _, n := range sizes() {
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				rng, want := rand.New(rand.NewPCG(1, uint64(n))), make([]float64, n)
				for i := range want {
					want[i] = value(float64(i), float64(n))
				}
				checkBoth(t, rng, withSpectrum(t, rng, want), want)
			})
		}
	}
}

func gonumValues(t *testing.T, a dense.Matrix) []float64 {
	var oracle mat.EigenSym
	if !oracle.Factorize(mat.NewSymDense(a.Rows, a.Clone().Data), false) {
		t.Fatal("gonum failed")
	}
	return oracle.Values(nil)
}

func TestKernelMatricesAgainstGonum(t *testing.T) {
	kernels := map[string]func(x, y float64) float64{
		"smooth":    func(x, y float64) float64 { return math.Exp(-(x - y) * (x - y) / 8) },
		"narrow":    func(x, y float64) float64 { return math.Exp(-(x - y) * (x - y) * 3000) },
		"Laplace":   func(x, y float64) float64 { return math.Exp(-math.Abs(x - y)) },
		"constant":  func(_, _ float64) float64 { return 1 },
		"weighted":  func(x, y float64) float64 { return math.Exp(8*(x+y) - math.Abs(x-y)) },
		"duplicate": func(x, y float64) float64 { return math.Exp(-math.Abs(math.Round(3*x) - math.Round(3*y))) },
		"erratic":   func(x, y float64) float64 { return math.Sin(1e6 * (x * y)) },
	}
	for name, kernel := range kernels {
		for _, n := range sizes() {
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(2, uint64(n)))
				x := densetest.Random(t, rng, 1, n).Row(0)
				a := densetest.Fill(densetest.Random(t, rng, n, n), func(i, j int) float64 { return kernel(x[i], x[j]) })
				checkBoth(t, rng, a, gonumValues(t, a))
			})
		}
	}
}

func randomSymmetric(t *testing.T, rng *rand.Rand, n int) dense.Matrix {
	a := densetest.Random(t, rng, n, n)
	dense.MirrorLower(a)
	return a
}

func TestProjectGivesEigensCoefficients(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for _, shape := range [][2]int{{130, 0}, {130, 1}, {130, 19}, {130, 100}, {1, 20}, {2, 20}, {3, 24}, {49, 25}, {66, 20}, {67, 49}, {201, 20}} {
		a, columns := randomSymmetric(t, rng, shape[0]), shape[1]
		_, vectors, _ := Eigen(t.Context(), a.Clone())
		y, want := densetest.Random(t, rng, a.Rows, columns), dense.New(a.Rows, columns)
		dense.Mul(want, 1, vectors, y, 0)
		_, got, err := Project(t.Context(), a.Clone(), y)
		if err != nil {
			t.Fatal(err)
		}
		for i := range got.Rows {
			simd.Scale(math.Copysign(1, simd.Dot(got.Row(i), want.Row(i))), got.Row(i))
		}
		densetest.Near(t, "Uᵀy", got, want, 1e-11)
	}
}

// The matrix is large enough for the chase to be threaded and for a merge to take several batches.
func TestLargeMatrixOnAnyThreads(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds without vector instructions")
	}
	rng := rand.New(rand.NewPCG(4, 0))
	n := 853
	a, y := randomSymmetric(t, rng, n), densetest.Random(t, rng, n, 2)
	var values []float64
	var result dense.Matrix
	densetest.SameOnAnyThreads(t, "Eigen", func() dense.Matrix {
		values, result, _ = Eigen(t.Context(), a.Clone())
		return result
	})
	checkSystem(t, a, values, result)
	densetest.SameOnAnyThreads(t, "Project", func() dense.Matrix {
		values, result, _ = Project(t.Context(), a.Clone(), y)
		return result
	})
	checkProjection(t, a, y, values, result)
}

func TestHardTridiagonalMatrices(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	cases := map[string]func(i, n float64) (diagonal, offDiagonal float64){
		"second difference": func(_, _ float64) (float64, float64) { return 2, -1 },
		"Wilkinson":         func(i, n float64) (float64, float64) { return math.Abs(i - (n-1)/2), 1 },
		"Clement":           func(i, n float64) (float64, float64) { return 0, math.Sqrt((i + 1) * (n - i - 1)) },
		"glued Wilkinson": func(i, _ float64) (float64, float64) {
			return math.Abs(math.Mod(i, 21) - 10), min(1, 20-math.Mod(i, 21)+1e-8)
		},
		"graded":     func(i, _ float64) (float64, float64) { return math.Pow(0.3, i), math.Pow(0.3, i) / 2 },
		"weak links": func(_, _ float64) (float64, float64) { return 1, 1e-14 * rng.NormFloat64() },
		"wild": func(_, _ float64) (float64, float64) {
			return math.Exp(-30 * rng.Float64()), rng.NormFloat64() * math.Exp(-30*rng.Float64())
		},
	}
	for name, entries := range cases {
		for _, n := range sizes() {
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				rng = rand.New(rand.NewPCG(5, uint64(n)))
				a, diagonal, offDiagonal := dense.New(n, n), make([]float64, n), make([]float64, n)
				for i := range n {
					diagonal[i], offDiagonal[i] = entries(float64(i), float64(n))
					a.Set(i, i, diagonal[i])
					if i > 0 {
						a.Set(i, i-1, offDiagonal[i-1])
					}
				}
				dense.MirrorLower(a)
				values, vectors, err := TridiagonalEigen(t.Context(), diagonal, offDiagonal[:n-1])
				if err != nil {
					t.Fatal(err)
				}
				checkSystem(t, a, values, vectors)
				y := densetest.Random(t, rng, n, 2)
				projected, coefficients, err := TridiagonalProject(t.Context(), diagonal, offDiagonal[:n-1], y)
				if err != nil {
					t.Fatal(err)
				}
				densetest.Near(t, "the values", row(projected), row(values), bound(n)*norm(values))
				checkProjection(t, a, y, projected, coefficients)
			})
		}
	}
}
