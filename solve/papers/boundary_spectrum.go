package papers

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/krr-toolkit/krr/schemas"
)

// DefaultBandwidth is the paper's σ, so wide that the kernel is a cone over the data.
const DefaultBandwidth = 100

// resolvedModes is the number of leading rows of a spectrum that are one mode each.
const resolvedModes = 200

// The grid of a spectrum, and the bandwidths that it can resolve.
const (
	cells, finest                 = 1500, 1e-12
	leastBandwidth, mostBandwidth = 0.1, 1e6
)

// Spectrum returns the modes of the Laplace kernel under the one-dimensional
// model, good for learning curves up to 10⁹ samples. A bandwidth of 0 means DefaultBandwidth.
//
// They are those of a grid that grows finer towards the boundary. Past resolvedModes,
// the grid still shows how the target's power is spread over the eigenvalues,
// but has too few modes: each row then stands for as many as Weyl's law counts.
func (b Boundary) Spectrum(bandwidth float64) (schemas.Spectrum, error) {
	model, err := b.Settled()
	switch bandwidth = cmp.Or(bandwidth, DefaultBandwidth); {
	case err != nil:
		return schemas.Spectrum{}, err
	case model.Dim > 1:
		return schemas.Spectrum{}, fmt.Errorf("`Dim` is %d, and only `Dim` 1 has an exact spectrum; draw points and run \"krr gram | krr eigen\"", model.Dim)
	case !(bandwidth >= leastBandwidth && bandwidth <= mostBandwidth):
		return schemas.Spectrum{}, fmt.Errorf("`Bandwidth` is %g; the exact spectrum takes from %g to %g", bandwidth, leastBandwidth, mostBandwidth)
	}
	grid := model.Cells(cells, finest)
	half := Cells{X: grid.X[cells:], Weight: grid.Weight[cells:], Y: grid.Y[cells:]}
	odd, power, oddErr := halfModes(half, bandwidth, true)
	even, _, evenErr := halfModes(half, bandwidth, false)
	if err := cmp.Or(oddErr, evenErr); err != nil {
		return schemas.Spectrum{}, err
	}
	s := schemas.Spectrum{Exact: true, MeanDiagonal: 1}
	add := func(eta, power, multiplicity float64) {
		s.Eigenvalue, s.Power, s.Multiplicity = append(s.Eigenvalue, eta), append(s.Power, power), append(s.Multiplicity, multiplicity)
	}
	for i := range resolvedModes / 2 { // even and odd modes alternate, and the target is odd
		add(even[i], 0, 1)
		add(odd[i], power[i], 1)
	}
	counted, above := float64(resolvedModes), weyl(model, half, bandwidth)
	for i := resolvedModes / 2; i < cells-1; i++ {
		count := max(above(math.Sqrt(odd[i]*odd[i+1])), counted*(1+1e-12))
		add(odd[i], power[i], count-counted)
		counted = count
	}
	s.TailTrace, s.UntrainedError = counted*math.Sqrt(odd[cells-2]*odd[cells-1]), power[cells-1]
	step := schemas.Step{Command: "synth boundary"}
	model.Record(&step)
	step.Set("exact", true)
	step.Set("bandwidth", bandwidth)
	step.Sayf("exact spectrum of the Laplace kernel with bandwidth %g", bandwidth)
	s.History = schemas.History{step}
	return s, s.Validate()
}

// modes returns the eigenvalues, largest first, of the odd or even modes of a
// symmetric grid, given its positive half, and the target's power in the odd ones.
//
// With h the gaps over σ, K⁻¹ has −1/(2 sinh h) beside its diagonal, and each row
// sums to ½ tanh(h/2) over its two gaps. The eigenvalues span thirty decades, so
// they come from the singular values of its Cholesky factor, which keep their relative accuracy.
func halfModes(half Cells, bandwidth float64, odd bool) (eta, power []float64, err error) {
	n := len(half.X)
	diagonal, below, target := make([]float64, n), make([]float64, n), make([]float64, n)
	excess := math.Tanh(half.X[0]/bandwidth) / 2 // the gap across the boundary
	if odd {
		excess += 1 / math.Sinh(2*half.X[0]/bandwidth)
	}
	for i, weight := range half.Weight {
		link, leak := 0.0, 0.5
		if i < n-1 {
			h := (half.X[i+1] - half.X[i]) / bandwidth
			link, leak = 0.5/math.Sinh(h), math.Tanh(h/2)/2
		}
		pivot := excess + leak + link
		diagonal[i], target[i] = math.Sqrt(pivot/weight), math.Sqrt(2*weight)*half.Y[i]
		if i < n-1 {
			below[i] = -link / math.Sqrt(pivot*half.Weight[i+1])
		}
		excess = leak + (excess+leak)*link/pivot
	}
	columns := 0
	if odd {
		columns = 1
	}
	if !(gonum.Implementation{}).Dbdsqr(blas.Lower, n, 0, 0, columns, diagonal, below, nil, 1, nil, 1, target, 1, make([]float64, 4*n)) {
		return nil, nil, errors.New("the boundary model's spectrum did not converge")
	}
	for i, s := range slices.Backward(diagonal) {
		eta, power = append(eta, 1/(s*s)), append(power, target[i]*target[i])
	}
	return eta, power, nil
}

// weyl returns the function that counts the modes with an eigenvalue above η, by the half-waves that fit on the line:
//
//	½ + 1/π ∫ √(2p/ση − 1/σ²) dx
func weyl(model Boundary, half Cells, bandwidth float64) func(eta float64) float64 {
	density := make([]float64, len(half.X))
	for i, x := range half.X {
		density[i] = model.Density(x)
	}
	return func(eta float64) float64 {
		phase := 0.0
		for i, p := range density {
			phase += half.Weight[i] / p * math.Sqrt(max(0, 2*p*bandwidth/eta-1)) / bandwidth
		}
		return 0.5 + 2*phase/math.Pi
	}
}
