package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
)

// Inputs are the rows to train on and, optionally, rows that are only tested.
type Inputs struct {
	Train, Test Split
}

// Split is the sources of one set of rows.
type Split struct {
	// Sources are read in turn, and their columns are matched by name.
	Sources []Source
	// Labels and Targets hold answers that are kept apart, in the order of the rows.
	Labels, Targets Source
}

// Of returns inputs that are all training rows.
func Of(sources ...Source) Inputs { return Inputs{Train: Split{Sources: sources}} }

// Options choose the columns and rows of a dataset and how they are prepared.
//
// A column is named without regard to case, spaces or punctuation, or by its
// position: 1, 2, …, "first" or "last". Lists also take patterns such as pixel_*.
type Options struct {
	Target []string // numbers to predict
	// Label holds classes. They are what is predicted unless there is a Target.
	Label string
	// Center says whether targets lose their training mean. Nil centres all but a dataset table's y.
	Center *bool

	Classes  []string // keep only the rows of these classes
	Positive []string // code these classes +1 and the rest −1

	Features    []string // default: every column with no other use, less identifiers and dates
	Drop        []string
	Keep        []string // carried along, and not features
	Categorical []string // one-hot, whatever they look like

	TrainWeight, TestWeight string // columns of weights

	Missing Missing
	Scale   Scale

	Unique        bool // drop rows whose features and answers repeat an earlier row's
	Head          int  // take the first training rows, and read no further
	Subsample     int  // take random training rows
	TestSubsample int  // take random test rows
	Seed          uint64
}

// Missing is what to do about a missing value. By default its row is dropped, but NaN in
// an array, a list or a dataset table is refused, since there it shows a failed computation.
type Missing string

// The treatments of missing values.
const (
	MissingDrop  Missing = "drop"  // drop the row and count it
	MissingMean  Missing = "mean"  // fill a feature with its training mean
	MissingError Missing = "error" // refuse the input
)

// Scale is how features are scaled.
type Scale string

// The scalings of features.
const (
	// ScaleAuto, the default, standardises number columns, divides image bytes by
	// 255, and leaves other arrays and one-hot columns alone.
	ScaleAuto         Scale = "auto"
	ScaleNone         Scale = "none"
	ScaleStandard     Scale = "standard"      // each feature to training mean 0 and variance 1
	ScaleUnit         Scale = "unit"          // each row to length 1
	ScaleCenteredUnit Scale = "centered-unit" // each row less its own mean, then to length 1
)

// Validate returns the first option that is wrong whatever the data.
func (o Options) Validate() error {
	switch {
	case o.Head < 0 || o.Subsample < 0 || o.TestSubsample < 0:
		return errors.New("`Head`, `Subsample` and `TestSubsample` count rows, so they cannot be negative")
	case o.Head > 0 && o.Subsample > 0:
		return errors.New("`Head` takes the first rows and `Subsample` random ones; give one of them")
	case !slices.Contains([]Missing{"", MissingDrop, MissingMean, MissingError}, o.Missing):
		return fmt.Errorf("`Missing` is %q; it must be drop, mean or error", o.Missing)
	case !slices.Contains([]Scale{"", ScaleAuto, ScaleNone, ScaleStandard, ScaleUnit, ScaleCenteredUnit}, o.Scale):
		return fmt.Errorf("`Scale` is %q; it must be auto, none, standard, unit or centered-unit", o.Scale)
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Missing, o.Scale = cmp.Or(o.Missing, MissingDrop), cmp.Or(o.Scale, ScaleAuto)
	return o
}

// record sets the options that are in force in the step.
func (o Options) record(step *schemas.Step) {
	for flag, list := range map[string][]string{"classes": o.Classes, "positive": o.Positive,
		"features": o.Features, "drop": o.Drop, "keep": o.Keep, "categorical": o.Categorical} {
		if len(list) > 0 {
			step.Set(flag, list)
		}
	}
	for flag, n := range map[string]int{"head": o.Head, "subsample": o.Subsample, "test-subsample": o.TestSubsample} {
		if n > 0 {
			step.Set(flag, n)
		}
	}
	if o.Subsample > 0 || o.TestSubsample > 0 {
		step.Set("seed", o.Seed)
	}
	if o.Unique {
		step.Set("unique", true)
	}
	step.Set("missing", o.Missing)
	step.Set("scale", o.Scale)
}
