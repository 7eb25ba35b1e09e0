package cli

import (
	"cmp"
	"os"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

type gramCmd struct {
	File string `arg:"" optional:"" help:"A dataset (default: stdin)."`
	kernelFlags
	precomputedFlag
	searchMetricFlag
}

// asUsage marks an error, if there is one, as a mistake on the command line.
func asUsage(err error) error {
	if err != nil {
		return usageError{err}
	}
	return nil
}

func (*gramCmd) Help() string {
	return `Reads a dataset. Writes a gram table: the same rows, with each point's row "k" of the kernel matrix in place of its features. A flag that the chosen kernel does not use is an error.

For M rows of D features the time grows as M²D. The memory is one M × M matrix of 8-byte numbers: 3.2 GB at 20,000 rows.

    krr ingest digits.csv --label digit | krr gram --kernel rbf --bandwidth 0.5x -o gram.parquet`
}

func (c *gramCmd) Run(s *shell) error {
	options, err := c.searchOptions()
	search := solve.SearchOptions{Metric: c.Metric, Seed: s.Seed}
	if err := cmp.Or(c.check(c.kernelFlags), err, c.checkMetric(options)); err != nil {
		return err
	}
	var data *schemas.Dataset
	if c.Precomputed == "" || c.File != "" || c.Precomputed != "-" && stdinHoldsData() {
		read, err := withInput(c.File, s.readForGram)
		if err != nil {
			return err
		}
		data = &read
	}
	var gram schemas.Gram
	if c.Precomputed != "" {
		gram, err = c.read(s, data)
	} else {
		gram, err = solve.Gram(s.ctx, *data, options, search)
	}
	if err != nil {
		return err
	}
	if data == nil {
		return s.finish(gram.Table())
	}
	s.report(gram.History[len(data.History):]...)
	return s.write(gram.Table())
}

// readForGram reads a dataset, unless its Parquet footer already shows too many rows for a Gram matrix.
func (s *shell) readForGram(in *file.Input) (schemas.Dataset, error) {
	if magic, _ := in.Peek(4); string(magic) == "PAR1" && !s.Estimate {
		if scanner, err := parquet.NewScanner(in); err == nil { // otherwise reading it says what is wrong
			if err := job.Admit(s.ctx, kernels.Need(int(scanner.Rows), 0, kernels.Options{})); err != nil {
				return schemas.Dataset{}, err
			}
		}
	}
	table, err := source.ReadTable(s.ctx, in)
	if err != nil {
		return schemas.Dataset{}, err
	}
	return schemas.DatasetFrom(table)
}

// stdinHoldsData reports whether stdin is a pipe or a file, as opposed to a terminal or the null device.
func stdinHoldsData() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}
