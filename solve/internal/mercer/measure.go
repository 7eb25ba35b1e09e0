package mercer

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// lightShare is the weight, relative to the largest, below which dividing U by √p would lose over three digits.
const lightShare = 1e-6

// measure is p relative to its largest weight, so that a uniform one leaves K as it is.
type measure struct {
	points   int
	heaviest float64   // max p
	support  []int     // the points with p > 0
	root     []float64 // √(p/max p) on the support
	light    []int     // the points of little or no weight
}

func newMeasure(p []float64) measure {
	m := measure{points: len(p), heaviest: floats.Max(p)}
	for i, weight := range p {
		if weight > 0 {
			m.support, m.root = append(m.support, i), append(m.root, math.Sqrt(weight/m.heaviest))
		}
		if weight < lightShare*m.heaviest {
			m.light = append(m.light, i)
		}
	}
	return m
}

// weighKernel returns root·K·root on the support, which it gathers in the corner of K unless that is to be kept.
func (m measure) weighKernel(ctx context.Context, k dense.Matrix, keep bool) (dense.Matrix, error) {
	n := len(m.support)
	weigh := func(i int, to []float64) {
		from := k.Row(m.support[i])
		for j, point := range m.support {
			to[j] = from[point] * (m.root[i] * m.root[j])
		}
	}
	if keep {
		weighed := dense.New(n, n)
		return weighed, parallel.TryRows(ctx, n, n, func(i int) { weigh(i, weighed.Row(i)) })
	}
	if m.support[n-1] != n-1 || floats.Min(m.root) != 1 {
		if err := parallel.TryRows(ctx, n, n, func(i int) { weigh(i, k.Row(m.support[i])) }); err != nil {
			return dense.Matrix{}, err
		}
	}
	const strip = 512 // rows move up in order, so threads share out the columns
	return k.View(0, 0, n, n), parallel.TryRows(ctx, (n+strip-1)/strip, n*strip, func(s int) {
		for i, point := range m.support {
			if point != i {
				copy(k.Row(i)[s*strip:min(n, (s+1)*strip)], k.Row(point)[s*strip:])
			}
		}
	})
}

// weighTargets returns √p y on the support.
func (m measure) weighTargets(y dense.Matrix) dense.Matrix {
	weighed := dense.New(len(m.support), y.Cols)
	for i, point := range m.support {
		floats.ScaleTo(weighed.Row(i), m.root[i]*math.Sqrt(m.heaviest), y.Row(point))
	}
	return weighed
}

// modes turns the eigenvalues of the weighed kernel into η.
func (m measure) modes(values []float64, coefficient dense.Matrix) Modes {
	floats.Scale(m.heaviest, values)
	if coefficient.Empty() {
		coefficient = dense.Matrix{}
	}
	return Modes{Eigenvalue: values, Coefficient: coefficient}
}
