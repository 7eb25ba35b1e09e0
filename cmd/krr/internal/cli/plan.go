package cli

import (
	"cmp"
	"fmt"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

type planCmd struct {
	Score numbers `placeholder:"LIST" help:"The scores on new data to reach, in the --metric: 0.9 for 90% accuracy."`
	Error numbers `placeholder:"LIST" help:"Or the squared errors, summed over the outputs."`
	Ridge ridges  `placeholder:"LIST" help:"The λ of K + λI (default: best, the one of lowest error at each size)."`
	Noise float64 `placeholder:"VARIANCE" help:"Variance of noise added to each output of the training labels."`
	fitFlags
	problemFlags
}

func (*planCmd) Help() string {
	return `Reads whatever run reads, a gram table or a spectrum. Writes a row for each goal: the samples from which run's curve stays at the goal or better, a 90% interval, and the ridge to use. A goal is not reachable when the curve levels off short of it, or needs more than eight times the rows of the largest real fit, which is as far as forecasts are validated.

    krr plan digits.csv --label digit --score 0.95,0.99
    krr plan spectrum.parquet --error 0.1,0.05`
}

func (c *planCmd) Run(s *shell) error {
	options := solve.PlanOptions{Scores: c.Score, Errors: c.Error, Ridges: c.Ridge.values, Noise: c.Noise,
		Metric: c.Metric, Trials: c.Trials, Seed: s.Seed, Pilot: int(c.Pilot)}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	plan, err := c.plan(s, options)
	if err != nil {
		return err
	}
	c.report(s, plan.Table())
	return s.write(plan.Table())
}

func (c *planCmd) plan(s *shell, options solve.PlanOptions) (none schemas.Plan, err error) {
	table, found, err := c.table(s, schemas.KindSpectrum, schemas.KindGram)
	var problem solve.Problem
	switch {
	case err != nil:
	case !found:
		problem, err = c.problem(s)
	case table.Kind() == schemas.KindGram || table.Kind() == schemas.KindDataset:
		problem, err = problemOf(s, table, c.kernelFlags, c.Measures)
	case c.given():
		err = errKernelSettled
	case c.Measures.TrainMeasure != "" || c.Pilot != 0:
		err = usagef("a spectrum's training rows are settled; leave out --train-measure and --pilot, or give the data")
	default:
		spectrum, err := schemas.SpectrumFrom(table)
		if err != nil {
			return none, fmt.Errorf("%s: %w", cmp.Or(cmp.Or(c.Files...), "stdin"), err)
		}
		if err := override(s, "test-measure", c.Measures.TestMeasure, solve.TestedOn, &spectrum); err != nil {
			return none, err
		}
		return solve.Plan(s.ctx, spectrum, options)
	}
	if err != nil {
		return none, err
	}
	return problem.Plan(s.ctx, options)
}
