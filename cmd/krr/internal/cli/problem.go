package cli

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// problemFlags say how files become points with a kernel. They are shared by the commands that go from data to an answer.
type problemFlags struct {
	ingestFlags
	kernelFlags
	precomputedFlag
	Measures measureFlags `embed:"" group:"Testing and weights"`
	Pilot    pilot        `group:"Rows" placeholder:"8000" help:"The most rows that the theory takes, or all. Real fits go on to eight times as many, and further rows test them."`

	read int // the steps of history that came with the input
}

// pilot is a flag that takes a number of rows, or "all".
type pilot int

func (p *pilot) UnmarshalText(text []byte) error {
	rows := oneOrMore(solve.AllRows)
	if string(text) != "all" && rows.UnmarshalText(text) != nil {
		return fmt.Errorf("%q is no pilot; give a number of rows, or all", text)
	}
	*p = pilot(rows)
	return nil
}

// fitFlags are those of real fits.
type fitFlags struct {
	Metric string `placeholder:"NAME" help:"accuracy, balanced-accuracy or auc for classes; rmse, mae or r2 for targets (default: accuracy or rmse)."`
	Trials *int   `placeholder:"N" help:"Training sets of each size (default: from 64 at small sizes to 1 at large)."`
}

// problem reads the files.
func (f *problemFlags) problem(s *shell) (solve.Problem, error) {
	kernel, err := f.searchOptions()
	if err != nil {
		return solve.Problem{}, err
	}
	data, err := f.points(s)
	if err != nil || f.Precomputed == "" {
		return solve.FromData(data, kernel), err
	}
	gram, err := f.precomputedFlag.read(s, &data)
	return solve.FromGram(gram), err
}

// points reads the files, all but a precomputed matrix.
func (f *problemFlags) points(s *shell) (schemas.Dataset, error) {
	if err := f.check(f.kernelFlags); err != nil {
		return schemas.Dataset{}, err
	}
	// A measure names rows by id, so it needs them all.
	if f.noFeatures = f.Precomputed != ""; f.Measures == (measureFlags{}) && !f.noFeatures && f.Pilot != solve.AllRows {
		f.maxRows = solve.RowsUsed(int(f.Pilot))
	}
	data, err := f.dataset(s)
	if err == nil {
		err = f.Measures.apply(s, &data.Points)
	}
	f.read = len(data.History) - 1
	return data, err
}

// table returns the input as a table if it is of one of the kinds, and there is no flag to say that it is raw data.
// Standard input cannot be read twice, so it is then taken for a table of the first kind.
func (f *problemFlags) table(s *shell, kinds ...schemas.Kind) (t schemas.Table, found bool, err error) {
	bare := ingestFlags{Files: f.Files, Scale: "auto"}
	if len(f.Files) > 1 || f.Precomputed != "" || !reflect.DeepEqual(f.ingestFlags, bare) {
		return t, false, nil
	}
	path := cmp.Or(f.Files...)
	t, err = s.read(path)
	if found = err == nil && slices.Contains(kinds, t.Kind()); !found && isRegular(path) && (err != nil || t.Kind() == schemas.KindUnknown || t.Kind() == schemas.KindDataset) {
		return t, false, nil
	}
	f.read = len(t.History)
	return t, true, err
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode().IsRegular() || info.IsDir())
}

// problemOf returns the problem in a gram table or a dataset.
func problemOf(s *shell, t schemas.Table, kernel kernelFlags, measures measureFlags) (solve.Problem, error) {
	if t.Kind() == schemas.KindDataset {
		options, usage := kernel.searchOptions()
		data, err := schemas.DatasetFrom(t)
		if err = cmp.Or(usage, err); err == nil {
			err = measures.apply(s, &data.Points)
		}
		return solve.FromData(data, options), err
	}
	gram, err := schemas.GramFrom(t)
	if err == nil && kernel.given() {
		err = errKernelSettled
	}
	if err == nil {
		err = measures.apply(s, &gram.Points)
	}
	return solve.FromGram(gram), err
}

var errKernelSettled = usagef("the input's kernel is settled; leave the kernel's flags out, or give the dataset")

// report reports the steps that the command took to a result. The spectrum is not shown, so neither is its step.
func (f *problemFlags) report(s *shell, result schemas.Table) {
	s.report(slices.DeleteFunc(slices.Clone(result.History[f.read:]), func(step schemas.Step) bool {
		return step.Command == "eigen" || step.Summary == "" && step.Warnings == nil
	})...)
	f.adviseLabelling(s, result, result.History[f.read])
}
