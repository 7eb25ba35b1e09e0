package papers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// Cells is a quadrature rule for the boundary model's first coordinate.
type Cells struct {
	X, Weight, Y []float64 // the nodes in ascending order, their cells' probabilities, and the target
}

// Cells returns n cells on each side of the boundary. Away from it they hold
// equal shares of ∫√p, as the waves of the Laplace kernel's eigenfunctions do.
// Towards it they shrink geometrically, down to the share finest.
func (b Boundary) Cells(n int, finest float64) Cells {
	const bend = 40 // the spacing turns even at a share of 1/bend
	from := math.Log(bend * finest)
	square := func(cell float64) float64 {
		s := from + (bend-from)*cell/float64(n)
		return gammaQuantile((2+b.Chi)/4, math.Log1p(math.Exp(s))/bend) * 2
	}
	c := Cells{make([]float64, 2*n), make([]float64, 2*n), make([]float64, 2*n)}
	shape, inner := (1+b.Chi)/2, 0.0
	for i := range n {
		outer := math.Inf(1)
		if i < n-1 {
			outer = square(float64(i + 1))
		}
		x, mass := math.Sqrt(square(float64(i)+0.5)), gammaMass(shape, inner, outer)
		y := b.Target(x)
		if i == 0 { // the target may diverge here, so keep its mean square
			y = math.Sqrt(gammaMass(shape-b.Xi, 0, outer) * math.Gamma(shape-b.Xi) / (mass * math.Gamma(shape)))
		}
		c.X[n+i], c.Weight[n+i], c.Y[n+i] = x, mass/2, y
		c.X[n-1-i], c.Weight[n-1-i], c.Y[n-1-i] = -x, mass/2, -y
		inner = outer
	}
	return c
}

// gammaMass returns the chance that a gamma variable lies between two values, from the tail that keeps its digits.
func gammaMass(shape, from, to float64) float64 {
	switch {
	case math.IsInf(to, 1):
		return mathext.GammaIncRegComp(shape, from)
	case from > shape:
		return mathext.GammaIncRegComp(shape, from) - mathext.GammaIncRegComp(shape, to)
	}
	return mathext.GammaIncReg(shape, to) - mathext.GammaIncReg(shape, from)
}

// gammaQuantile keeps its relative accuracy at the smallest shares. The log of
// the distribution function is concave in log z, so Newton's method climbs to the root.
func gammaQuantile(shape, share float64) float64 {
	gamma := math.Gamma(shape)
	z := math.Pow(share*shape*gamma, 1/shape)
	for {
		below := mathext.GammaIncReg(shape, z)
		step := math.Log(share/below) * below * gamma / math.Exp(shape*math.Log(z)-z)
		if !(step > 1e-13) {
			return z
		}
		z *= math.Exp(step)
	}
}

// Grid returns that many points of the one-dimensional model, by default 1,000,
// with quadrature weights: a pool that stands for the model under any kernel.
func (b Boundary) Grid(_ context.Context, nodes int) (schemas.Dataset, error) {
	const least, most = 100, 1_000_000
	b, err := b.Settled()
	switch nodes = cmp.Or(nodes, 1000); {
	case err != nil:
		return schemas.Dataset{}, err
	case b.Dim > 1:
		return schemas.Dataset{}, fmt.Errorf("`Dim` is %d, and only `Dim` 1 has a grid; draw points instead", b.Dim)
	case nodes < least || nodes > most || nodes%2 == 1:
		return schemas.Dataset{}, fmt.Errorf("`Rows` is %d; a grid takes an even number from %d to %d", nodes, least, most)
	}
	cells := b.Cells(nodes/2, 0.1/float64(nodes))
	data := schemas.NewDataset(dense.Wrap(nodes, 1, cells.X), dense.Wrap(nodes, 1, cells.Y))
	data.TrainWeight, data.Carried = cells.Weight, []schemas.Column{schemas.Floats("input", slices.Clone(cells.X))}
	step := b.step()
	step.Set("grid", true)
	step.Set("rows", nodes)
	step.Sayf("weighted grid of %s", phrase.Count(nodes, "row"))
	data.History = schemas.History{step}
	return data, overflowed(data.Validate())
}
