package papers

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/kernels"
)

// harmonics returns the number of spherical harmonics of degree n in dim dimensions:
// (2n + D − 2)/n · C(n + D − 3, n − 1).
func harmonics(dim, n int) float64 {
	if n == 0 {
		return 1
	}
	ways := 1.0
	for k := 1; k <= min(n-1, dim-2); k++ {
		ways = ways * float64(n+dim-2-k) / float64(k)
	}
	return math.Round(ways * float64(2*n+dim-2) / float64(n))
}

// highestDegree returns the last degree to expand in. Rounding moves a degree's
// share of the trace by ε√Nₙ, and no one trains on as many points as this leaves out.
func highestDegree(dim int) int {
	const maxDegree, maxHarmonics = 2000, 1e14
	n := 1
	for n < maxDegree && harmonics(dim, n+1) <= maxHarmonics {
		n++
	}
	return n
}

// gegenbauer sets q[n] = Qₙ(t), where Qₙ(1) = 1.
func gegenbauer(q []float64, dim int, t float64) {
	copy(q, []float64{1, t})
	for n := 1; n+1 < len(q); n++ {
		q[n+1] = t*q[n] + float64(n)/float64(n+dim-2)*(t*q[n]-q[n-1])
	}
}

// expansion is a kernel between two spheres as Σ ηₙ Nₙ Qₙ(cos θ).
type expansion struct {
	eta []float64
	// rounding bounds the error in each η, which is 0 when it is no larger.
	rounding []float64
	// tail is what the degrees leave of the kernel at θ = 0.
	tail float64
}

// expand finds ηₙ, the mean of k·Qₙ, by Gauss–Legendre quadrature in the
// latitude: the Laplace kernel and the NTK are smooth in that, and not in its sine.
func expand(ctx context.Context, kernel kernels.Kernel, dim int, radius, other float64) (expansion, error) {
	degrees := highestDegree(dim) + 1
	nodes := 600 + 2*degrees + int(10*math.Sqrt(float64(dim)))
	if err := job.Admit(ctx, job.Need{Task: fmt.Sprintf("the spectrum in %d dimensions", dim),
		Bytes: 2 * job.Doubles(nodes, dim), Remedy: "try a lower `Dim`"}); err != nil {
		return expansion{}, err
	}
	latitude, weight := make([]float64, nodes), make([]float64, nodes)
	quad.Legendre{}.FixedLocations(latitude, weight, -math.Pi/2, math.Pi/2)
	pole, meridian := dense.New(1, dim), dense.New(nodes+1, dim)
	pole.Set(0, 0, radius)
	meridian.Set(nodes, 0, other)
	for i, angle := range latitude {
		sin, cos := math.Sincos(angle)
		copy(meridian.Row(i), []float64{other * sin, other * cos})
		weight[i] *= math.Exp(float64(dim-2) * math.Log1p(-2*math.Pow(math.Sin(angle/2), 2))) // cos^(D−2), to full precision
	}
	floats.Scale(1/floats.Sum(weight), weight)
	k, err := kernel.Between(job.Silent(ctx), pole, meridian)
	if err != nil {
		return expansion{}, err
	}
	e, q := expansion{make([]float64, degrees), make([]float64, degrees), k.Data[nodes]}, make([]float64, degrees)
	size := floats.Norm(k.Data, math.Inf(1))
	for i, angle := range latitude {
		gegenbauer(q, dim, math.Sin(angle))
		simd.Axpy(weight[i]*k.Data[i], q, e.eta)
	}
	rounding := 0.0
	for n := range e.eta {
		modes := harmonics(dim, n)
		if e.rounding[n] = float64(32+n) * epsilon * size / math.Sqrt(modes); e.eta[n] <= e.rounding[n] {
			e.eta[n] = 0
			continue
		}
		e.tail -= modes * e.eta[n]
		rounding += modes * e.rounding[n]
	}
	if e.tail <= rounding {
		e.tail = 0
	}
	return e, nil
}
