package solve

import (
	"context"
	"errors"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/replica"
)

// theory is Proposition 1 set up for a spectrum: [replica.Modes], or under a shift [replica.Pool].
type theory interface {
	Curve(context.Context, []schemas.Setting) ([]replica.Prediction, error)
	ByMode(context.Context, []schemas.Setting) ([][]replica.Part, error)
	Overlaps(top int, at schemas.Setting) (overlap schemas.Matrix, offset float64)
}

const shiftedTest = "a test measure that differs from the training measure"

// theoryOf returns the cheapest theory that is right for a valid spectrum.
func theoryOf(s schemas.Spectrum) (theory, error) {
	switch {
	case s.Power == nil:
		return nil, errNoTargets
	case s.Shifted && s.Overlap == nil:
		return poolOf(s, shiftedTest)
	}
	return modesOf(s), nil
}

// modesOf returns what the theory needs of a spectrum when its modes stay orthogonal under the test measure.
func modesOf(s schemas.Spectrum) replica.Modes {
	return replica.Modes{Eigenvalue: s.Eigenvalue, Power: s.Power, Multiplicity: s.Multiplicity,
		Overlap: s.Overlap, TailTrace: s.TailTrace, UntrainedError: s.UntrainedError, Outputs: outputsOf(s)}
}

// poolOf returns the theory at every point, or says what the spectrum lacks for the given purpose.
func poolOf(s schemas.Spectrum, purpose string) (replica.Pool, error) {
	if err := needPoints(s, purpose); err != nil {
		return replica.Pool{}, err
	}
	return replica.NewPool(modesOf(s), s.Coefficient, s.Vector, s.Points.Y, s.Points.TestMeasure()), nil
}

func needPoints(s schemas.Spectrum, purpose string) error {
	switch {
	case s.Power == nil:
		return errNoTargets
	case s.Points == nil && s.Exact:
		return errors.New(purpose + " needs points, and this is a model's exact spectrum, which has none")
	case s.Points == nil:
		return errors.New(purpose + ` needs the points, which travel in the file's metadata, and this spectrum has lost it ` +
			`(DuckDB, pandas, CSV and JSON drop it); use the Parquet file that "krr eigen" wrote; ` +
			`if it is a model's exact spectrum, say so with a column "tail_trace" of zeros`)
	case s.Vector.Empty() || s.Coefficient.Empty():
		return errValuesOnly(purpose)
	}
	return nil
}

func errValuesOnly(purpose string) error {
	return errors.New(purpose + " needs the eigenvectors; leave out `ValuesOnly`")
}

// TestedOn returns the spectrum under another test measure.
func TestedOn(s schemas.Spectrum, measure schemas.Measure) (schemas.Spectrum, error) {
	if err := needPoints(s, "another test measure"); err != nil {
		return s, err
	}
	points, err := s.Points.TestedOn(measure)
	if err != nil {
		return s, err
	}
	s.Points, s.Shifted, s.Overlap = &points, points.Shifted(), nil
	return s, nil
}

// kernelOf returns a gram table's matrix, for real fits.
func kernelOf(gram schemas.Gram) fits.Kernel { return fits.Kernel{K: gram.K, Single: gram.Single} }

// outputsOf returns the number of outputs, which is 1 when the spectrum does not say.
func outputsOf(s schemas.Spectrum) int {
	if s.Points != nil {
		return max(1, s.Points.Y.Cols)
	}
	return max(1, s.Coefficient.Cols)
}
