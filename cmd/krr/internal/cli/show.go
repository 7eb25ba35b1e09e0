package cli

import (
	"cmp"

	"github.com/krr-toolkit/krr/io/text"
)

type showCmd struct {
	File    string `arg:"" optional:"" help:"Any table (default: stdin)."`
	History bool   `help:"Print the commands that made the table, with every option resolved."`
}

func (*showCmd) Help() string {
	return `Reads any table. Prints it readably, also into a pipe; a table of matrices gets a summary. With --format or -o it converts the table instead.

    krr show curve.parquet
    krr show curve.parquet --history
    krr show curve.parquet -o curve.csv`
}

func (c *showCmd) Run(s *shell) error {
	table, err := s.read(c.File)
	if err != nil {
		return err
	}
	if c.History {
		return s.save(s.Output, table, text.WriteHistory)
	}
	s.Format = cmp.Or(s.askedFormat(), "table")
	return s.write(table)
}
