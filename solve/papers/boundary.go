package papers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// Boundary is two classes that thin out towards the boundary between them
// (Tomasini, Sclocchi and Wyart 2022). The first coordinate has the density
//
//	p(x) = |x|^χ exp(−x²) / Γ((1+χ)/2)
//
// and the target is sign(x)|x|^−ξ. Above one dimension the points lie on a
// cylinder: Dim more coordinates are uniform on a unit sphere, and ξ is 0.
type Boundary struct {
	Dim     int // default 1
	Chi, Xi float64
}

// maxChi keeps the density near the boundary clear of underflow.
const maxChi = 20

// Settled returns the model with its default filled in, or the first thing wrong with it.
func (b Boundary) Settled() (Boundary, error) {
	b.Dim = cmp.Or(b.Dim, 1)
	switch limit := (b.Chi + 1) / 2; {
	case b.Dim < 1:
		return b, fmt.Errorf("`Dim` is %d; it must be at least 1", b.Dim)
	case !(b.Chi >= 0 && b.Chi <= maxChi):
		return b, fmt.Errorf("`Chi` is %g; it must be from 0 to %d", b.Chi, maxChi)
	case !(b.Xi >= 0 && b.Xi < limit):
		return b, fmt.Errorf("`Xi` is %g; it must be at least 0 and below (chi + 1)/2 = %g, where the target's mean square becomes infinite", b.Xi, limit)
	case b.Dim > 1 && b.Xi != 0:
		return b, fmt.Errorf("`Xi` is %g, but above `Dim` 1 the target is the sign of the first coordinate, so it must be 0", b.Xi)
	}
	return b, nil
}

// Validate returns the first thing wrong with the model.
func (b Boundary) Validate() error {
	_, err := b.Settled()
	return err
}

// Record adds the model to a step's options and summary.
func (b Boundary) Record(step *schemas.Step) {
	step.Set("dim", b.Dim)
	step.Set("chi", b.Chi)
	step.Set("xi", b.Xi)
	step.Sayf("boundary model with d = %d, χ = %g, ξ = %g", b.Dim, b.Chi, b.Xi)
}

func (b Boundary) step() schemas.Step {
	step := schemas.Step{Command: "synth boundary"}
	b.Record(&step)
	return step
}

// Features returns the number of coordinates.
func (b Boundary) Features() int {
	if b.Dim <= 1 {
		return 1
	}
	return b.Dim + 1
}

// Target returns the target of a point whose first coordinate is x.
func (b Boundary) Target(x float64) float64 { return math.Copysign(math.Pow(math.Abs(x), -b.Xi), x) }

// Density returns p(x).
func (b Boundary) Density(x float64) float64 {
	return math.Pow(math.Abs(x), b.Chi) * math.Exp(-x*x) / math.Gamma((1+b.Chi)/2)
}

// First draws a first coordinate, whose square has a gamma distribution.
func (b Boundary) First(rng *rand.Rand) float64 {
	square := distuv.Gamma{Alpha: (1 + b.Chi) / 2, Beta: 1, Src: rng}.Rand()
	return math.Copysign(math.Sqrt(square), rng.Float64()-0.5)
}

// Distance returns the distance from the boundary within which the given share of the points lie.
func (b Boundary) Distance(share float64) float64 {
	return math.Sqrt(gammaQuantile((1+b.Chi)/2, share))
}

// At returns points with the given first coordinates, and any others drawn.
func (b Boundary) At(rng *rand.Rand, first []float64) schemas.Dataset {
	data := schemas.NewDataset(dense.New(len(first), b.Features()), dense.New(len(first), 1))
	for i, x := range first {
		data.Y.Data[i] = b.place(rng, x, data.X.Row(i))
	}
	return data
}

// place fills in a point with the given first coordinate, and returns its target.
func (b Boundary) place(rng *rand.Rand, first float64, point []float64) float64 {
	around := point[1:]
	for j := range around {
		around[j] = rng.NormFloat64()
	}
	floats.Scale(1/floats.Norm(around, 2), around)
	point[0] = first
	return b.Target(first)
}

// Draw returns independent points, which carry their first coordinate as "input".
func (b Boundary) Draw(ctx context.Context, sample Sample) (schemas.Dataset, error) {
	ctx = job.OrBackground(ctx)
	b, err := b.Settled()
	if err != nil {
		return schemas.Dataset{}, err
	}
	fill := func(rng *rand.Rand, x dense.Matrix, y []float64) {
		for i := range y {
			y[i] = b.place(rng, b.First(rng), x.Row(i))
		}
	}
	data, err := source{features: b.Features(), train: fill, test: fill, step: b.step()}.draw(ctx, sample)
	if err == nil {
		data.Carried = []schemas.Column{schemas.Floats("input", data.X.Take(nil, []int{0}).Data)}
	}
	return data, err
}
