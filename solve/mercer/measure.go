package mercer

import (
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

// weighKernel returns root·K·root on the support, which it gathers in the corner of K.
func (m measure) weighKernel(k dense.Matrix) dense.Matrix {
	n := len(m.support)
	if m.support[n-1] != n-1 || floats.Min(m.root) != 1 {
		parallel.Rows(n, n, func(i int) {
			row := k.Row(m.support[i])
			for j, point := range m.support {
				row[j] = row[point] * (m.root[i] * m.root[j])
			}
		})
	}
	const strip = 512 // rows move up in order, so threads share out the columns
	parallel.For((n+strip-1)/strip, func(s int) {
		for i, point := range m.support {
			if point != i {
				copy(k.Row(i)[s*strip:min(n, (s+1)*strip)], k.Row(point)[s*strip:])
			}
		}
	})
	return k.View(0, 0, n, n)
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
