package cli

import (
	"fmt"
	"os"

	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// withInput opens a file, or stdin for "" and "-", and puts its name before any error in reading it.
func withInput[T any](path string, read func(*file.Input) (T, error)) (result T, err error) {
	if path == "" && isTerminal(os.Stdin) {
		return result, usagef("there is no input; name a file, or pipe one in")
	}
	in, err := file.Open(path)
	if err != nil {
		return result, err
	}
	defer in.Close()
	if result, err = read(in); err != nil {
		err = fmt.Errorf("%s: %w", in.Name, err)
	}
	return result, err
}

// readAs reads a table and decodes it, as in readAs(s, path, schemas.DatasetFrom).
func readAs[T any](s *shell, path string, decode func(schemas.Table) (T, error)) (T, error) {
	return withInput(path, func(in *file.Input) (result T, err error) {
		table, err := source.ReadTable(s.ctx, in)
		if err != nil {
			return result, err
		}
		return decode(table)
	})
}

// read reads a table of any kind.
func (s *shell) read(path string) (schemas.Table, error) {
	return readAs(s, path, func(t schemas.Table) (schemas.Table, error) { return t, nil })
}

// testMeasureFlag replaces the test measure.
type testMeasureFlag struct {
	TestMeasure string `placeholder:"FILE" help:"Test on the points of this table, by its columns id and weight."`
}

// measureFlags replace either measure.
type measureFlags struct {
	TrainMeasure string `placeholder:"FILE" help:"Train on the points of this table, by its columns id and weight. The test measure stays."`
	testMeasureFlag
}

// apply puts the measures on the points.
func (f measureFlags) apply(s *shell, points *schemas.Points) error {
	if err := override(s, "train-measure", f.TrainMeasure, schemas.Points.TrainedOn, points); err != nil {
		return err
	}
	return override(s, "test-measure", f.TestMeasure, schemas.Points.TestedOn, points)
}

// override applies the measure in a file, if one is named, to a target.
func override[T any](s *shell, flag, path string, apply func(T, schemas.Measure) (T, error), target *T) (err error) {
	if path == "" {
		return nil
	}
	*target, err = readAs(s, path, func(t schemas.Table) (T, error) {
		measure, err := schemas.MeasureFrom(t)
		if err != nil {
			return *target, err
		}
		return apply(*target, measure)
	})
	s.measures[flag] = path
	return err
}

// gramInput is the input of a command that reads a gram table.
type gramInput struct {
	File string `arg:"" optional:"" help:"A gram table (default: stdin)."`
	measureFlags
}

func (in gramInput) read(s *shell) (schemas.Gram, error) {
	gram, err := readAs(s, in.File, schemas.GramFrom)
	if err != nil {
		return gram, err
	}
	err = in.apply(s, &gram.Points)
	return gram, err
}

// spectrumInput is the input of a command that reads a spectrum.
type spectrumInput struct {
	File string `arg:"" optional:"" help:"A spectrum (default: stdin)."`
	testMeasureFlag
}

func (in spectrumInput) read(s *shell) (schemas.Spectrum, error) {
	spectrum, err := readAs(s, in.File, schemas.SpectrumFrom)
	if err != nil {
		return spectrum, err
	}
	err = override(s, "test-measure", in.TestMeasure, solve.TestedOn, &spectrum)
	return spectrum, err
}
