package cli

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

type selectCmd struct {
	Samples      oneOrMore `required:"" placeholder:"P" help:"The number of rows to choose."`
	Pool         []string  `sep:"none" placeholder:"FILE" help:"Choose among the rows of this file, and not those with an empty answer. May be repeated."`
	Ridge        ridges    `placeholder:"X|best" help:"The ridge of the fit to come (default: a thousandth of the kernel's mean diagonal)."`
	IgnoreLabels bool      `help:"Choose as if no answer were known."`
	problemFlags
	searchMetricFlag
}

func (*selectCmd) Help() string {
	return `Reads data files, as ingest does. The rows with an empty answer are the pool, and the others are already labelled. Writes the id, rank and kept columns of the P rows to label next, best first: by margin for classes, and by posterior variance for targets or with no labels. The pool may be of any size.

From a gram table it writes P rows on which one fit has a low error under the test measure, in the table's order.

    krr select cells.csv --label type --keep name --samples 500 -o to-label.csv
    krr select homes.csv --target price --pool new.csv --samples 50
    krr ingest digits.csv --label digit | krr gram | krr select --samples 30`
}

func (c *selectCmd) Run(s *shell) error {
	options := solve.SelectOptions{Samples: int(c.Samples), BestRidge: c.Ridge.best, IgnoreLabels: c.IgnoreLabels,
		Seed: s.Seed, Metric: c.Metric, Pilot: int(c.Pilot)}
	if len(c.Ridge.values) > 1 {
		return usagef("the fit to come has one ridge; give --ridge one number, or best")
	} else if len(c.Ridge.values) == 1 {
		options.Ridge = &c.Ridge.values[0]
	}
	kernel, err := c.searchOptions()
	if err := cmp.Or(err, c.checkMetric(kernel), asUsage(options.Validate())); err != nil {
		return err
	}
	held := pipes{}
	defer held.close()
	problem, err := c.input(s, held)
	if err != nil {
		return err
	}
	table, err := problem.Select(s.ctx, func(preparation schemas.Preparation, each func(schemas.Dataset) error) ([]string, error) {
		inputs, o := c.open(c.Files)
		defer o.close()
		if o.err != nil {
			return nil, o.err
		}
		return ingest.ApplyToPool(s.ctx, preparation, inputs, c.ingestFlags.options(s.Seed), each)
	}, options)
	if err != nil {
		return err
	}
	if len(c.Pool) > 0 {
		table.History[len(table.History)-1].Set("pool", fileNames(c.Pool...))
	}
	c.report(s, table)
	return s.write(table)
}

// input reads a gram table, or the labelled rows of data files. Those are read again for the pool, so pipes are held.
func (c *selectCmd) input(s *shell, held pipes) (none solve.Problem, err error) {
	bare := c.Precomputed == "" && reflect.DeepEqual(c.ingestFlags, ingestFlags{Files: c.Files, Scale: "auto"})
	switch answersApart := c.LabelFile+c.TargetFile != ""; {
	case c.Precomputed != "" && len(c.Pool) > 0:
		return none, usagef("a precomputed kernel has no values for the rows of --pool; give the features, or a matrix of all the rows")
	case len(c.Files) > 0 || c.Precomputed != "" && answersApart:
	case isTerminal(os.Stdin):
		return none, usagef("there is no input; name a file, or pipe one in")
	default:
		c.Files = []string{"-"}
	}
	if err := held.hold(slices.Concat(c.Files, c.Pool, []string{c.LabelFile, c.TargetFile})...); err != nil {
		return none, err
	}
	c.pipes, c.poolFiles, c.poolSample = held, c.Pool, cmp.Or(int(c.Pilot), solve.DefaultPilot)
	if !bare || len(c.Files) > 1 || !c.isGram(s) {
		return c.problem(s)
	}
	if len(c.Pool) > 0 || c.Pilot != 0 {
		return none, usagef("a gram table's rows are settled; leave out --pool and --pilot, or give the data")
	}
	table, err := c.gramTable(s)
	if err != nil {
		return none, err
	}
	c.read = len(table.History)
	return problemOf(s, table, c.kernelFlags, c.Measures)
}

// isGram reports whether the input has the columns of a gram table. Reading it reports any error.
func (c *selectCmd) isGram(s *shell) bool {
	o := opener{pipes: c.pipes}
	defer o.close()
	header, _ := o.one(c.Files[0]).Header(s.ctx)
	return slices.ContainsFunc(header.Fields, func(f ingest.Field) bool { return f.Name == "k" && f.List })
}

func (c *selectCmd) gramTable(s *shell) (schemas.Table, error) {
	in := c.pipes.open(c.Files[0])
	if in == nil {
		return s.read(c.Files[0])
	}
	table, err := source.ReadTable(s.ctx, in)
	if err != nil {
		err = fmt.Errorf("%s: %w", in.Name, err)
	}
	return table, err
}
