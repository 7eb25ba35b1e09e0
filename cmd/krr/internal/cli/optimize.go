package cli

import "github.com/krr-toolkit/krr/solve"

type optimizeCmd struct {
	gramInput
	Samples  oneOrMore `required:"" placeholder:"P" help:"The number of training samples to optimise for."`
	Ridge    *float64  `placeholder:"NUMBER" help:"The λ of K + λI (default: a thousandth of the kernel's mean diagonal)."`
	Noise    float64   `placeholder:"VARIANCE" help:"Variance of noise added to each output of the training labels."`
	Measure  string    `enum:"train,test" default:"train" help:"The measure to move: train or test. The other stays."`
	Maximize bool      `help:"Seek the highest error."`
	Rate     aboveZero `placeholder:"NUMBER" help:"Adam's rate (default: 0.15 for train, 0.05 for test)."`
	Steps    *int      `placeholder:"N" help:"Make exactly this many updates (default: real fits choose, or with --trials 0 thirty)."`
	Trials   *int      `placeholder:"N" help:"Real fits in each check, or 0 for none (default: 30000/P, from 40 to 1000)."`
	Trace    string    `placeholder:"FILE" help:"Also write the predicted and measured error at each step."`
}

func (*optimizeCmd) Help() string {
	return `Reads a gram table with targets. Writes a measure: each point's id and weight, for --train-measure or --test-measure. It lowers the error predicted for P independent draws, and checks it with real fits. Without --steps it returns the step that did best in those, or the start if none did measurably better.

For M rows a step on the training measure costs 2M³ operations, in about three M × M matrices. The test measure costs one "krr eigen", and its steps next to nothing.

    krr optimize gram.parquet --samples 30 -o measure.parquet
    krr simulate gram.parquet --samples 30 --train-measure measure.parquet`
}

func (c *optimizeCmd) Run(s *shell) error {
	options := solve.OptimizeOptions{Samples: int(c.Samples), Ridge: c.Ridge, Noise: c.Noise, Test: c.Measure == "test",
		Maximize: c.Maximize, Rate: float64(c.Rate), Steps: c.Steps, Trials: c.Trials, Seed: s.Seed}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	if err := s.checkSecondOutput("trace", c.Trace); err != nil {
		return err
	}
	gram, err := c.read(s)
	if err != nil {
		return err
	}
	result, err := solve.Optimize(s.ctx, gram, options)
	if err != nil {
		return err
	}
	if err := s.writeTo(c.Trace, result.Trace.Table()); err != nil {
		return err
	}
	return s.finish(result.Table())
}
