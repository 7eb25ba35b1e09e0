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

// checkWritable returns the error that writing a file would meet.
func checkWritable(path string, asked format) error {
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
	options := chart.Options{}
	if s.toTerminal() {
		options.Width, _, _ = term.GetSize(int(os.Stdout.Fd()))
		options.Colour = os.Getenv("NO_COLOR") == "" && enableColour()
	}
	return options
}

// finish reports the table's last step and writes the table. Most commands end with it.
func (s *shell) finish(t schemas.Table) error {
	s.report(t.History[len(t.History)-1])
	return s.write(t)
}

// write writes the command's result.
func (s *shell) write(t schemas.Table) error {
	chosen := s.resultFormat()
	if chosen == "table" {
		return s.saveAs(s.Output, chosen, t, s.writeView)
	}
	return s.saveAs(s.Output, chosen, t, s.writer(chosen))
}

// resultFormat returns the format of the command's result.
func (s *shell) resultFormat() format {
	if s.toTerminal() {
		return cmp.Or(s.askedFormat(), "table")
	}
	return cmp.Or(s.askedFormat(), "parquet")
}

// writeView writes the readable form of a result. On a terminal a curve has its drawing.
func (s *shell) writeView(w io.Writer, t schemas.Table) error {
	var drawing strings.Builder
	if s.toTerminal() && t.Kind() == schemas.KindCurve && t.Len() > 2 {
		options := s.chartOptions()
		options.Width = min(options.Width, 100)
		_ = options.Write(&drawing, "text", t) // a curve that has no picture still has its numbers
	}
	return text.WriteView(w, t, drawing.String())
}

// writeTo writes a second result, in the format of the file's extension. An empty path asks for none.
func (s *shell) writeTo(path string, t schemas.Table) error {
	if path == "" {
		return nil
	}
	chosen := cmp.Or(formatOfExtension[extension(path)], "parquet")
	return s.saveAs(path, chosen, t, s.writer(chosen))
}

func (s *shell) writer(chosen format) writer {
	if write := writers[chosen]; write != nil {
		return write
	}
	return func(w io.Writer, t schemas.Table) error { return s.chartOptions().Write(w, string(chosen), t) }
}

// save writes something other than the table itself, such as a picture.
func (s *shell) save(path string, t schemas.Table, write writer) error {
	return s.saveAs(path, "", t, write)
}

func (s *shell) saveAs(path string, as format, t schemas.Table, write writer) (err error) {
	if s.Estimate {
		return errEstimated
	}
	if t, err = s.annotated(t); err != nil {
		return err
	}
	s.progress.clear()
	return s.replace(path, as, t, func(w io.Writer) error { return write(w, t) })
}

// annotated adds what the command line contributes to a table: the tags, and the names of measure files.
func (s *shell) annotated(t schemas.Table) (_ schemas.Table, err error) {
	for _, tag := range s.Tag {
		if t, err = t.Tagged(tag.name, tag.value); err != nil {
			return t, usageError{err}
		}
	}
	if len(t.History) > 0 {
		for flag, name := range s.measures {
			t.History[len(t.History)-1].Set(flag, name)
		}
	}
	t.History = historyWithFlags(t.History)
	return t, nil
}

// replace is the one way out to a file or stdout.
func (s *shell) replace(path string, as format, t schemas.Table, write func(io.Writer) error) error {
	if err := s.checkReplacement(path, t, as); err != nil {
		return err
	}
	return file.Replace(path, func(w io.Writer) error {
		if (as == "csv" || as == "json") && (path == "" || path == "-") && isTerminal(os.Stdout) {
			w = escaper{w}
		}
		return write(w)
	})
}

// escaper keeps the control characters in whole lines of text from a terminal.
type escaper struct{ io.Writer }

func (e escaper) Write(p []byte) (int, error) {
	lines := strings.Split(string(p), "\n")
	for i, line := range lines {
		lines[i] = text.Escape(line)
	}
	_, err := io.WriteString(e.Writer, strings.Join(lines, "\n"))
	return len(p), err
}
