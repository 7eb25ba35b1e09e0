package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
)

// sizesAtOnce bounds the predictors that a trial holds.
const sizesAtOnce = 16

// selfCheck sets real fits beside the rows of up to half the training points.
// Held-out fits test eg_fresh; where there is none, independent draws test eg.
func selfCheck(ctx context.Context, gram schemas.Gram, curve *schemas.CheckedCurve, o RunOptions) error {
	task, kernel := fits.NewTask(gram.Points), kernelOf(gram)
	task.Noise, task.Holdout = o.Noise, task.Train.Uniform()
	designs := checkDesigns(curve.Rows, len(task.Train.Support())/2, o)
	measured := map[fresh.Case]fits.Summary{}
	for i, design := range designs {
		if err := job.Progress(ctx, "real fits", float64(i)/float64(len(designs))); err != nil {
			return err
		}
		summaries, err := kernel.Simulate(job.Silent(ctx), task, design)
		if err != nil {
			return err
		}
		for _, s := range summaries {
			measured[fresh.Case{Samples: float64(s.Samples), Ridge: s.Ridge}] = s
		}
	}
	// Errors this far below the targets' own size are rounding, and all agree.
	negligible := 0.0
	for i, q := range task.Test {
		negligible += 1e-12 * q * floats.Dot(task.Y.Row(i), task.Y.Row(i))
	}
	for i, row := range curve.Rows {
		if s := measured[fresh.Case{Samples: float64(row.Samples), Ridge: row.Ridge}]; s.Trials > 0 {
			curve.Rows[i] = compared(row, s, negligible)
		}
	}
	curve.History = curve.History.Then(checkStep(curve.Rows, o))
	return nil
}

// trialsAt spends about as much on each size.
func (o RunOptions) trialsAt(size int) int {
	switch {
	case o.Trials != nil:
		return *o.Trials
	case size <= 64:
		return 128
	case size <= 256:
		return 32
	case size <= 1024:
		return 8
	}
	return 4
}

// checkDesigns gathers the rows that share a ridge and a number of trials, and so can share their factorisations.
func checkDesigns(rows []schemas.CheckedRow, largest int, o RunOptions) []fits.Design {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r schemas.CheckedRow) bool { return r.Samples > largest })
	order := func(a, b schemas.CheckedRow) int { return cmp.Or(cmp.Compare(a.Ridge, b.Ridge), a.Samples-b.Samples) }
	slices.SortFunc(rows, order)
	var designs []fits.Design
	for _, row := range slices.CompactFunc(rows, func(a, b schemas.CheckedRow) bool { return order(a, b) == 0 }) {
		last, trials := len(designs)-1, o.trialsAt(row.Samples)
		if last < 0 || designs[last].Ridges[0] != row.Ridge || designs[last].Trials != trials || len(designs[last].Samples) == sizesAtOnce {
			designs, last = append(designs, fits.Design{Ridges: []float64{row.Ridge}, Trials: trials, Seed: o.Seed}), last+1
		}
		designs[last].Samples = append(designs[last].Samples, row.Samples)
	}
	return designs
}

// selfCheckBytes returns the memory of the largest design that there may be, K left out.
func selfCheckBytes(points schemas.Points, o RunOptions) float64 {
	largest := len(points.TrainMeasure().Support()) / 2
	if len(o.Samples) > 0 {
		largest = min(largest, slices.Max(o.Samples))
	}
	design := fits.Design{Samples: slices.Repeat([]int{largest}, sizesAtOnce), Ridges: []float64{0}, Trials: o.trialsAt(largest)}
	return design.Bytes(points.Len(), points.Y.Cols)
}

// compared returns a row with its real fits. Its interval grows to cover them,
// and where they disagree, also the luck of the pool and of the draws around them.
func compared(row schemas.CheckedRow, s fits.Summary, negligible float64) schemas.CheckedRow {
	se := 0.0
	if s.Trials > 1 {
		se = s.SE
	}
	row.Measured, row.MeasuredSE = s.Error, s.SE
	row.Agrees = new(s.Agrees(row.Estimate) || math.Abs(row.Estimate-s.Error) <= negligible)
	factor := 1.0
	if row.Disagrees() {
		row.Estimate = s.Error
		factor = math.Exp(distuv.UnitNormal.Quantile((1+fresh.Coverage)/2) * se / max(s.Error, negligible))
		if row.EgFresh > 0 {
			factor = math.Exp(math.Hypot(math.Log(factor), math.Log(row.EgFreshHigh/row.EgFresh)))
		}
	}
	row.EgFreshLow, row.EgFreshHigh = min(row.EgFreshLow, s.Error/factor), max(row.EgFreshHigh, s.Error*factor)
	return row
}

// checkStep says how the real fits came out, and warns of the worst disagreement.
func checkStep(rows []schemas.CheckedRow, o RunOptions) schemas.Step {
	step := schemas.Step{Command: "run"}
	step.Set("seed", o.Seed)
	if o.Trials != nil {
		step.Set("trials", *o.Trials)
	}
	var checked int
	var against []schemas.CheckedRow
	for _, row := range rows {
		if row.Agrees != nil {
			checked++
		}
		if row.Disagrees() {
			against = append(against, row)
		}
	}
	if checked == 0 {
		step.Sayf("no real fits, which need a size of at most half the training rows")
		return step
	}
	step.Sayf("real fits agree in %d of %d checks", checked-len(against), checked)
	if len(against) == 0 {
		return step
	}
	name, predicted := "eg_fresh", func(r schemas.CheckedRow) float64 { return r.EgFresh }
	if math.IsNaN(rows[0].EgFresh) {
		name, predicted = "eg", func(r schemas.CheckedRow) float64 { return r.Eg }
	}
	gap := func(r schemas.CheckedRow) float64 { return math.Abs(math.Log(predicted(r) / r.Measured)) }
	worst := slices.MaxFunc(against, func(a, b schemas.CheckedRow) int { return cmp.Compare(gap(a), gap(b)) })
	step.Warnf(`real fits contradict %s in %d of %d checks, most at %s and ridge %.4g (%.4g measured, %.4g predicted); `+
		`use the column "estimate", which takes their side`, name, len(against), checked, phrase.Count(worst.Samples, "sample"), worst.Ridge, worst.Measured, predicted(worst))
	return step
}
