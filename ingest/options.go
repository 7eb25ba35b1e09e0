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
	// Pool holds the rows to choose from for labelling, if they are kept apart. See [Options.PoolSample].
	Pool []Source
}

// Split is the sources of one set of rows.
type Split struct {
	// Sources are read in turn, and their columns are matched by name.
	Sources []Source
	// Labels and Targets hold answers that are kept apart. They are matched to the rows
	// by a column that both have, such as id, and otherwise by their order.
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
	By          string   // carried along for a breakdown, whatever else it is for
	Categorical []string // one-hot, whatever they look like

	TrainWeight, TestWeight string // columns of weights

	// Group names the column whose rows are held out together, or is [GroupNone]. By default
	// those are the rows that share a repeated identifier, and copies and near copies.
	Group string
	// NoFeatures accepts rows that have only answers, for a precomputed kernel. X then holds their ids.
	NoFeatures bool

	Missing Missing
	Scale   Scale

	Unique        bool // drop rows whose features and answers repeat an earlier row's
	Head          int  // take the first training rows, and read no further
	Subsample     int  // take random training rows
	TestSubsample int  // take random test rows
	// MaxRows is about the most training rows, and the most test rows, that are kept where none of
	// the three above says how many. Of more, whole groups are drawn at random. 0 keeps all.
	MaxRows int
	// PoolSample, if positive, sets aside for [ApplyToPool] the training rows that lack an answer. Beside fewer than 200 labelled
	// rows, so many random rows of the pool help to fit the preparation, and are the dataset's Unlabelled. Beside none, they are the dataset.
	PoolSample int
	Seed       uint64
}

// GroupNone is the Group of rows that are all independent.
const GroupNone = "none"

// Missing is what to do about a missing feature. The default is [MissingFill], but NaN in an
// array, a list or a dataset table is then refused, since there it shows a failed computation.
// A row that lacks its answer or its weight is dropped and counted, except under [MissingError].
type Missing string

// The treatments of missing values.
const (
	MissingFill  Missing = "fill"  // a number takes its training mean, and a missing category is one of its own
	MissingDrop  Missing = "drop"  // drop the row and count it
	MissingMean  Missing = "mean"  // every feature takes its training mean, one-hot ones too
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
	case o.Head < 0 || o.Subsample < 0 || o.TestSubsample < 0 || o.MaxRows < 0 || o.PoolSample < 0:
		return errors.New("`Head`, `Subsample`, `TestSubsample`, `MaxRows` and `PoolSample` count rows, so they cannot be negative")
	case o.Head > 0 && o.Subsample > 0:
		return errors.New("`Head` takes the first rows and `Subsample` random ones; give one of them")
	case !slices.Contains([]Missing{"", MissingFill, MissingDrop, MissingMean, MissingError}, o.Missing):
		return fmt.Errorf("`Missing` is %q; it must be fill, drop, mean or error", o.Missing)
	case !slices.Contains([]Scale{"", ScaleAuto, ScaleNone, ScaleStandard, ScaleUnit, ScaleCenteredUnit}, o.Scale):
		return fmt.Errorf("`Scale` is %q; it must be auto, none, standard, unit or centered-unit", o.Scale)
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Missing, o.Scale = cmp.Or(o.Missing, MissingFill), cmp.Or(o.Scale, ScaleAuto)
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
