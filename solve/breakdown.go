package solve

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/replica"
)

// BreakdownOptions are the options of [Breakdown].
type BreakdownOptions struct {
	CurveOptions
	// By is "point", "mode", "overlap", or the name of a column that the points carry, such as "label".
	By string
	// Top is the number of modes in the overlap. The default is 20.
	Top int
}

// Breakdown says where a curve's error comes from. Its rows are [schemas.PointRow],
// [schemas.ModeRow], [schemas.OverlapRow] or [schemas.GroupRow], as By chooses.
func Breakdown(ctx context.Context, spectrum schemas.Spectrum, options BreakdownOptions) (schemas.Table, error) {
	curve, err := Curve(ctx, spectrum, options.CurveOptions)
	if err != nil {
		return schemas.Table{}, err
	}
	step := &curve.History[len(curve.History)-1]
	step.Set("by", options.By)
	step.Sayf("by %s", options.By)

	b := breakdown{spectrum: spectrum, noise: options.Noise}
	for _, row := range curve.Rows {
		b.settings = append(b.settings, replica.Setting{
			Samples: float64(row.Samples), Ridge: row.Ridge, Noise: options.Noise * float64(outputsOf(spectrum))})
	}
	var table schemas.Table
	switch options.By {
	case "point":
		table, err = b.byPoint(ctx)
	case "mode":
		table, err = b.byMode(ctx)
	case "overlap":
		table, err = b.overlap(ctx, options.Top, step)
	default:
		table, err = b.byGroup(ctx, options.By)
	}
	table.History = curve.History
	return table, err
}

// breakdown is a spectrum with the settings of its curve.
type breakdown struct {
	spectrum schemas.Spectrum
	settings []replica.Setting
	noise    float64 // for each output
}

func (b breakdown) setting(i int) schemas.Setting {
	return schemas.Setting{Samples: int(b.settings[i].Samples), Ridge: b.settings[i].Ridge}
}

// admit checks that there is room for a table with so many rows at each setting.
func (b breakdown) admit(ctx context.Context, rows, columns int) error {
	const copies = 3 // as rows, as columns, and in the making
	total := rows * len(b.settings)
	return job.Admit(ctx, Need{
		Task:   fmt.Sprintf("a breakdown of %s rows", humanize.Comma(int64(total))),
		Bytes:  job.Doubles(b.spectrum.Vector.Rows, b.spectrum.Vector.Cols) + copies*job.Doubles(total, columns),
		Remedy: "ask for fewer sizes, ridges or modes",
	})
}
