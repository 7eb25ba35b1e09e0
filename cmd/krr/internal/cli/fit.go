package cli

import (
	"cmp"

	"github.com/krr-toolkit/krr/solve"
)

type fitCmd struct {
	ingestFlags
	kernelFlags
	Ridge    ridges       `group:"Kernel" placeholder:"X|best" help:"The ridge, which scikit-learn calls alpha, or best to choose it by held-out error (default: a thousandth of the kernel's mean diagonal)."`
	Metric   string       `group:"Testing and weights" placeholder:"NAME" help:"As for run. It scores the test rows, and chooses the best kernel."`
	Measures measureFlags `embed:"" group:"Testing and weights"`
}

func (*fitCmd) Help() string {
	return `Reads data files, as ingest does. Writes a model for predict: a row for each training point, with the preparation and the kernel. With --test the summary gives its score.

For M rows the time grows as M². It keeps as much of the kernel matrix as the memory allows, usually 2M² bytes or less. With less memory it only takes longer.

    krr fit digits.csv --label digit -o model.parquet
    krr predict model.parquet new.csv`
}

func (c *fitCmd) Run(s *shell) error {
	options := solve.FitOptions{BestRidge: c.Ridge.best, Metric: c.Metric, Seed: s.Seed}
	if len(c.Ridge.values) > 1 {
		return usagef("a model has one ridge; give --ridge one number, or best")
	} else if len(c.Ridge.values) == 1 {
		options.Ridge = &c.Ridge.values[0]
	}
	if asked := s.askedFormat(); !s.Estimate && asked != "parquet" && (asked != "" || s.toTerminal()) {
		return usagef("a model can be kept only as Parquet; give -o model.parquet, or pipe it to krr predict")
	}
	kernel, err := c.searchOptions()
	if err := cmp.Or(err, asUsage(options.Validate())); err != nil {
		return err
	}
	data, err := c.dataset(s)
	if err != nil {
		return err
	}
	if err := c.Measures.apply(s, &data.Points); err != nil {
		return err
	}
	model, err := solve.Fit(s.ctx, data, kernel, options)
	if err != nil {
		return err
	}
	s.report(model.History[len(data.History)-1:]...)
	return s.write(model.Table())
}
