package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// PlanOptions are the options of [Plan].
type PlanOptions struct {
	// Scores lists the values of the metric to reach, or Errors the squared errors. One of the two is required.
	Scores, Errors []float64
	// Ridges lists the λ of K + λI. The default is the best ridge at each size.
	Ridges []float64
	// Noise is the variance of the noise added to each output of a training label.
	Noise float64
	// Metric and Trials are those of [RunOptions].
	Metric string
	Trials *int
	Seed   uint64
	// Pilot is that of [RunOptions]. A spectrum has no use for it.
	Pilot int
}

func (o PlanOptions) holdout() holdoutOptions {
	return holdoutOptions{Metric: o.Metric, Trials: o.Trials, Seed: o.Seed}
}

// Validate returns the first thing wrong with the options.
func (o PlanOptions) Validate() error {
	switch {
	case (len(o.Errors) == 0) == (len(o.Scores) == 0):
		return errors.New("a plan needs one kind of goal; give either `Scores` or `Errors`")
	case len(o.Errors) > 0 && o.Metric != "":
		return errors.New("`Errors` is the squared error, whatever the `Metric`; give the goal as `Scores`")
	case slices.ContainsFunc(o.Scores, func(score float64) bool { return math.IsNaN(score) || math.IsInf(score, 0) }):
		return errors.New("`Scores` must hold finite numbers")
	}
	return cmp.Or(checkNonNegative("Errors", o.Errors...), checkNonNegative("Ridges", o.Ridges...), checkNonNegative("Noise", o.Noise),
		checkNonNegative("Pilot", o.Pilot), o.holdout().validate(1))
}

// check refuses, before the work, a goal that the points' metric cannot have.
func (o PlanOptions) check(points schemas.Points) error {
	m, _ := o.holdout().metricFor(points)
	if err := o.holdout().check(points); err != nil {
		return err
	}
	for _, score := range o.Scores {
		if m.Rises() && score > 1 {
			return fmt.Errorf("`Scores` holds %g, and %s is at most 1; write 90%% as 0.9", score, m)
		} else if score < 0 && m != metric.R2 {
			return fmt.Errorf("`Scores` holds %g, and %s is never negative", score, m)
		}
	}
	return nil
}

// Plan is [Problem.Plan] on the kernel that a spectrum's modes give back.
// On a model's exact spectrum it follows eg, and gives no interval.
func Plan(ctx context.Context, spectrum schemas.Spectrum, o PlanOptions) (plan schemas.Plan, err error) {
	ctx = job.OrBackground(ctx)
	if err := cmp.Or(spectrum.Validate(), o.Validate()); err != nil {
		return plan, err
	}
	if spectrum.Exact {
		return exactPlan(ctx, spectrum, o)
	}
	if err := needPoints(spectrum, "a plan"); err != nil {
		return plan, err
	}
	sizes := planSizes(spectrum.Len(), forecast.Reach*spectrum.Len(), spectrum)
	need := curveNeed(spectrum.Len(), spectrum.Vector.Cols, outputsOf(spectrum), CurveOptions{Samples: sizes, Ridges: o.Ridges})
	need = plus(need, withKernelOf(spectrum, realFitsNeed(*spectrum.Points, o.holdout(), sizes, max(1, len(o.Ridges)))))
	need.Task, need.Remedy = "a plan from "+phrase.Count(spectrum.Len(), "row"), "plan from the data, with a smaller `Pilot`"
	if err := o.check(*spectrum.Points); err != nil {
		return plan, err
	}
	if err := job.Admit(ctx, need); err != nil {
		return plan, err
	}
	f, err := forecasterOf(ctx, spectrum, o.holdout(), o.Noise)
	if err != nil {
		return plan, err
	}
	f.fitsLead = true
	return f.plan(ctx, o, schemas.Step{Command: "plan"})
}

// Plan returns the samples needed for each goal: the size from which the curve of [Problem.Run] stays
// at the goal or better. It looks no further than eight times the rows of the largest real fit.
func (p Problem) Plan(ctx context.Context, o PlanOptions) (plan schemas.Plan, err error) {
	ctx = job.OrBackground(ctx)
	if err := o.Validate(); err != nil {
		return plan, err
	}
	run := RunOptions{CurveOptions: CurveOptions{Ridges: o.Ridges, BestRidge: len(o.Ridges) == 0, Noise: o.Noise, Seed: o.Seed},
		Metric: o.Metric, Trials: o.Trials, Pilot: o.Pilot}
	s, err := p.runnable(ctx, run)
	if err != nil {
		return plan, err
	}
	run.Samples = s.defaultSizes()
	if err := o.check(s.data.Points); err != nil {
		return plan, err
	}
	if err := s.admit(ctx, s.runNeed(ctx, run)); err != nil {
		return plan, err
	}
	f, err := s.forecaster(ctx, run, allFits)
	if err != nil {
		return plan, err
	}
	step := schemas.Step{Command: "plan"}
	s.record(&step, o.Pilot, true)
	return f.plan(ctx, o, step)
}

// planSizes returns four sizes to each doubling, the last that is fitted, and the rank, where the error may peak.
func planSizes(fitted, reach int, spectrum schemas.Spectrum) []int {
	rank := int(min(max(modesOf(spectrum).Rank(), 1), float64(fitted)))
	return ascending(append(LogSizes(1, reach, 2+int(4*math.Log2(float64(reach)))), rank, fitted))
}

func (f *forecaster) plan(ctx context.Context, o PlanOptions, step schemas.Step) (plan schemas.Plan, err error) {
	r, err := f.fits()
	if err != nil {
		return plan, err
	}
	reach := r.Rows()
	if r.anchors != nil {
		reach *= forecast.Reach
	}
	scan := planSizes(r.Rows(), reach, f.spectrum)
	// Past the largest size that shares a factor only the anchors are fitted.
	fitted := slices.DeleteFunc(slices.Clone(scan), func(size int) bool { return r.large != nil && r.large.Small.Rows() < size && size < r.Rows() })
	ridges, err := f.schedule(ctx, searched(fitted, f.spectrum.Len()), o.Ridges)
	if err != nil {
		return plan, err
	}
	curves, err := r.source(r.anchors, nil).Curves(ctx, ridges.curves, fitted, ridges.at)
	if err != nil {
		return plan, err
	}
	r.record(&step, o.holdout(), forecast.Reach*r.Rows())
	p := planner{o: o, scan: scan, rows: r.Rows(), metric: metric.Squared, step: &step, uncovered: uncoveredOf(f.spectrum.Points)}
	if len(o.Scores) > 0 {
		p.metric = r.Metric
	} else {
		delete(step.Options, "metric")
	}
	p.record(f)
	for c, curve := range curves {
		plan.Rows = append(plan.Rows, p.invert(func(size int) float64 { return ridges.at(c, size).Ridge }, func(size int) forecast.Estimate {
			if p.metric == metric.Squared {
				return curve.At(size).Squared
			}
			return curve.At(size).Metric
		})...)
	}
	plan.History = f.spectrum.History.Then(step)
	return plan, nil
}

// exactPlan follows a model's eg.
func exactPlan(ctx context.Context, spectrum schemas.Spectrum, o PlanOptions) (plan schemas.Plan, err error) {
	const reach = 1_000_000_000
	if len(o.Scores) > 0 {
		return plan, errors.New("`Scores` are measured on points, and a model's exact spectrum has none; give the squared error as `Errors`")
	}
	scan := planSizes(reach, reach, spectrum)
	if err := job.Admit(ctx, curveNeed(spectrum.Len(), 0, outputsOf(spectrum), CurveOptions{Samples: scan, Ridges: o.Ridges})); err != nil {
		return plan, err
	}
	f, err := forecasterOf(ctx, spectrum, holdoutOptions{}, o.Noise)
	if err != nil {
		return plan, err
	}
	p := planner{o: o, scan: scan, metric: metric.Squared, step: &schemas.Step{Command: "plan"}, uncovered: math.NaN()}
	p.record(f)
	for c := range max(1, len(o.Ridges)) {
		known := map[int][2]float64{}
		at := func(size int) [2]float64 { // the ridge and the error
			if _, seen := known[size]; !seen && err == nil {
				var ridges schedule
				if ridges, err = f.schedule(job.Silent(ctx), []int{size}, o.Ridges); err == nil {
					known[size] = [2]float64{ridges.at(c, size).Ridge, modesOf(spectrum).Predict(ridges.at(c, size)).Error()}
				}
			}
			return known[size]
		}
		plan.Rows = append(plan.Rows, p.invert(func(size int) float64 { return at(size)[0] }, func(size int) forecast.Estimate {
			return forecast.Estimate{Value: at(size)[1], Low: math.NaN(), High: math.NaN()}
		})...)
	}
	plan.History = spectrum.History.Then(*p.step)
	return plan, err
}
