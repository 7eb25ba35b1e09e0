package cli

import (
	"github.com/alecthomas/kong"
)

const description = `Predict how well kernel ridge regression will generalise.

    krr run digits.csv --label digit
    krr ingest wine.csv --target quality | krr gram | krr eigen | krr curve -o curve.parquet

Each command reads a file or stdin. It writes Parquet to a file or pipe, and a readable table to a terminal.`

type root struct {
	Common   commonFlags      `embed:"" group:"Flags of every command"`
	Version  kong.VersionFlag `help:"Print the version and the vector code in use."`
	HelpJSON describeFlag     `name:"help-json" hidden:""`

	Run    runCmd    `cmd:"" group:"Learning curves" help:"Data to a learning curve: ingest, gram, eigen and curve in one process."`
	Ingest ingestCmd `cmd:"" group:"Learning curves" help:"Turn data files into a dataset."`
	Gram   gramCmd   `cmd:"" group:"Learning curves" help:"Evaluate a kernel on every pair of a dataset's points."`
	Eigen  eigenCmd  `cmd:"" group:"Learning curves" help:"Find a gram table's spectrum under the training measure."`
	Curve  curveCmd  `cmd:"" group:"Learning curves" help:"Predict the error at each size and ridge from a spectrum."`
	Plan   planCmd   `cmd:"" group:"Learning curves" help:"Find how many samples reach a given error."`

	Fit     fitCmd     `cmd:"" group:"Models" help:"Fit a model to all the rows of data files."`
	Predict predictCmd `cmd:"" group:"Models" help:"Apply a model to new rows."`

	Optimize optimizeCmd `cmd:"" group:"Choosing data" help:"Find a better training measure, or the easiest or hardest test measure."`
	Select   selectCmd   `cmd:"" group:"Choosing data" help:"Choose the rows to train on, or to have labelled."`

	Simulate  simulateCmd  `cmd:"" group:"Checking the theory" help:"Measure the error of real fits."`
	Crossover crossoverCmd `cmd:"" group:"Checking the theory" help:"Find the ridge below which the theory stops holding."`
	Synth     synthCmd     `cmd:"" group:"Checking the theory" help:"Draw data from one of the papers' models, or give its exact spectrum."`

	Show       showCmd       `cmd:"" group:"Looking at tables" help:"Print a table, or how it was made."`
	Plot       plotCmd       `cmd:"" group:"Looking at tables" help:"Draw result tables."`
	Completion completionCmd `cmd:"" group:"Shell" help:"Print the lines that set up tab completion in bash, zsh or fish."`
}
