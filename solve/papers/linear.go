package papers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// Linear is the target β·x and the kernel x·x′/M, which sees the first M
// coordinates of centred inputs (Canatar et al. 2021, §4 and SI.3).
type Linear struct {
	// Dim is D. It defaults to the size of a covariance or of a list of variances, and otherwise to 120.
	Dim int
	// KernelDim is M. Training varies the first TrainDim coordinates, and testing the first TestDim. Each defaults to Dim.
	KernelDim, TrainDim, TestDim int
	// Variance is one value, by default 1, or one for each dimension. Covariance is a matrix in its place.
	Variance   []float64
	Covariance schemas.Matrix
	// TestVariance or TestCovariance replaces them under the test measure.
	TestVariance   []float64
	TestCovariance schemas.Matrix
	// Beta is the first entries of β; the rest are 0. Without it β has unit
	// length and is equal on the first TargetDim coordinates, by default all.
	Beta      []float64
	TargetDim int
	// Inputs shapes the drawn points. The spectrum depends on their covariance alone.
	Inputs Inputs
}

// linearModel is Linear, checked and with its defaults.
type linearModel struct {
	seen        int // M
	train, test covariance
	beta        []float64
	inputs      Inputs
	step        schemas.Step
}

// settled fills in the defaults.
func (l Linear) settled() Linear {
	if listed := max(len(l.Variance), len(l.TestVariance)); listed > 1 {
		l.Dim = cmp.Or(l.Dim, listed)
	}
	l.Dim = cmp.Or(l.Dim, l.Covariance.Rows, l.TestCovariance.Rows, 120)
	l.KernelDim, l.TrainDim, l.TestDim = cmp.Or(l.KernelDim, l.Dim), cmp.Or(l.TrainDim, l.Dim), cmp.Or(l.TestDim, l.Dim)
	if l.Variance == nil && l.Covariance.Empty() {
		l.Variance = []float64{1}
	}
	if l.TestVariance == nil && l.TestCovariance.Empty() {
		l.TestVariance, l.TestCovariance = l.Variance, l.Covariance
	}
	if l.Beta == nil {
		l.TargetDim = cmp.Or(l.TargetDim, l.Dim)
	}
	l.Inputs = cmp.Or(l.Inputs, Gaussian)
	return l
}

// Validate returns the first thing wrong with the dimensions and the target.
func (l Linear) Validate() error {
	l = l.settled()
	within := func(option string, count int) error {
		if count < 0 || count > l.Dim {
			return fmt.Errorf("`%s` asks for %d of the %d dimensions; change it or `Dim`", option, count, l.Dim)
		}
		return nil
	}
	if l.Beta != nil && l.TargetDim != 0 {
		return errors.New("give `Beta` or `TargetDim`, not both")
	}
	return cmp.Or(checkPositive("Dim", float64(l.Dim)), within("KernelDim", l.KernelDim), within("TrainDim", l.TrainDim),
		within("TestDim", l.TestDim), within("TargetDim", l.TargetDim), within("Beta", len(l.Beta)),
		checkAll("Beta", -math.MaxFloat64, l.Beta...), l.Inputs.check("Inputs"))
}

func (l Linear) model(ctx context.Context) (m linearModel, err error) {
	l = l.settled()
	need := job.Need{Task: fmt.Sprintf("a model of %d dimensions", l.Dim), Bytes: job.Doubles(16, l.Dim), Remedy: "try a lower `Dim`"}
	if !l.Covariance.Empty() || !l.TestCovariance.Empty() {
		need.Bytes *= float64(l.Dim)
	}
	if err := cmp.Or(l.Validate(), job.Admit(ctx, need)); err != nil {
		return m, err
	}
	m = linearModel{seen: l.KernelDim, beta: make([]float64, l.Dim), inputs: l.Inputs, step: l.record()}
	copy(m.beta, l.Beta)
	for j := range l.TargetDim {
		m.beta[j] = 1 / math.Sqrt(float64(l.TargetDim))
	}
	if m.train, err = newCovariance(ctx, "", l.Variance, l.Covariance, l.Dim, l.TrainDim); err != nil {
		return m, err
	}
	if m.test, err = newCovariance(ctx, "Test", l.TestVariance, l.TestCovariance, l.Dim, l.TestDim); err != nil {
		return m, err
	}
	if m.train.rank() == 0 || m.test.rank() == 0 {
		return m, errors.New("the training or the test inputs have no variance at all; give some coordinate a positive one")
	}
	return m, nil
}

func (l Linear) record() schemas.Step {
	step := schemas.Step{Command: "synth linear"}
	for flag, count := range map[string]int{"dim": l.Dim, "kernel-dim": l.KernelDim, "train-dim": l.TrainDim, "test-dim": l.TestDim, "target-dim": l.TargetDim} {
		if count > 0 {
			step.Set(flag, count)
		}
	}
	for flag, list := range map[string][]float64{"variance": l.Variance, "test-variance": l.TestVariance, "beta": l.Beta} {
		if list != nil {
			step.Set(flag, list)
		}
	}
	step.Set("inputs", l.Inputs)
	step.Sayf("%d dimensions: %d seen by the kernel, %d trained, %d tested", l.Dim, l.KernelDim, l.TrainDim, l.TestDim)
	return step
}

// Draw returns points with the coordinates that the kernel sees, for the linear kernel. The targets hold no noise.
func (l Linear) Draw(ctx context.Context, sample Sample) (schemas.Dataset, error) {
	ctx = job.OrBackground(ctx)
	m, err := l.model(ctx)
	if err != nil {
		return schemas.Dataset{}, err
	}
	return source{m.seen, m.sampler(m.train), m.sampler(m.test), !m.train.equal(m.test), m.step}.draw(ctx, sample)
}

// sampler makes points of independent numbers of variance 1, one along each axis of the covariance.
func (m linearModel) sampler(c covariance) sampler {
	if c.diagonal == nil {
		return func(rng *rand.Rand, x dense.Matrix, y []float64) {
			z, points := dense.New(x.Rows, c.root.Rows), dense.New(x.Rows, c.root.Cols)
			m.inputs.drawStandard(rng, z.Data)
			dense.Mul(points, 1, z, c.root, 0)
			m.observe(points, x, y)
		}
	}
	deviations := slices.Clone(c.diagonal)
	simd.Sqrt(deviations)
	return func(rng *rand.Rand, x dense.Matrix, y []float64) {
		point := dense.New(1, len(deviations))
		for i := range y {
			m.inputs.drawStandard(rng, point.Data)
			floats.Mul(point.Data, deviations)
			m.observe(point, x.View(i, 0, 1, x.Cols), y[i:i+1])
		}
	}
}

// observe sets x to what the kernel sees of the points, and y to their targets.
func (m linearModel) observe(points, x dense.Matrix, y []float64) {
	for i := range y {
		copy(x.Row(i), points.Row(i))
		y[i] = simd.Dot(m.beta, points.Row(i))
	}
}

// Spectrum returns the model's exact spectrum (Eq. 11).
func (l Linear) Spectrum(ctx context.Context) (schemas.Spectrum, error) {
	ctx = job.OrBackground(ctx)
	m, err := l.model(ctx)
	if err != nil {
		return schemas.Spectrum{}, err
	}
	if m.train.diagonal != nil && m.test.diagonal != nil {
		return exact(m.diagonalSpectrum(), m.step)
	}
	s, err := m.generalSpectrum(ctx)
	if err != nil {
		return s, err
	}
	return exact(s, m.step)
}

// diagonalSpectrum has a mode for each trained coordinate, and a row for those that are alike.
func (m linearModel) diagonalSpectrum() schemas.Spectrum {
	s := schemas.Spectrum{Shifted: !m.train.equal(m.test)}
	var modes []mode
	for j, variance := range m.train.diagonal {
		tested, square := m.test.diagonal[j], m.beta[j]*m.beta[j]
		switch {
		case variance == 0:
			s.UntrainedError += tested * square
		case j < m.seen:
			modes = append(modes, mode{variance / float64(m.seen), tested / variance, variance * square})
		default:
			modes = append(modes, mode{0, tested / variance, variance * square})
		}
	}
	slices.SortStableFunc(modes, func(a, b mode) int { return cmp.Or(cmp.Compare(b.eta, a.eta), cmp.Compare(b.overlap, a.overlap)) })
	for i, next := range modes {
		if i == 0 || next.eta != modes[i-1].eta || next.overlap != modes[i-1].overlap {
			s.Eigenvalue, s.Overlap = append(s.Eigenvalue, next.eta), append(s.Overlap, next.overlap)
			s.Power, s.Multiplicity = append(s.Power, 0), append(s.Multiplicity, 0)
		}
		s.Power[s.Len()-1] += next.power
		s.Multiplicity[s.Len()-1]++
	}
	return s
}

type mode struct{ eta, overlap, power float64 }

func (m linearModel) generalSpectrum(ctx context.Context) (schemas.Spectrum, error) {
	nodes := m.train.nodes()
	var trainWeight, testWeight []float64
	if !m.train.equal(m.test) {
		test := m.test.nodes()
		trainWeight, testWeight = apart(slices.Repeat([]float64{1}, nodes.Rows), slices.Repeat([]float64{1}, test.Rows))
		nodes = dense.Wrap(len(trainWeight), nodes.Cols, slices.Concat(nodes.Data, test.Data))
	}
	pool := schemas.NewDataset(dense.New(nodes.Rows, m.seen), dense.New(nodes.Rows, 1))
	pool.TrainWeight, pool.TestWeight = trainWeight, testWeight
	m.observe(nodes, pool.X, pool.Y.Data)
	simd.Scale(1/math.Sqrt(float64(m.seen)), pool.X.Data)
	return poolSpectrum(ctx, pool.Points, pool.X, byEigenvalues)
}
