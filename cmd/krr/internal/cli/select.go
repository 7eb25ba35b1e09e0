package cli

import "github.com/krr-toolkit/krr/solve"

type selectCmd struct {
	gramInput
	Samples      oneOrMore `required:"" placeholder:"P" help:"The number of rows to choose."`
	Ridge        *float64  `placeholder:"NUMBER" help:"The ridge of the fit to come (default: a thousandth of the kernel's mean diagonal)."`
	IgnoreLabels bool      `help:"Choose as if the table had no targets."`
}

func (*selectCmd) Help() string {
	return `Reads a gram table. Writes the id, label and kept columns of P rows on which one fit has a low error under the test measure. With no targets it writes the rows to have labelled: those that leave the least posterior variance.

For M rows it makes at most about 9P passes over an M × M matrix, and needs two or three such matrices.

    krr ingest digits.csv --label digit | krr gram | krr select --samples 30 -o rows.csv`
}

func (c *selectCmd) Run(s *shell) error {
	options := solve.SelectOptions{Samples: int(c.Samples), Ridge: c.Ridge, IgnoreLabels: c.IgnoreLabels, Seed: s.Seed}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	gram, err := c.read(s)
	if err != nil {
		return err
	}
	result, err := solve.Select(s.ctx, gram, options)
	if err != nil {
		return err
	}
	return s.finish(result.Table())
}
