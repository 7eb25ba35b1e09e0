package cli

import (
	"cmp"
	"os"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

type gramCmd struct {
	File string `arg:"" optional:"" help:"A dataset (default: stdin)."`
	kernelFlags
	precomputedFlag
}

// kernelFlags are kernels.Options, for every command that makes a kernel.
type kernelFlags struct {
	Kernel       string            `group:"Kernel" placeholder:"laplace" help:"laplace, laplace-l1, rbf, matern32, matern52, linear, poly, ntk, nngp or fourier."`
	Bandwidth    kernels.Bandwidth `group:"Kernel" placeholder:"median" help:"A length, or a multiple such as 0.5x of the median distance between training rows."`
	Gamma        *float64          `group:"Kernel" placeholder:"X" help:"scikit-learn's gamma, in place of --bandwidth. For poly it defaults to 1/features."`
	Degree       *int              `group:"Kernel" placeholder:"3" help:"For poly: the power."`
	Coef0        *float64          `group:"Kernel" name:"coef0" placeholder:"1" help:"For poly: the constant term."`
	HiddenLayers *int              `group:"Kernel" placeholder:"2" help:"For ntk and nngp: the network's hidden layers."`
	Activation   string            `group:"Kernel" placeholder:"relu" help:"For ntk and nngp: relu or erf."`
	WeightStd    *float64          `group:"Kernel" placeholder:"1" help:"For ntk and nngp: the weights' standard deviation."`
	BiasStd      *float64          `group:"Kernel" placeholder:"0" help:"For ntk and nngp: the biases' standard deviation."`
	Modes        *int              `group:"Kernel" placeholder:"10" help:"For fourier: the number of frequencies."`
}

func (f kernelFlags) given() bool { return f != kernelFlags{} }

func (f kernelFlags) options() (kernels.Options, error) {
	options := kernels.Options(f)
	return options, asUsage(options.Validate())
}

// asUsage marks an error, if there is one, as a mistake on the command line.
func asUsage(err error) error {
	if err != nil {
		return usageError{err}
	}
	return nil
}

func (*gramCmd) Help() string {
	return `Reads a dataset. Writes a gram table: the same rows, with each point's row "k" of the kernel matrix in place of its features. A flag that the chosen kernel does not use is an error.

For M rows of D features the time grows as M²D. The memory is one M × M matrix of 8-byte numbers: 3.2 GB at 20,000 rows.

    krr ingest digits.csv --label digit | krr gram --kernel rbf --bandwidth 0.5x -o gram.parquet`
}

func (c *gramCmd) Run(s *shell) error {
	options, err := c.options()
	if err := cmp.Or(c.check(c.kernelFlags), err); err != nil {
		return err
	}
	var data *schemas.Dataset
	if c.Precomputed == "" || c.File != "" || c.Precomputed != "-" && stdinHoldsData() {
		read, err := withInput(c.File, s.readForGram)
		if err != nil {
			return err
		}
		data = &read
	}
	var gram schemas.Gram
	if c.Precomputed != "" {
		gram, err = c.read(s, data)
	} else {
		gram, err = kernels.Gram(s.ctx, *data, options)
	}
	if err != nil {
		return err
	}
	return s.finish(gram.Table())
}

// readForGram reads a dataset, unless its Parquet footer already shows too many rows for a Gram matrix.
func (s *shell) readForGram(in *file.Input) (schemas.Dataset, error) {
	if magic, _ := in.Peek(4); string(magic) == "PAR1" && !s.Estimate {
		if scanner, err := parquet.NewScanner(in); err == nil { // otherwise reading it says what is wrong
			if err := job.Admit(s.ctx, kernels.Need(int(scanner.Rows), 0, kernels.Options{})); err != nil {
				return schemas.Dataset{}, err
			}
		}
	}
	table, err := source.ReadTable(s.ctx, in)
	if err != nil {
		return schemas.Dataset{}, err
	}
	return schemas.DatasetFrom(table)
}

// precomputedFlag names a matrix to take in place of a kernel.
type precomputedFlag struct {
	Precomputed string `group:"Kernel" placeholder:"FILE" help:"Take the matrix from this npy or Parquet file, with a row for each row of the dataset, if there is one."`
}

func (f precomputedFlag) check(kernel kernelFlags) error {
	if f.Precomputed != "" && kernel.given() {
		return usagef("--precomputed takes the matrix as it is, so the kernel's flags do not apply; leave them out")
	}
	return nil
}

// read returns the matrix with the points of data, which may be nil.
func (f precomputedFlag) read(s *shell, data *schemas.Dataset) (schemas.Gram, error) {
	gram, err := withInput(f.Precomputed, func(in *file.Input) (schemas.Gram, error) {
		k, single, err := source.ReadMatrix(s.ctx, in)
		if err != nil {
			return schemas.Gram{}, err
		}
		return kernels.Precomputed(k, single, data)
	})
	if err == nil {
		gram.History[len(gram.History)-1].Set("precomputed", f.Precomputed)
	}
	return gram, err
}

// stdinHoldsData reports whether stdin is a pipe or a file, as opposed to a terminal or the null device.
func stdinHoldsData() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}
