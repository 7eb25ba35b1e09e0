package papers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

// Sphere is points spread evenly over a sphere, and a target that grows in
// proportion to the radius (Canatar et al. 2021, SI.4):
//
//	y = ‖x‖ Σ √(Powerₙ Nₙ) Qₙ(x₁/‖x‖)
//
// Qₙ is the Gegenbauer polynomial with Qₙ(1) = 1, and Nₙ counts the harmonics of degree n.
type Sphere struct {
	Dim        int     // of the space around the sphere; default 30
	Radius     float64 // default 1
	TestRadius float64 // default Radius
	// Power is the target's mean square on the unit sphere in degrees 0, 1, 2…; by default it is all, 1, in degree 1.
	Power []float64
}

// Validate returns the first thing wrong with the parameters.
func (s Sphere) Validate() error {
	_, err := s.settled()
	return err
}

func (s Sphere) settled() (Sphere, error) {
	s.Dim, s.Radius = cmp.Or(s.Dim, 30), cmp.Or(s.Radius, 1)
	s.TestRadius = cmp.Or(s.TestRadius, s.Radius)
	if len(s.Power) == 0 {
		s.Power = []float64{0, 1}
	}
	if s.Dim < 2 {
		return s, fmt.Errorf("`Dim` is %d; a sphere needs 2 or more", s.Dim)
	}
	if degree := len(s.Power) - 1; degree > highestDegree(s.Dim) {
		return s, fmt.Errorf("`Power` reaches degree %d, and in %d dimensions only degrees up to %d can be resolved", degree, s.Dim, highestDegree(s.Dim))
	}
	return s, cmp.Or(checkPositive("Radius", s.Radius), checkPositive("TestRadius", s.TestRadius), checkAll("Power", 0, s.Power...))
}

func (s Sphere) record() schemas.Step {
	step := schemas.Step{Command: "synth sphere"}
	step.Set("dim", s.Dim)
	step.Set("radius", s.Radius)
	step.Set("test-radius", s.TestRadius)
	step.Set("power", s.Power)
	step.Sayf("%d dimensions, radius %g in training and %g in testing", s.Dim, s.Radius, s.TestRadius)
	return step
}

// Draw returns points on the spheres. The targets hold no noise.
func (s Sphere) Draw(ctx context.Context, sample Sample) (schemas.Dataset, error) {
	ctx = job.OrBackground(ctx)
	s, err := s.settled()
	if err != nil {
		return schemas.Dataset{}, err
	}
	return source{s.Dim, s.sampler(s.Radius), s.sampler(s.TestRadius), s.Radius != s.TestRadius, s.record()}.draw(ctx, sample)
}

func (s Sphere) sampler(radius float64) sampler {
	amplitude := make([]float64, len(s.Power))
	for n, power := range s.Power {
		amplitude[n] = radius * math.Sqrt(power*harmonics(s.Dim, n))
	}
	return func(rng *rand.Rand, x dense.Matrix, y []float64) {
		q := make([]float64, len(amplitude))
		for i := range y {
			row := x.Row(i)
			for j := range row {
				row[j] = rng.NormFloat64()
			}
			simd.Scale(radius/math.Sqrt(simd.Dot(row, row)), row)
			gegenbauer(q, s.Dim, row[0]/radius)
			y[i] = simd.Dot(amplitude, q)
		}
	}
}

// Spectrum returns the exact spectrum of a kernel that no rotation changes, with a row for each degree.
func (s Sphere) Spectrum(ctx context.Context, options kernels.Options) (schemas.Spectrum, error) {
	ctx = job.OrBackground(ctx)
	s, err := s.settled()
	if err != nil {
		return schemas.Spectrum{}, err
	}
	kernel, err := kernels.New(options, s.Dim, math.Sqrt2*s.Radius)
	if err != nil {
		return schemas.Spectrum{}, err
	}
	if kernel.Name() == "laplace-l1" || kernel.Name() == "fourier" {
		return schemas.Spectrum{}, fmt.Errorf("the %s kernel changes under rotation, so the harmonics are not its modes; "+
			"choose another, or leave out `Exact`", kernel.Name())
	}
	trained, err := expand(ctx, kernel, s.Dim, s.Radius, s.Radius)
	if err != nil {
		return schemas.Spectrum{}, err
	}
	spectrum, degrees := s.modes(trained)
	if spectrum.Shifted {
		tested, err := expand(ctx, kernel, s.Dim, s.Radius, s.TestRadius)
		if err != nil {
			return schemas.Spectrum{}, err
		}
		s.shift(&spectrum, degrees, trained, tested)
	}
	step := s.record()
	kernel.Record(&step)
	if modes := floats.Sum(spectrum.Multiplicity); spectrum.TailTrace > 0 && modes < 1e7 {
		step.Sayf("it holds for far fewer samples than its %.0f modes", modes)
	}
	return exact(spectrum, step)
}

// modes returns the degrees that the kernel or the target has, largest eigenvalue first, with their spectrum.
func (s Sphere) modes(e expansion) (spectrum schemas.Spectrum, degrees []int) {
	power := slices.Concat(s.Power, make([]float64, len(e.eta)-len(s.Power)))
	for n, eta := range e.eta {
		if eta > 0 || power[n] > 0 || n == 1 {
			degrees = append(degrees, n)
		}
	}
	slices.SortStableFunc(degrees, func(a, b int) int { return cmp.Compare(e.eta[b], e.eta[a]) })
	spectrum = schemas.Spectrum{Shifted: s.Radius != s.TestRadius, TailTrace: e.tail}
	for _, n := range degrees {
		spectrum.Eigenvalue = append(spectrum.Eigenvalue, e.eta[n])
		spectrum.Power = append(spectrum.Power, s.Radius*s.Radius*power[n])
		spectrum.Multiplicity = append(spectrum.Multiplicity, harmonics(s.Dim, n))
	}
	return spectrum, degrees
}

// shift moves testing to the other sphere, where the target has grown by the
// ratio of the radii and the modes of degree n by η̃ₙ/ηₙ, with η̃ from the kernel
// between the spheres. A homogeneous kernel makes these the same, and O = (R̃/R)².
// Any other needs a pool, in which a training and a test point stand for each degree.
func (s Sphere) shift(spectrum *schemas.Spectrum, degrees []int, trained, tested expansion) {
	n, ratio := len(degrees), s.TestRadius/s.Radius
	if !slices.ContainsFunc(degrees, func(d int) bool { return math.Abs(tested.eta[d]-ratio*trained.eta[d]) > 4*tested.rounding[d] }) {
		spectrum.Overlap = slices.Repeat([]float64{ratio * ratio}, n)
		return
	}
	points, ones, height := schemas.Points{ID: schemas.Sequence(2 * n), Y: dense.New(2*n, 1)}, slices.Repeat([]float64{1}, n), math.Sqrt(float64(n))
	points.TrainWeight, points.TestWeight = apart(ones, ones)
	spectrum.Points, spectrum.Coefficient, spectrum.Vector = &points, dense.New(n, 1), dense.New(n, 2*n)
	label := make([]int64, 2*n)
	for i, d := range degrees {
		a := math.Sqrt(spectrum.Power[i])
		spectrum.Coefficient.Data[i], points.Y.Data[i], points.Y.Data[n+i] = a, height*a, height*a*ratio
		spectrum.Vector.Set(i, i, height)
		if trained.eta[d] > 0 {
			spectrum.Vector.Set(i, n+i, height*tested.eta[d]/trained.eta[d])
		}
		label[i], label[n+i] = int64(d), int64(d)
	}
	points.Carried = []schemas.Column{schemas.Ints("degree", label)}
}
