package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/krr-toolkit/krr/io/chart"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/io/text"
	"github.com/krr-toolkit/krr/schemas"
)

// format is a way to write a table: a key of writers, or one of chart.Formats.
type format string

// writer writes a table in one format.
type writer func(io.Writer, schemas.Table) error

var writers = map[format]writer{"parquet": parquet.Write, "csv": text.WriteCSV, "json": text.WriteJSON, "table": text.WriteTable}

func (f *format) UnmarshalText(name []byte) error {
	if *f = format(name); writers[*f] == nil && !slices.Contains(chart.Formats, string(name)) {
		return fmt.Errorf("%q is no format; choose parquet, csv, json, table, %s", name, strings.Join(chart.Formats, ", "))
	}
	return nil
}

var formatOfExtension = map[string]format{
	".parquet": "parquet", ".csv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json", ".txt": "table",
	".svg": "svg", ".png": "png", ".pdf": "pdf", ".html": "html", ".htm": "html",
}

// foreignExtensions promise a format that we do not write. Parquet under such a name would mislead.
var foreignExtensions = []string{".tsv", ".xlsx", ".npy", ".npz", ".arrow", ".feather", ".gz", ".zst", ".zip", ".jpg", ".jpeg"}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// checkOutput fails before the work begins when its result could not be written.
func checkOutput(path string, asked format) error {
	if asked == "" && slices.Contains(foreignExtensions, extension(path)) {
		return usagef("%s: krr writes no %s files; end the name in .parquet, .csv or .json, or give --format", path, extension(path))
	}
	return file.Check(path)
}

// askedFormat returns the format that --format or the name of the output asks for, if any.
func (s *shell) askedFormat() format { return cmp.Or(s.Format, formatOfExtension[extension(s.Output)]) }

// toTerminal reports whether the output goes to a terminal.
func (s *shell) toTerminal() bool {
	return (s.Output == "" || s.Output == "-") && isTerminal(os.Stdout)
}

// chartOptions fits a drawing in text to the terminal, if the output goes to one.
func (s *shell) chartOptions() chart.Options {
	options := chart.Options{Sources: []string{s.name}}
	if s.toTerminal() {
		options.Width, _, _ = term.GetSize(int(os.Stdout.Fd()))
		options.Colour = os.Getenv("NO_COLOR") == ""
	}
	return options
}

// finish reports the table's last step and writes the table. Most commands end with it.
func (s *shell) finish(t schemas.Table) error {
	s.report(t.History[len(t.History)-1])
	return s.write(t)
}

// write writes the command's result.
func (s *shell) write(t schemas.Table) error { return s.writeViewed(t, text.WriteTable) }

// writeViewed writes the command's result, with a view of its own as the readable table.
func (s *shell) writeViewed(t schemas.Table, view writer) error {
	chosen := s.askedFormat()
	if chosen == "table" || chosen == "" && s.toTerminal() {
		return s.save(s.Output, t, view)
	}
	return s.save(s.Output, t, s.writer(chosen))
}

// writeTo writes a second result, in the format of the file's extension. An empty path asks for none.
func (s *shell) writeTo(path string, t schemas.Table) error {
	if path == "" {
		return nil
	}
	return s.save(path, t, s.writer(formatOfExtension[extension(path)]))
}

func (s *shell) writer(chosen format) writer {
	if write := writers[cmp.Or(chosen, "parquet")]; write != nil {
		return write
	}
	return func(w io.Writer, t schemas.Table) error { return s.chartOptions().Write(w, string(chosen), t) }
}

// save adds what the command line contributes to a table, the tags and the names of measure files, and writes it.
func (s *shell) save(path string, t schemas.Table, write writer) (err error) {
	if s.Estimate {
		return errEstimated
	}
	for _, tag := range s.Tag {
		if t, err = t.Tagged(tag.name, tag.value); err != nil {
			return usageError{err}
		}
	}
	if len(t.History) > 0 {
		for flag, name := range s.measures {
			t.History[len(t.History)-1].Set(flag, name)
		}
	}
	t.History = historyWithFlags(t.History)
	s.progress.clear()
	return file.Replace(path, func(w io.Writer) error { return write(w, t) })
}
