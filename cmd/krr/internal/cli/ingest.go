package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/schemas"
)

type ingestCmd struct{ ingestFlags }

func (*ingestCmd) Help() string {
	return `Reads CSV and its relatives, JSON lines, ARFF, xlsx, Parquet, Arrow, npy, npz, IDX, CIFAR or LIBSVM, plain or compressed. Writes a dataset: a row for each point, with its features in x and what is to be predicted in y.

Text features are one-hot, and missing values are filled. Identifiers and dates are left out, with a warning. Copies, and rows that share an identifier, are grouped. A dataset table passes through unscaled unless asked.

The time is in proportion to the rows read, and the memory to the rows kept: about 16 bytes a number.

    krr ingest wine.csv --target quality -o wine.parquet
    krr ingest images.idx.gz --label-file labels.idx.gz --classes 8,9 --head 1000 | krr gram`
}

func (c *ingestCmd) Run(s *shell) error {
	dataset, err := c.dataset(s)
	if err != nil {
		return err
	}
	return s.finish(dataset.Table())
}

// ingestFlags say how files become a dataset. They are shared with run.
type ingestFlags struct {
	Files []string `arg:"" optional:"" name:"file" help:"Data files or folders, read in turn (default: stdin)."`

	Target     []string `group:"What to predict" placeholder:"COL" help:"Columns of numbers to predict."`
	Label      string   `group:"What to predict" placeholder:"COL" help:"Column of classes: ±1 for two (the first in order is −1), one-hot for more."`
	TargetFile string   `group:"What to predict" placeholder:"FILE" help:"Targets in a file of their own, matched by a shared column or by order."`
	LabelFile  string   `group:"What to predict" placeholder:"FILE" help:"Labels in a file of their own, likewise."`
	Center     *bool    `group:"What to predict" negatable:"" help:"Subtract the targets' training mean (default: yes, but not from a dataset table's y)."`
	Positive   []string `group:"What to predict" placeholder:"CLASS" help:"Code these classes +1 and the others −1."`

	Classes   []string  `group:"Rows" placeholder:"CLASS" help:"Keep only these classes."`
	Missing   string    `group:"Rows" placeholder:"fill|drop|mean|error" help:"For a missing feature: fill in a number's mean and make a category of the rest, drop the row, use means throughout, or stop (default: fill, but stop at NaN in an array)."`
	Group     string    `group:"Rows" placeholder:"COL|none" help:"Hold out together the rows that share this column's value (default: copies, and rows that share a repeated identifier)."`
	Unique    bool      `group:"Rows" help:"Drop rows that repeat an earlier one."`
	Head      oneOrMore `group:"Rows" placeholder:"N" help:"Take the first N training rows, and read no further."`
	Subsample oneOrMore `group:"Rows" placeholder:"N" help:"Take N random training rows, in the memory that those need."`

	Features    []string `group:"Columns" placeholder:"COL" help:"Columns to use, by name, position or pattern (default: all the others, less identifiers and dates)."`
	Drop        []string `group:"Columns" placeholder:"COL" help:"Columns to leave out."`
	Keep        []string `group:"Columns" placeholder:"COL" help:"Columns to carry along, not as features."`
	Categorical []string `group:"Columns" placeholder:"COL" help:"Columns to code one-hot, whatever they look like."`
	Scale       string   `group:"Columns" enum:"auto,none,standard,unit,centered-unit" default:"auto" help:"One of ${enum}. auto standardises number columns, divides image bytes by 255, and leaves other arrays alone."`

	Test           []string  `group:"Testing and weights" sep:"none" placeholder:"FILE" help:"Rows that are tested and never trained on, with or without answers. May be repeated."`
	TestTargetFile string    `group:"Testing and weights" placeholder:"FILE" help:"Targets of the test rows."`
	TestLabelFile  string    `group:"Testing and weights" placeholder:"FILE" help:"Labels of the test rows."`
	TestSubsample  oneOrMore `group:"Testing and weights" placeholder:"N" help:"Take N random test rows."`
	TrainWeight    string    `group:"Testing and weights" placeholder:"COL" help:"Column of each row's weight in training."`
	TestWeight     string    `group:"Testing and weights" placeholder:"COL" help:"Column of each row's weight in testing."`

	Text textFlags `embed:"" group:"Text and workbooks, where the content is ambiguous"`

	// What a command may set before it reads: see the options of the same names.
	by         string
	maxRows    int
	noFeatures bool
	poolSample int
	poolFiles  []string
	pipes      pipes
}

func (f *ingestFlags) options(seed uint64) ingest.Options {
	return ingest.Options{
		Target: f.Target, Label: f.Label, Center: f.Center, Classes: f.Classes, Positive: f.Positive,
		Features: f.Features, Drop: f.Drop, Keep: f.Keep, By: f.by, Categorical: f.Categorical,
		TrainWeight: f.TrainWeight, TestWeight: f.TestWeight, Missing: ingest.Missing(f.Missing), Scale: ingest.Scale(f.Scale),
		Unique: f.Unique, Head: int(f.Head), Subsample: int(f.Subsample), TestSubsample: int(f.TestSubsample), Seed: seed,
		Group: f.Group, MaxRows: f.maxRows, NoFeatures: f.noFeatures, PoolSample: f.poolSample,
	}
}

// dataset reads the files.
func (f *ingestFlags) dataset(s *shell) (schemas.Dataset, error) {
	options, files := f.options(s.Seed), f.Files
	switch err := options.Validate(); {
	case err != nil:
		return schemas.Dataset{}, usageError{err}
	case len(files) == 0 && f.noFeatures && f.TargetFile+f.LabelFile != "":
	case len(files) == 0 && isTerminal(os.Stdin):
		return schemas.Dataset{}, usagef("there is no input; name a file, or pipe one in")
	case len(files) == 0:
		files = []string{"-"}
	}
	inputs, o := f.open(files)
	defer o.close()
	if o.err != nil {
		return schemas.Dataset{}, o.err
	}
	if err := inputs.Validate(); err != nil {
		return schemas.Dataset{}, usageError{err}
	}
	dataset, err := ingest.Dataset(s.ctx, inputs, options)
	if err == nil {
		f.record(&dataset.History[len(dataset.History)-1])
	}
	return dataset, err
}

// open returns the inputs, unread, and their opener.
func (f *ingestFlags) open(files []string) (inputs ingest.Inputs, o *opener) {
	o = &opener{options: f.Text.options(), pipes: f.pipes}
	o.options.KeepEmptyRows = f.LabelFile+f.TargetFile+f.TestLabelFile+f.TestTargetFile != ""
	inputs.Train, inputs.Test = o.split(files, f.LabelFile, f.TargetFile), o.split(f.Test, f.TestLabelFile, f.TestTargetFile)
	inputs.Pool = o.split(f.poolFiles, "", "").Sources
	return inputs, o
}

// record names the files in the step, without their folders, so that the bytes do not depend on where they lie.
func (f *ingestFlags) record(step *schemas.Step) {
	for flag, name := range map[string]string{"label-file": fileNames(f.LabelFile), "target-file": fileNames(f.TargetFile),
		"test": fileNames(f.Test...), "test-label-file": fileNames(f.TestLabelFile), "test-target-file": fileNames(f.TestTargetFile)} {
		if name != "" {
			step.Set(flag, name)
		}
	}
	if name := fileNames(f.Files...); name != "" && name != "-" {
		step.Summary = name + ": " + step.Summary
	}
	f.Text.record(step)
}

func fileNames(paths ...string) string {
	switch {
	case len(paths) == 0 || paths[0] == "":
		return ""
	case len(paths) == 1:
		return filepath.Base(paths[0])
	}
	return fmt.Sprintf("%s and %d more", filepath.Base(paths[0]), len(paths)-1)
}

// opener makes sources, and keeps them for closing with the first error.
type opener struct {
	options source.Options
	pipes   pipes
	sources []*source.Source
	err     error
}

func (o *opener) split(paths []string, labels, targets string) (split ingest.Split) {
	for _, path := range paths {
		sources, err := source.OpenAll([]string{path}, o.options)
		if in := o.pipes.open(path); in != nil {
			sources = []*source.Source{source.From(in, o.options)}
		}
		o.sources, o.err = append(o.sources, sources...), cmp.Or(o.err, err)
		for _, s := range sources {
			split.Sources = append(split.Sources, s)
		}
	}
	split.Labels, split.Targets = o.one(labels), o.one(targets)
	return split
}

func (o *opener) one(path string) ingest.Source {
	if path == "" {
		return nil
	}
	s := source.Open(path, o.options)
	if in := o.pipes.open(path); in != nil {
		s = source.From(in, o.options)
	}
	o.sources = append(o.sources, s)
	return s
}

func (o *opener) close() {
	for _, s := range o.sources {
		s.Close()
	}
}
