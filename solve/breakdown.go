package solve

import (
	"cmp"
	"context"
	"errors"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
	"github.com/krr-toolkit/krr/solve/internal/replica"
)

// BreakdownOptions are the options of [Breakdown].
type BreakdownOptions struct {
	CurveOptions
	// By is "point", "mode", "overlap", or the name of a column that the points carry, such as "label".
	By string
	// Top is the number of modes in the overlap. The default is 20.
	Top int
}

// Validate returns the first thing wrong with the options.
func (o BreakdownOptions) Validate() error {
	switch {
	case o.By != "overlap" && o.Top != 0:
		return errors.New("`Top` applies only to `By` overlap")
	case o.By == "overlap" && (len(o.Samples) > 1 || len(o.Ridges) > 1):
		return errors.New("`By` overlap is for one size and one ridge; give `Samples` and `Ridge` one value each")
	}
	return cmp.Or(o.CurveOptions.Validate(), checkNonNegative("Top", o.Top))
}

// Check refuses, before the work of [Eigen], what [Breakdown] would refuse after it.
func (o BreakdownOptions) Check(data schemas.Dataset, eigen EigenOptions) error {
	switch err := checkRunnable(data.Points, eigen.ValuesOnly); {
	case err != nil || o.By == "mode" || o.By == "overlap":
		return err
	case eigen.ValuesOnly:
		return errValuesOnly("`By` " + o.By)
	case o.By == "point":
		return nil
	}
	_, err := carriedColumn(data.Points, data.History, o.By)
	return err
}

// Breakdown says where a curve's error comes from. Its rows are [schemas.PointRow],
// [schemas.ModeRow], [schemas.OverlapRow] or [schemas.GroupRow], as By chooses.
// The overlap's one size defaults to the largest at which eg can be trusted.
func Breakdown(ctx context.Context, spectrum schemas.Spectrum, options BreakdownOptions) (schemas.Table, error) {
	if err := cmp.Or(options.Validate(), spectrum.Validate()); err != nil {
		return schemas.Table{}, err
	}
	if options.By == "overlap" && len(options.Samples) == 0 {
		options.Samples = []int{trustedSize(spectrum)}
	}
	f, cases, err := curveCases(ctx, spectrum, &options.CurveOptions)
	if err != nil {
		return schemas.Table{}, err
	}
	step := f.curveStep(options.CurveOptions)
	step.Set("by", options.By)
	step.Sayf("by %s", options.By)

	b := breakdown{spectrum: spectrum, noise: options.Noise, fresh: f.fresh}
	for _, c := range cases {
		b.settings = append(b.settings, settingOf(spectrum, c))
	}
	var table schemas.Table
	switch options.By {
	case "point":
		table, err = b.byPoint(ctx)
	case "mode":
		table, err = b.byMode(ctx)
	case "overlap":
		table, err = b.overlap(ctx, options.Top, &step)
	default:
		table, err = b.byGroup(ctx, options.By)
	}
	table.History = spectrum.History.Then(step)
	return table, err
}

// breakdown is a spectrum with the settings of its curve.
type breakdown struct {
	spectrum schemas.Spectrum
	settings []replica.Setting
	noise    float64      // for each output
	fresh    *fresh.Model // nil where there is no eg_fresh
}

func (b breakdown) setting(i int) schemas.Setting {
	return schemas.Setting{Samples: int(b.settings[i].Samples), Ridge: b.settings[i].Ridge}
}

// admit checks that there is room for a table with so many rows at each setting.
func (b breakdown) admit(ctx context.Context, rows, columns int) error {
	const copies = 3 // as rows, as columns, and in the making
	total := rows * len(b.settings)
	return job.Admit(ctx, Need{
		Task:   "a breakdown of " + phrase.Count(total, "row"),
		Bytes:  job.Doubles(b.spectrum.Vector.Rows, b.spectrum.Vector.Cols) + copies*job.Doubles(total, columns),
		Remedy: "ask for fewer sizes, ridges or modes",
	})
}
