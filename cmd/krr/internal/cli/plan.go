package cli

import "github.com/krr-toolkit/krr/solve"

type planCmd struct {
	spectrumInput
	Error numbers `required:"" placeholder:"LIST" help:"The squared errors on new data to reach, in the units of eg_fresh."`
	Ridge ridges  `placeholder:"LIST" help:"The λ of K + λI (default: best, the one of lowest error at each size)."`
	Noise float64 `placeholder:"VARIANCE" help:"Variance of noise added to each output of the training labels."`
}

func (*planCmd) Help() string {
	return `Reads a spectrum. Writes a row for each error: the samples from which the error on new data stays at or below it, a 90% interval, and the ridge to use. An error is not reachable when the curve levels off above it, or needs more than eight times the training rows, which is as far as forecasts are validated.

For M training rows the time grows as M².

    krr ingest digits.csv --label digit | krr gram | krr eigen | krr plan --error 0.1,0.05`
}

func (c *planCmd) Run(s *shell) error {
	options := solve.PlanOptions{Errors: c.Error, Ridges: c.Ridge.values, Noise: c.Noise}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	spectrum, err := c.read(s)
	if err != nil {
		return err
	}
	plan, err := solve.Plan(s.ctx, spectrum, options)
	if err != nil {
		return err
	}
	return s.finish(plan.Table())
}
