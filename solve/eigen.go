package solve

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/mercer"
)

// EigenOptions are the options of [Eigen].
type EigenOptions struct {
	// ValuesOnly leaves the eigenvectors out. That is several times faster, and enough for eg without a shift.
	ValuesOnly bool
	// Overwrite lets Eigen destroy the gram table's K, which saves a matrix of memory.
	Overwrite bool
}

// Eigen returns the kernel's spectrum under the training measure p. On the
// points with p > 0 it diagonalises √p K √p = U diag(η) Uᵀ; the modes are
// φ = U/√p, and the target's coefficients a = Uᵀ(√p y).
func Eigen(ctx context.Context, gram schemas.Gram, options EigenOptions) (schemas.Spectrum, error) {
	ctx = job.OrBackground(ctx)
	if err := gram.Validate(); err != nil {
		return schemas.Spectrum{}, err
	}
	gram.Points = grouped(gram.Points, gram.K)
	return eigen(ctx, gram, options)
}

// eigen is Eigen of a gram table that is known to be valid.
func eigen(ctx context.Context, gram schemas.Gram, options EigenOptions) (schemas.Spectrum, error) {
	if err := job.Admit(ctx, EigenNeed(gram.Points, options)); err != nil {
		return schemas.Spectrum{}, err
	}
	scale := gram.MeanDiagonal()
	decompose := mercer.Decompose
	if options.ValuesOnly {
		decompose = mercer.Project
	}
	modes, err := decompose(ctx, mercerPool(gram, options))
	if err != nil {
		return schemas.Spectrum{}, err
	}
	spectrum, err := spectrumOf(gram, modes, scale)
	if err != nil {
		return schemas.Spectrum{}, err
	}
	spectrum.History = gram.History.Then(eigenStep(spectrum, options))
	return spectrum, nil
}

func mercerPool(gram schemas.Gram, options EigenOptions) mercer.Pool {
	return mercer.Pool{K: gram.K, Y: gram.Y, Weight: gram.TrainMeasure(), Single: gram.Single, Keep: !options.Overwrite}
}

// spectrumOf returns the table of a gram table's modes, with no history.
func spectrumOf(gram schemas.Gram, modes mercer.Modes, meanDiagonal float64) (schemas.Spectrum, error) {
	spectrum := schemas.Spectrum{Eigenvalue: modes.Eigenvalue, Coefficient: modes.Coefficient, Vector: modes.Vector,
		Points: new(gram.Points), Shifted: gram.Shifted(), MeanDiagonal: meanDiagonal}
	for mode := range spectrum.Coefficient.Rows {
		a := spectrum.Coefficient.Row(mode)
		spectrum.Power = append(spectrum.Power, floats.Dot(a, a))
	}
	if math.IsInf(floats.Sum(spectrum.Power)+floats.Sum(spectrum.Eigenvalue), 0) {
		return schemas.Spectrum{}, errTooLarge
	}
	return spectrum, nil
}

// EigenNeed returns what [Eigen] will cost on these points, their Gram matrix included.
func EigenNeed(points schemas.Points, options EigenOptions) Need {
	p := points.TrainMeasure()
	trained := len(p.Support())
	need := Need{
		Task:   "the spectrum of " + phrase.Count(trained, "row"),
		Bytes:  mercer.ProjectBytes(p, points.Y.Cols),
		Flops:  4.0 / 3 * math.Pow(float64(trained), 3),
		Remedy: "try `Subsample` when ingesting",
	}
	if !options.ValuesOnly {
		need.Bytes = mercer.DecomposeBytes(p)
		need.Flops *= 4
		need.Remedy += ", or `ValuesOnly`"
	}
	if !options.Overwrite {
		need.Bytes += job.Doubles(len(p), len(p))
	}
	return need
}

func eigenStep(spectrum schemas.Spectrum, options EigenOptions) schemas.Step {
	step := schemas.Step{Command: "eigen"}
	step.Sayf("%s, rank %s, largest eigenvalue %.4g", phrase.Count(spectrum.Len(), "mode"), whole(int(modesOf(spectrum).Rank())), spectrum.Eigenvalue[0])
	if options.ValuesOnly {
		step.Set("values-only", true)
		step.Sayf("no eigenvectors")
		if spectrum.Shifted {
			step.Warnf("the test measure differs from the training measure, so a curve will need the eigenvectors that `ValuesOnly` leaves out")
		}
	}
	return step
}
