package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// commonFlags are the flags of every command.
type commonFlags struct {
	Output    string   `short:"o" placeholder:"FILE" help:"Write here, whole or not at all, and not to stdout. The extension sets the format."`
	Format    format   `placeholder:"FORMAT" help:"parquet, csv, json or table; or a picture: svg, png, pdf, html or text."`
	Tag       []tag    `sep:"none" placeholder:"NAME=VALUE" help:"Add a column with this text on every row. May be repeated."`
	Quiet     bool     `short:"q" help:"Leave out the summary line and the progress bar. Warnings stay."`
	Seed      uint64   `placeholder:"0" help:"Seed for whatever is random."`
	Threads   uint16   `placeholder:"N" help:"Threads to use (default: all cores). The result does not depend on it."`
	Device    string   `enum:"cpu,cuda" default:"cpu" help:"cpu, or cuda for the heavy steps of eigen, run, fit and optimize."`
	MaxMemory byteSize `placeholder:"SIZE" help:"Refuse work that needs more than this, such as 8GB (default: what is available)."`
	Estimate  bool     `help:"Write the memory and arithmetic that the work needs to stdout, and do not do it."`
}

// shell is a command's surroundings: its common flags, its input and output, and the context for its stage.
type shell struct {
	commonFlags
	ctx       context.Context
	name      string
	progress  progressBar
	inputs    []string // the files and folders named for reading
	admitting sync.Mutex
	need      job.Need          // the largest so far
	measures  map[string]string // the measure files read, by flag
}

func newShell(name string, flags commonFlags, inputs []string) (*shell, error) {
	s := &shell{commonFlags: flags, name: name, inputs: inputs, measures: map[string]string{}}
	if s.Threads > 0 {
		runtime.GOMAXPROCS(int(s.Threads))
	}
	monitor := job.Monitor{MaxMemory: uint64(s.MaxMemory), Admit: s.admit}
	if !s.Quiet && isTerminal(os.Stderr) {
		monitor.Progress = s.progress.update
	}
	s.ctx = job.WithMonitor(context.Background(), monitor)
	const ownUse = 16e6 // by the program, beside its data
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(job.Budget(s.ctx)+ownUse)))
	if err := s.checkOutput(s.Output, s.Format); err != nil {
		return nil, err
	}
	return s, s.useDevice()
}

// errEstimated stops a stage at the point where its work would begin.
var errEstimated = errors.New("only an estimate was asked for")

func (s *shell) admit(need job.Need) error {
	s.admitting.Lock()
	defer s.admitting.Unlock()
	if need.Bytes > s.need.Bytes {
		limitGarbage(need.Bytes)
	}
	need.Bytes = max(need.Bytes, s.need.Bytes)
	s.need = need
	if s.Estimate && need.Flops > 0 {
		return errEstimated
	}
	return nil
}

// limitGarbage holds garbage to 12 MB or a tenth of a stage's need. By default it grows as
// large as what is live, which here is whole matrices, and no estimate would hold.
func limitGarbage(need float64) { debug.SetGCPercent(int(min(max(100*12e6/need, 10), 200))) }

// conclude writes the estimate of a command that was stopped for one, and passes other errors on.
func (s *shell) conclude(err error) error {
	if !errors.Is(err, errEstimated) {
		return err
	}
	s.Estimate = false
	if s.Output != "" && s.Output != "-" { // that file is for the result
		s.Output, s.Format = "", cmp.Or(s.Format, "table")
	}
	return s.write(schemas.Table{Columns: []schemas.Column{
		schemas.Texts("task", []string{s.need.Task}),
		schemas.Ints("bytes", []int64{int64(s.need.Bytes)}),
		schemas.Floats("flops", []float64{s.need.Flops}),
	}})
}

// report says on stderr, in one line, what the steps did, and then gives their warnings.
func (s *shell) report(steps ...schemas.Step) {
	s.progress.clear()
	var summaries, warnings []string
	for _, step := range steps {
		summaries, warnings = append(summaries, step.Summary), append(warnings, step.Warnings...)
	}
	if !s.Quiet {
		say(s.name, strings.Join(summaries, "; "))
	}
	for _, warning := range warnings {
		say(s.name, "warning: "+warning)
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
