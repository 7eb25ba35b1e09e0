package cli

import (
	"slices"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

type runCmd struct {
	problemFlags
	Curve curveFlags `embed:"" group:"Curve"`
	Eigen eigenFlags `embed:"" group:"Curve"`
}

func (*runCmd) Help() string {
	return `Reads data files, as ingest does. Writes a learning curve: at each size, the score and the squared error on new data, with 90% intervals. They come from real fits as far as there are rows, and are extrapolated from there. The papers' theory stands beside them; --trials 0 gives only that.

A file of any length will do. The time grows as the cube of the --pilot rows, and then as the square of the rows that are fitted.

    krr run digits.csv --label digit
    krr run homes.csv --target price --kernel best
    krr run digits.csv --label digit --kernel laplace,rbf --bandwidth 0.5x,1x
    krr run wine.csv --target quality --ridge best --samples 100:10000:20 -o report.html`
}

func (c *runCmd) Run(s *shell) error {
	by := c.Curve.options(s)
	by.ValuesOnly, by.Pilot = c.Eigen.ValuesOnly, int(c.Pilot)
	options := solve.RunOptions{CurveOptions: by.CurveOptions, Metric: by.Metric, Trials: by.Trials, ValuesOnly: by.ValuesOnly, Pilot: by.Pilot}
	validate := options.Validate
	if by.By != "" || by.Top != 0 {
		validate = by.Validate
	}
	if err := validate(); err != nil {
		return usageError{err}
	}
	if by.By != "" {
		if !slices.Contains([]string{"point", "mode", "overlap", "label", c.Label}, by.By) {
			c.by = by.By
		}
		problem, err := c.problem(s)
		if err != nil {
			return err
		}
		table, err := problem.Breakdown(s.ctx, by)
		if err != nil {
			return err
		}
		c.report(s, table)
		return s.write(table)
	}
	curve, err := c.curve(s, options)
	if err != nil {
		return err
	}
	c.report(s, curve.Table())
	return s.write(curve.Table())
}

// curve returns that of one kernel, or those of a list.
func (c *runCmd) curve(s *shell, options solve.RunOptions) (none schemas.CheckedCurve, err error) {
	if each, _ := c.each(); len(each) > 1 {
		data, err := c.points(s)
		if err != nil {
			return none, err
		}
		return solve.Compare(s.ctx, data, each, options)
	}
	problem, err := c.problem(s)
	if err != nil {
		return none, err
	}
	return problem.Run(s.ctx, options)
}
