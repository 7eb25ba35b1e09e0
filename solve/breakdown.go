package solve

import (
	"cmp"
	"context"
	"errors"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// BreakdownOptions are the options of [Breakdown].
type BreakdownOptions struct {
	CurveOptions
	// By is "point", "mode", "overlap", or the name of a column that the points carry, such as "label".
	By string
	// Top is the number of modes in the overlap. The default is 20.
	Top int
	// Metric and Trials are those of [RunOptions], for points and columns. With 0 trials there is only the theory.
	Metric string
	Trials *int
	// ValuesOnly and Pilot are those of [RunOptions]. A spectrum has no use for them.
	ValuesOnly bool
	Pilot      int
}

func (o BreakdownOptions) ofModes() bool { return o.By == "mode" || o.By == "overlap" }

// run returns the options of the curve that is broken down.
func (o BreakdownOptions) run() RunOptions {
	run := RunOptions{CurveOptions: o.CurveOptions, Metric: o.Metric, Trials: o.Trials, ValuesOnly: o.ValuesOnly, Pilot: o.Pilot}
	if o.ofModes() {
		run.Trials = new(0)
	}
	return run
}

// Validate returns the first thing wrong with the options.
func (o BreakdownOptions) Validate() error {
	switch {
	case o.By != "overlap" && o.Top != 0:
		return errors.New("`Top` applies only to `By` overlap")
	case o.By == "overlap" && (len(o.Samples) > 1 || len(o.Ridges) > 1):
		return errors.New("`By` overlap is for one size and one ridge; give `Samples` and `Ridge` one value each")
	case o.ofModes() && (o.Metric != "" || o.Trials != nil && *o.Trials > 0):
		return errors.New("real fits have no modes, so `Metric` and `Trials` do not apply to `By` " + o.By + "; leave them out")
	case o.ValuesOnly && !o.ofModes():
		return errValuesOnly("`By` " + o.By)
	}
	return cmp.Or(o.run().Validate(), checkNonNegative("Top", o.Top))
}

// Breakdown says where a curve's error comes from. Its rows are [schemas.PointRow],
// [schemas.ModeRow], [schemas.OverlapRow] or [schemas.GroupRow], as By chooses.
// The overlap's one size defaults to the largest at which eg can be trusted.
func Breakdown(ctx context.Context, spectrum schemas.Spectrum, o BreakdownOptions) (schemas.Table, error) {
	ctx = job.OrBackground(ctx)
	if err := cmp.Or(o.Validate(), spectrum.Validate()); err != nil {
		return schemas.Table{}, err
	}
	var points schemas.Points
	if !o.ofModes() {
		if err := needPoints(spectrum, "`By` "+o.By); err != nil {
			return schemas.Table{}, err
		}
		points = *spectrum.Points
	}
	table, err := o.tableNeed(points, spectrum.History, spectrum.Len())
	if err != nil {
		return schemas.Table{}, err
	}
	if err := job.Admit(ctx, plus(table, o.need(spectrum, o.run().fits()))); err != nil {
		return schemas.Table{}, err
	}
	f, err := forecasterOf(ctx, spectrum, o.run().holdout(), o.Noise)
	if err != nil {
		return schemas.Table{}, err
	}
	f.fitsLead = o.run().fits()
	return f.breakdown(ctx, o)
}

// Breakdown is [Breakdown] on the pilot's rows.
func (p Problem) Breakdown(ctx context.Context, o BreakdownOptions) (schemas.Table, error) {
	ctx = job.OrBackground(ctx)
	if err := o.Validate(); err != nil {
		return schemas.Table{}, err
	}
	s, err := p.runnable(ctx, o.run())
	if err != nil {
		return schemas.Table{}, err
	}
	n, modes := s.pilot.Len(), len(s.split.Pilot.Train)
	need, err := o.tableNeed(s.pilot, s.history, modes)
	if err != nil {
		return schemas.Table{}, err
	}
	if need = plus(need, curveNeed(modes, n, s.pilot.Y.Cols, o.CurveOptions)); o.run().fits() {
		need = plus(need, realFitsNeed(s.pilot, o.run().holdout(), defaultSizes(modes), max(1, len(o.Ridges))))
		need.Bytes += job.Doubles(n, n)
	}
	if eigen := EigenNeed(s.pilot, EigenOptions{ValuesOnly: o.ValuesOnly, Overwrite: true}); eigen.Bytes > need.Bytes {
		need.Bytes, need.Remedy = eigen.Bytes, "try a smaller `Pilot`"
	}
	if err := s.admit(ctx, need); err != nil {
		return schemas.Table{}, err
	}
	f, err := s.forecaster(ctx, o.run(), pilotVectors)
	if err != nil {
		return schemas.Table{}, err
	}
	table, err := f.breakdown(ctx, o)
	if err == nil {
		s.record(&table.History[len(table.History)-1], o.Pilot, false)
	}
	return table, err
}

// tableNeed returns the memory of the result, if the points have the column that is asked for.
func (o BreakdownOptions) tableNeed(points schemas.Points, history schemas.History, modes int) (Need, error) {
	const copies = 3 // as rows, as columns, and on the way to a file
	settings, columns := cmp.Or(len(o.Samples), defaultSizeCount)*max(1, len(o.Ridges)), 9
	rows := settings * (modes + 1)
	switch top := o.top(modes); o.By {
	case "mode":
	case "overlap":
		rows = top * top
	case "point":
		rows, columns = settings*points.Len(), 18+2*points.Y.Cols+2*len(points.Carried)
	default:
		column, err := carriedColumn(points, history, o.By)
		if err != nil {
			return Need{}, err
		}
		rows, columns = settings*len(groupRows(column)), 18
	}
	return Need{Task: "a breakdown of " + phrase.Count(rows, "row"), Bytes: copies * job.Doubles(rows, columns), Remedy: "ask for fewer sizes, ridges or modes"}, nil
}

func (o BreakdownOptions) top(modes int) int { return min(cmp.Or(o.Top, 20), modes) }

// breakdown is a forecaster with the settings of its curve.
type breakdown struct {
	*forecaster
	settings []schemas.Setting
}

func (f *forecaster) breakdown(ctx context.Context, o BreakdownOptions) (table schemas.Table, err error) {
	if o.By == "overlap" && len(o.Samples) == 0 {
		o.Samples = []int{trustedSize(f.spectrum)}
	}
	o.CurveOptions = f.withDefaults(o.CurveOptions)
	ridges, err := f.schedule(ctx, o.Samples, o.Ridges)
	if err != nil {
		return table, err
	}
	step := f.curveStep(o.CurveOptions, f.spectrum.Len())
	step.Set("by", o.By)
	step.Sayf("by %s", o.By)
	if f.fitsLead {
		r, err := f.fits()
		if err != nil {
			return table, err
		}
		r.record(&step, o.run().holdout(), 0)
	}
	switch b := (breakdown{f, ridges.settings(o.Samples)}); o.By {
	case "point":
		table, err = b.byPoint(ctx)
	case "mode":
		table, err = b.byMode(ctx)
	case "overlap":
		step.Set("top", o.top(f.spectrum.Len()))
		table, err = b.overlap(ctx, o.top(f.spectrum.Len()))
	default:
		table, err = b.byGroup(ctx, o.By)
	}
	table.History = f.spectrum.History.Then(step)
	return table, err
}
