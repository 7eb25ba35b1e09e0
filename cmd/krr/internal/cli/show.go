package cli

import (
	"cmp"

	"github.com/krr-toolkit/krr/io/text"
)

type showCmd struct {
	File    string `arg:"" optional:"" help:"Any table (default: stdin)."`
	All     bool   `help:"Print every column of a result, and nothing else."`
	History bool   `help:"Print the commands that made the table, with every option resolved."`
}

func (*showCmd) Help() string {
	return `Reads any table. Prints it as its command would in a terminal, also into a pipe: a result has its answer, its warnings and its key columns, and a table of matrices gets a summary. With --format or -o it converts the table instead.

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
	if s.Format = cmp.Or(s.askedFormat(), "table"); s.Format != "table" {
		return s.write(table)
	}
	if c.All {
		return s.saveAs(s.Output, s.Format, table, text.WriteTable)
	}
	for _, step := range table.History {
		for _, warning := range step.Warnings {
			say(s.name, "warning: "+warning)
		}
	}
	return s.write(table)
}
