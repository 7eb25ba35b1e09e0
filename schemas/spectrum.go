package schemas

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
)

// Spectrum is a kernel's modes under the training measure, largest first, and
// the target's part in each. Only Eigenvalue is required.
type Spectrum struct {
	Eigenvalue []float64 // η
	// Power is Σa² over the outputs and the multiplicity. It is nil without targets.
	Power []float64
	// Multiplicity counts the modes that a row stands for. Nil means one each.
	Multiplicity []float64
	// Coefficient holds a: a row for each mode, a column for each output.
	Coefficient Matrix
	// Vector holds φ: a row for each mode, a column for each point. It is of use only with Points.
	Vector Matrix
	// Points is the pool that the spectrum came from, or nil.
	Points *Points
	// Shifted says that the test measure is not the training measure.
	Shifted bool
	// MeanDiagonal is the kernel's scale, which the default ridge follows. Zero stands for the sum of the eigenvalues.
	MeanDiagonal float64

	// Exact says that the spectrum is a model's, not a sample's, so that its curve holds at every size.
	Exact bool
	// Overlap is an exact model's mean of φ² under the test measure. Its modes stay orthogonal there.
	Overlap []float64
	// TailTrace is the sum of the eigenvalues past the last row. It acts as a ridge.
	TailTrace float64
	// UntrainedError is the test error in directions that training never sees.
	UntrainedError float64

	History History
}

// Len returns the number of rows.
func (s Spectrum) Len() int { return len(s.Eigenvalue) }

// Table lays the spectrum out in columns.
func (s Spectrum) Table() Table {
	n := s.Len()
	power := s.Power
	if power == nil {
		power = slices.Repeat([]float64{math.NaN()}, n)
	}
	multiplicity := s.Multiplicity
	if multiplicity == nil {
		multiplicity = slices.Repeat([]float64{1}, n)
	}
	columns := []Column{Ints("mode", Sequence(n)), Floats("eigenvalue", s.Eigenvalue), Floats("power", power),
		Floats("multiplicity", multiplicity), Floats("cumulative_power", cumulativeShare(power)),
		Lists("coefficient", s.Coefficient), Lists("vector", s.Vector), Floats("overlap", s.Overlap),
		Ints("modes", slices.Repeat([]int64{int64(n)}, n)), Bools("shifted", slices.Repeat([]bool{s.Shifted}, n))}
	if s.MeanDiagonal != 0 {
		columns = append(columns, Floats("mean_diagonal", slices.Repeat([]float64{s.MeanDiagonal}, n)))
	}
	if s.Exact {
		columns = append(columns, Floats("tail_trace", slices.Repeat([]float64{s.TailTrace}, n)),
			Floats("untrained_error", slices.Repeat([]float64{s.UntrainedError}, n)))
	}
	t := Table{Columns: slices.DeleteFunc(columns, func(c Column) bool { return c.Len() == 0 }), History: s.History}
	if s.Points != nil {
		t.Points = &Table{Columns: s.Points.columns()}
	}
	return t
}

// cumulativeShare returns the share of the total that lies in each row and those before it.
func cumulativeShare(values []float64) []float64 {
	shares, total := make([]float64, len(values)), 0.0
	for i, v := range values {
		total += v
		shares[i] = total
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// SpectrumFrom reads a spectrum out of a table, whose rows may be in any order. It checks all
// but the entries of the vectors, which take a pass over them: every stage does that with Validate.
func SpectrumFrom(t Table) (Spectrum, error) {
	if err := cmp.Or(t.Validate(), t.expect(KindSpectrum)); err != nil {
		return Spectrum{}, err
	}
	d := decoder{table: t}
	s := Spectrum{
		Eigenvalue: d.numbers("eigenvalue"), Power: d.numbers("power"), Multiplicity: d.numbers("multiplicity"),
		Coefficient: d.matrix("coefficient"), Vector: d.matrix("vector"), Shifted: d.constant("shifted") != 0,
		Overlap: d.numbers("overlap"), TailTrace: d.constant("tail_trace"), UntrainedError: d.constant("untrained_error"),
		MeanDiagonal: d.constant("mean_diagonal"), History: t.History,
	}
	// Only a model has a tail, an overlap, or several modes to a row. Any other spectrum may be a sample's, cut down.
	s.Exact = t.Has("tail_trace") || t.Points == nil && (t.Has("overlap") || slices.ContainsFunc(s.Multiplicity, func(n float64) bool { return n > 1 }))
	if !slices.ContainsFunc(s.Power, finite) {
		s.Power = nil
	}
	if modes := d.constant("modes"); t.Has("modes") && modes != float64(t.Len()) {
		d.fail(fmt.Errorf(`the spectrum has %d rows but "modes" says %g, and every mode counts; use the whole table`, t.Len(), modes))
	}
	mode := d.wholes("mode")
	d.fail(checkUnique("mode", mode))
	if t.Points != nil {
		attached := decoder{table: *t.Points}
		s.Points = new(attached.points())
		d.fail(attached.err)
	}
	if err := cmp.Or(d.err, s.validateButVectors()); err != nil {
		return Spectrum{}, err
	}
	return s.sorted(mode), nil
}

// sorted puts the largest eigenvalue first, and ties in the order of their mode numbers, if any.
func (s Spectrum) sorted(mode []int64) Spectrum {
	order := dense.Sequence(s.Len())
	if mode != nil {
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(mode[i], mode[j]) })
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(s.Eigenvalue[j], s.Eigenvalue[i]) })
	if !slices.IsSorted(order) {
		s.Eigenvalue, s.Power = take(s.Eigenvalue, order), take(s.Power, order)
		s.Multiplicity, s.Overlap = take(s.Multiplicity, order), take(s.Overlap, order)
		s.Coefficient, s.Vector = takeRows(s.Coefficient, order), takeRows(s.Vector, order)
	}
	return s
}

// Validate returns the first thing wrong with the spectrum.
func (s Spectrum) Validate() error {
	if err := s.validateButVectors(); err != nil {
		return err
	}
	if err := checkFinite("vector", s.Vector); err != nil {
		return fmt.Errorf("with the largest eigenvalue first, %w", err)
	}
	return nil
}

func (s Spectrum) validateButVectors() error {
	n := s.Len()
	if n == 0 {
		return errors.New("the spectrum has no modes")
	}
	for _, c := range []Column{Floats("eigenvalue", s.Eigenvalue), Floats("power", s.Power),
		Floats("multiplicity", s.Multiplicity), Floats("overlap", s.Overlap)} {
		if err := cmp.Or(checkLength(c.Name, c.Len(), n), checkNonNegative(c.Name, c.Floats...)); err != nil {
			return err
		}
	}
	if i := slices.Index(s.Multiplicity, 0); i >= 0 {
		return fmt.Errorf(`row %d: "multiplicity" is 0; a row stands for one mode or more`, i+1)
	}
	return cmp.Or(
		checkNonNegative("tail_trace", s.TailTrace), checkNonNegative("untrained_error", s.UntrainedError),
		checkNonNegative("mean_diagonal", s.MeanDiagonal),
		checkLength("coefficient", s.Coefficient.Rows, n), checkFinite("coefficient", s.Coefficient),
		checkLength("vector", s.Vector.Rows, n), s.checkPoints())
}

// checkPoints refuses points that are not those the modes were found on.
func (s Spectrum) checkPoints() error {
	if s.Points == nil {
		return nil
	}
	if err := s.Points.Validate(); err != nil {
		return fmt.Errorf("the spectrum's points: %w", err)
	}
	trained := len(s.Points.TrainMeasure().Support())
	if trained != s.Len() || !s.Vector.Empty() && s.Vector.Cols != s.Points.Len() ||
		!s.Coefficient.Empty() && s.Coefficient.Cols != s.Points.Y.Cols {
		return fmt.Errorf(`the spectrum's %d modes do not fit its %d training points; use the whole table from "krr eigen"`, s.Len(), trained)
	}
	return nil
}
