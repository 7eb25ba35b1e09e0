package cli

import (
	"os"
	"slices"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

type predictCmd struct {
	Model string    `arg:"" help:"A model from krr fit, or - for stdin."`
	Files []string  `arg:"" optional:"" name:"file" help:"Data files or folders, read in turn (default: stdin)."`
	Keep  []string  `placeholder:"COL" help:"Columns to carry along."`
	Text  textFlags `embed:"" group:"Text and workbooks, where the content is ambiguous"`
}

func (*predictCmd) Help() string {
	return `Reads raw rows in any format, by column name, and prepares them as the training rows were. Writes a row for each: its id from 0, the prediction, and for classes the margin over the next class.

The rows are streamed, so the memory is little more than the model's.

    krr predict model.parquet new.csv --keep name -o predictions.csv`
}

func (c *predictCmd) Run(s *shell) error {
	files := c.Files
	if len(files) == 0 {
		files = []string{"-"}
	}
	switch {
	case c.Model == "-" && slices.Contains(files, "-"):
		return usagef("the model and the rows cannot both come from stdin; name a file of rows")
	case len(c.Files) == 0 && isTerminal(os.Stdin):
		return usagef("there are no rows; name a file after the model, or pipe one in")
	}
	model, err := readAs(s, c.Model, schemas.ModelFrom)
	if err != nil {
		return err
	}
	// The words that meant a missing value in training still do.
	for _, step := range model.History {
		if words, ok := step.Options["na"]; ok && c.Text.NA == nil {
			c.Text.NA = &words
		}
	}
	o := opener{options: c.Text.options()}
	o.options.KeepEmptyRows = true
	defer o.close()
	sources := o.split(files, "", "").Sources
	if o.err != nil {
		return o.err
	}
	return s.writeStream(func(emit func(schemas.Table) error) (schemas.History, error) {
		var last schemas.Table
		rows := 0
		predict := func(batch schemas.Dataset) (err error) {
			if last, err = solve.Predict(s.ctx, model, batch); err != nil {
				return err
			}
			rows += batch.Len()
			return emit(last)
		}
		warnings, err := ingest.Apply(s.ctx, model.Preparation, sources, c.Keep, predict)
		if err == nil && rows == 0 {
			err = predict(schemas.Dataset{})
		}
		if err != nil {
			return nil, err
		}
		step := last.History[len(last.History)-1]
		step.Warnings = warnings
		step.Sayf("%s predicted", phrase.Count(rows, "row"))
		return model.History.Then(step), nil
	})
}
