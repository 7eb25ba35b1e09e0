package cli

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

type runCmd struct {
	ingestFlags
	kernelFlags
	precomputedFlag
	Curve    curveFlags   `embed:"" group:"Curve"`
	Eigen    eigenFlags   `embed:"" group:"Curve"`
	Trials   *int         `group:"Curve" placeholder:"N" help:"Real fits that check each size up to half the training rows; 0 for none (default: from 128 at small sizes to 4 at large)."`
	Measures measureFlags `embed:"" group:"Testing and weights"`
}

func (*runCmd) Help() string {
	return `Reads data files, as ingest does. Writes a curve: a row for each ridge and size, with two errors.

` + twoErrors + ` Real fits check the sizes up to half the training rows, and where they contradict the prediction, the column estimate takes their side.

For M training rows the time grows as M³. The memory is about three M × M matrices of 8-byte numbers, or about one with --values-only. Past 10,000 rows or so, use --subsample: the curve is extrapolated to eight times the rows kept.

    krr run digits.csv --label digit
    krr run wine.csv --target quality --ridge best --samples 100:10000:20 -o report.html`
}

func (c *runCmd) Run(s *shell) error {
	options := solve.RunOptions{CurveOptions: c.Curve.options().CurveOptions, ValuesOnly: c.Eigen.ValuesOnly, Trials: c.Trials, Seed: s.Seed}
	kernel, err := c.kernelFlags.options()
	if err := cmp.Or(err, c.check(c.kernelFlags), asUsage(c.Curve.options().Validate()), asUsage(options.Validate())); err != nil {
		return err
	}
	if c.Curve.By != "" && c.Trials != nil && *c.Trials > 0 {
		return usagef("real fits do not check a breakdown; leave out either --by or --trials")
	}
	if c.Precomputed != "" && len(c.Files) == 0 && c.TargetFile+c.LabelFile != "" {
		c.Files = []string{c.Precomputed} // with no features at hand, the rows of the matrix stand for the points
	}
	data, err := c.dataset(s)
	if err != nil {
		return err
	}
	if err := c.Measures.apply(s, &data.Points); err != nil {
		return err
	}
	if c.Curve.By != "" {
		return c.breakDown(s, data, kernel)
	}
	curve, err := c.curve(s, data, kernel, options)
	if err != nil {
		return err
	}
	table := curve.Table()
	if !options.Checks() {
		table = schemas.Predicted(curve).Table()
	}
	reportStages(s, data, curve.History)
	return s.writeViewed(table, s.curveView(curve.Rows, false))
}

func (c *runCmd) curve(s *shell, data schemas.Dataset, kernel kernels.Options, options solve.RunOptions) (schemas.CheckedCurve, error) {
	if c.Precomputed == "" {
		return solve.Run(s.ctx, data, kernel, options)
	}
	gram, err := c.read(s, &data)
	if err != nil {
		return schemas.CheckedCurve{}, err
	}
	options.Overwrite = true
	return solve.RunGram(s.ctx, gram, options)
}

func (c *runCmd) gram(s *shell, data schemas.Dataset, kernel kernels.Options) (schemas.Gram, error) {
	if c.Precomputed == "" {
		return kernels.Gram(s.ctx, data, kernel)
	}
	return c.read(s, &data)
}

func (c *runCmd) breakDown(s *shell, data schemas.Dataset, kernel kernels.Options) error {
	options := solve.EigenOptions{ValuesOnly: c.Eigen.ValuesOnly, Overwrite: true}
	if err := c.Curve.options().Check(data, options); err != nil {
		return err
	}
	if err := job.Admit(s.ctx, solve.EigenNeed(data.Points, options)); err != nil {
		return err
	}
	gram, err := c.gram(s, data, kernel)
	if err != nil {
		return err
	}
	spectrum, err := solve.Eigen(s.ctx, gram, options)
	if err != nil {
		return err
	}
	table, err := solve.Breakdown(s.ctx, spectrum, c.Curve.options())
	if err != nil {
		return err
	}
	reportStages(s, data, table.History)
	return s.write(table)
}

// rowsOfGram matches the count at the start of gram's summary.
var rowsOfGram = regexp.MustCompile(`^\S+ rows?(; | of )`)

// reportStages reports the steps from ingest on. Ingest has counted the rows, and the spectrum is not shown.
func reportStages(s *shell, data schemas.Dataset, history schemas.History) {
	steps := slices.Clone(history[len(data.History)-1:])
	steps[1].Summary = rowsOfGram.ReplaceAllString(steps[1].Summary, "")
	s.report(slices.DeleteFunc(steps, func(step schemas.Step) bool { return step.Command == "eigen" })...)
}
