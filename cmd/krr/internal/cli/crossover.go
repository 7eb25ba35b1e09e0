package cli

import (
	"cmp"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

type crossoverCmd struct {
	File    string  `arg:"" optional:"" help:"A gram table or a dataset (default: stdin)."`
	Samples sizes   `placeholder:"LIST" help:"Training-set sizes (default: five, up to a third of the training rows or 2000)."`
	Ridge   numbers `placeholder:"LIST" help:"Ridges to sweep, beside 0 (default: three a decade, over a range that brackets λ*)."`
	Trials  *int    `placeholder:"N" help:"Pairs of fits at each size and ridge (default: 20 to 200, more when they are cheap)."`
	Sweep   string  `placeholder:"FILE" help:"Also write the error, the prediction and σ_f at every size and ridge."`
	measureFlags
	Model string `group:"Boundary model" placeholder:"boundary" help:"Draw from this model under the Laplace kernel (--bandwidth 100), and read nothing."`
	boundaryFlags
	kernelFlags
}

func (*crossoverCmd) Help() string {
	return `Reads a gram table, a dataset with the flags of "krr gram", or with --model nothing. Writes a row for each size: λ*, below which fits on different training sets disagree near the class boundary; ridge_agrees, from which the theory matches real fits; and the power laws that they follow.

On data it costs one "krr eigen" and some real fits. A fit of the one-dimensional model costs only O(P).

    krr ingest digits.csv --label digit --positive 0,2,4,6,8 | krr crossover --sweep sweep.parquet
    krr crossover --model boundary --chi 2`
}

func (c *crossoverCmd) Run(s *shell) error {
	options := solve.CrossoverOptions{Samples: c.Samples, Ridges: c.Ridge, Trials: c.Trials, Seed: s.Seed}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	kernel, err := c.options()
	if err != nil {
		return err
	}
	if err := s.checkSecondOutput("sweep", c.Sweep); err != nil {
		return err
	}
	find := c.ofTable
	if c.Model != "" {
		find = c.ofModel
	}
	crossover, err := find(s, kernel, options)
	if err != nil {
		return err
	}
	if err := s.writeTo(c.Sweep, crossover.Sweep.Table()); err != nil {
		return err
	}
	return s.finish(crossover.Table())
}

func (c *crossoverCmd) ofModel(s *shell, kernel kernels.Options, options solve.CrossoverOptions) (none schemas.Crossover, err error) {
	kernel.Kernel = cmp.Or(kernel.Kernel, "laplace")
	switch err := c.model().Validate(); {
	case c.Model != "boundary":
		return none, usagef("--model %q is not known; the one model is boundary", c.Model)
	case err != nil:
		return none, usageError{err}
	case c.File != "" || c.measureFlags != measureFlags{}:
		return none, usagef("--model draws its own points, so it takes no file and no measure; leave one out")
	case kernel.Bandwidth.OfMedian || kernel != kernels.Options{Kernel: "laplace", Bandwidth: kernel.Bandwidth}:
		return none, usagef(`--model takes the Laplace kernel with a --bandwidth that is a number; for another, pipe in "krr synth boundary"`)
	}
	return solve.CrossoverOfModel(s.ctx, c.model(), kernel.Bandwidth.Value, options)
}

func (c *crossoverCmd) ofTable(s *shell, kernel kernels.Options, options solve.CrossoverOptions) (none schemas.Crossover, err error) {
	if c.boundaryFlags != (boundaryFlags{}) {
		return none, usagef("--dim, --chi and --xi describe a model; add --model boundary, or leave them out")
	}
	var gram schemas.Gram
	points := &gram.Points
	data, err := readAs(s, c.File, func(t schemas.Table) (data schemas.Dataset, err error) {
		if t.Kind() != schemas.KindGram {
			return schemas.DatasetFrom(t)
		}
		gram, err = schemas.GramFrom(t)
		return data, err
	})
	switch {
	case err != nil:
		return none, err
	case gram.K.Empty():
		points = &data.Points
	case c.given():
		return none, errKernelSettled
	}
	if err := c.apply(s, points); err != nil {
		return none, err
	}
	if gram.K.Empty() {
		return solve.CrossoverOfDataset(s.ctx, data, kernel, options)
	}
	return solve.Crossover(s.ctx, gram, options)
}
