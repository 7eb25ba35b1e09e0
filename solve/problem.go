package solve

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/holdout"
)

// Problem is points with their kernel. Its methods are the stages that go from there to an answer in one call.
type Problem struct {
	data   schemas.Dataset
	kernel kernels.Options
	gram   *schemas.Gram
}

// FromData returns the problem of a dataset under a kernel.
func FromData(data schemas.Dataset, kernel kernels.Options) Problem {
	return Problem{data: data, kernel: kernel}
}

// FromGram returns the problem of a gram table, which the stages hold beside the copies that they factorise.
func FromGram(gram schemas.Gram) Problem {
	return Problem{data: schemas.Dataset{Points: gram.Points, History: gram.History}, gram: &gram}
}

// A pilot is the random training rows that the theory is applied to. Real fits go on to eight times as many.
const (
	// DefaultPilot is their number when an option leaves it at 0.
	DefaultPilot = 8000
	// AllRows, as that number, leaves no row out.
	AllRows = math.MaxInt / 16
)

// RowsUsed returns the most training rows that a stage has a use for with such a pilot.
func RowsUsed(pilot int) int {
	return holdout.PilotReach*min(cmp.Or(pilot, DefaultPilot), AllRows) + holdout.MostTested
}

// study is a valid problem, with its rows shared out between the theory and real fits.
type study struct {
	Problem
	search   SearchOptions
	resolved kernels.Kernel
	split    holdout.Split
	// pilot holds the theory's points, which are these rows of the problem's, or with nil all of them.
	pilot     schemas.Points
	pilotRows []int
	history   schemas.History
}

// validate is for a stage that makes no search for a kernel.
func (p Problem) validate() error { return cmp.Or(p.validateSearch(), p.kernel.Validate()) }

func (p Problem) validateSearch() error {
	switch {
	case p.gram != nil:
		return p.gram.Validate()
	case p.kernel.Searches() && p.data.Y.Empty():
		return errNothingToSearchBy
	}
	return cmp.Or(p.data.Validate(), p.kernel.ValidateSearch())
}

// study checks a problem and chooses its pilot. It does not evaluate the kernel, so the cost is known first.
func (p Problem) study(ctx context.Context, pilot int, seed uint64) (_ *study, err error) {
	if err := cmp.Or(checkNonNegative("Pilot", pilot), p.validateSearch()); err != nil {
		return nil, err
	}
	if err := checkTargets(p.data.Points); err != nil {
		return nil, err
	}
	if p.data, err = match(ctx, p.data, seed); err != nil {
		return nil, err
	}
	if p.gram != nil {
		p.data.Points = grouped(p.data.Points, p.gram.K)
	}
	s := &study{Problem: p, search: SearchOptions{Pilot: pilot, Seed: seed}, history: p.data.History}
	s.split = holdout.NewSplit(fits.NewTask(p.data.Points), cmp.Or(pilot, DefaultPilot), p.gram != nil, seed)
	s.pilot, s.pilotRows = s.split.Pilot.Of(p.data.Points)
	return s, nil
}

// grouped returns points whose groups are known. If they were not, the training points that the kernel cannot tell apart make one.
func grouped(points schemas.Points, k schemas.Matrix) schemas.Points {
	if points.Group == nil {
		points.Group = fits.Duplicates(k, points.TrainMeasure())
	}
	return points
}

// heldBytes is the memory of the problem itself, and of the pilot's features.
func (s *study) heldBytes() float64 {
	if s.gram != nil {
		return job.Doubles(s.gram.Len(), s.gram.Len())
	}
	n := s.pilot.Len()
	return job.Doubles(s.data.Len(), s.data.X.Cols+s.data.Y.Cols+8) + kernels.Need(n, s.data.X.Cols, s.kernel).Bytes - job.Doubles(n, n)
}

// withOwn adds the problem's own cost to a stage's.
func (s *study) withOwn(need Need) Need {
	return plus(need, Need{Bytes: s.heldBytes(), Flops: float64(s.pilot.Len()) * float64(s.pilot.Len()) * float64(s.data.X.Cols)})
}

// admit asks for a stage's memory, beside the problem's own, and then settles the kernel, by a search if need be.
func (s *study) admit(ctx context.Context, need Need) error {
	choice, err := settleKernel(ctx, s.data, s.kernel, s.search, s.withOwn(need))
	if err != nil || s.gram != nil {
		return err
	}
	s.data, s.kernel, s.history = choice.Data, choice.Kernel, choice.Data.History
	if s.resolved, err = kernels.Resolve(ctx, s.data, s.kernel); err != nil {
		return err
	}
	step := schemas.Step{Command: "gram"}
	s.resolved.Record(&step)
	s.history = s.history.Then(step)
	return nil
}

// operator returns the kernel on some rows, or with nil on all.
func (s *study) operator(rows []int) kernels.Operator {
	whole := s.resolved.On(s.data.X)
	if s.gram != nil {
		whole = kernels.Dense(s.gram.K)
	}
	if rows == nil {
		return whole
	}
	return whole.Take(rows)
}

func (s *study) single() bool { return s.gram != nil && s.gram.Single }

// pilotGram returns the pilot's gram table, for the caller to destroy. It settles the groups, if they were not known.
func (s *study) pilotGram(ctx context.Context) (schemas.Gram, error) {
	k, err := s.operator(nil).Square(ctx, s.pilotRows)
	if err != nil {
		return schemas.Gram{}, err
	}
	if s.pilot = grouped(s.pilot, k); s.pilotRows == nil {
		s.data.Points = s.pilot
	} else if s.data.Group == nil && fits.NewTask(s.pilot).Group != nil {
		return schemas.Gram{}, fmt.Errorf("some rows are copies, and the dataset does not say which; pass it through ingest, or set `Pilot` to all %s", phrase.Count(s.data.Len(), "row"))
	}
	gram := schemas.Gram{Points: s.pilot, K: k, Single: s.single(), History: s.history}
	if !(gram.MeanDiagonal() > 1e-150) {
		return gram, errZeroKernel
	}
	return gram, nil
}

// realFits returns the held-out fits on all the rows that they have a use for, or only on the pilot's.
func (s *study) realFits(ctx context.Context, o holdoutOptions, noise float64, onPilot bool) (realFits, error) {
	o.history = s.history
	subset := s.split.Fits
	if onPilot {
		subset = s.split.Pilot
	} else if s.split.Large {
		return largeFits(s.resolved, s.data, subset, o, noise)
	}
	points, rows := subset.Of(s.data.Points)
	k := s.operator(rows)
	if s.gram == nil && points.Len() == s.pilot.Len() { // its matrix takes no more room than the theory had
		stored, err := k.Square(ctx, nil)
		if err != nil {
			return realFits{}, err
		}
		k = kernels.Dense(stored)
	}
	return newRealFits(points, k, s.single(), o, noise)
}

// fitsNeed returns the cost of realFits at so many settings, whose sizes ascend.
func (s *study) fitsNeed(ctx context.Context, o holdoutOptions, sizes []int, curves int) Need {
	largest := min(sizes[len(sizes)-1], len(s.split.Fits.Train))
	if s.split.Large {
		need := holdout.LargeNeed(ctx, s.split.Fits, largest, s.data.X.Cols, s.data.Y.Cols)
		need.Flops *= float64(curves)
		return need
	}
	points, rows := s.split.Fits.Of(s.data.Points)
	need := realFitsNeed(points, o, sizes, curves)
	switch n := points.Len(); {
	case s.gram == nil && n > s.pilot.Len():
		need.Bytes += job.Doubles(n+largest, s.data.X.Cols) + job.Doubles(largest, 1024)
	case s.gram == nil || rows != nil:
		need.Bytes += job.Doubles(n, n)
	}
	return need
}

// sourceRows returns the number of training rows that the user has.
func (s *study) sourceRows() int {
	return max(int(s.data.SourceRows), len(s.data.TrainMeasure().Support()))
}

// record says how the rows were shared out, if the pilot left any out.
func (s *study) record(step *schemas.Step, pilot int, fitted bool) {
	if s.pilotRows == nil {
		return
	}
	step.Set("pilot", cmp.Or(pilot, DefaultPilot))
	step.Sayf("theory on a pilot of %s", phrase.Count(len(s.split.Pilot.Train), "row"))
	if tested := len(s.split.Fits.Test); fitted && s.split.Large {
		step.Sayf("real fits on up to %s, tested on %s others", whole(len(s.split.Fits.Train)), whole(tested))
	} else if fitted {
		step.Sayf("real fits on up to %s", whole(len(s.split.Fits.Train)))
	}
}
