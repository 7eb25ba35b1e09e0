package cli

import "github.com/krr-toolkit/krr/solve"

type eigenCmd struct {
	gramInput
	eigenFlags
}

// eigenFlags are shared with run.
type eigenFlags struct {
	ValuesOnly bool `help:"Leave the eigenvectors out: several times faster, and enough for eg without a shift."`
}

func (*eigenCmd) Help() string {
	return `Reads a gram table. Writes a spectrum: a row for each mode, largest first, with its eigenvalue, the target's power in it and its eigenvector. One spectrum serves every size, ridge, noise level and test measure.

For M training rows the time grows as M³. The memory is about three M × M matrices of 8-byte numbers, or one with --values-only.

    krr ingest digits.csv --label digit | krr gram | krr eigen -o spectrum.parquet`
}

func (c *eigenCmd) Run(s *shell) error {
	gram, err := c.read(s)
	if err != nil {
		return err
	}
	spectrum, err := solve.Eigen(s.ctx, gram, solve.EigenOptions{ValuesOnly: c.ValuesOnly, Overwrite: true})
	if err != nil {
		return err
	}
	return s.finish(spectrum.Table())
}
