package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/schemas"
)

// outputFlags name files to write. Every other FILE on the command line is read.
var outputFlags = []string{"output", "trace", "sweep"}

// inputsOf returns the files and folders that a command line names for reading.
func inputsOf(parsed *kong.Context) (paths []string) {
	for _, step := range parsed.Path {
		value := step.Positional
		if f := step.Flag; f != nil && strings.Contains(f.PlaceHolder, "FILE") && !slices.Contains(outputFlags, f.Name) {
			value = f.Value
		}
		switch {
		case value == nil:
		case value.Target.Kind() == reflect.String:
			paths = append(paths, value.Target.String())
		case value.Target.Type() == reflect.TypeFor[[]string]():
			paths = append(paths, value.Target.Interface().([]string)...)
		}
	}
	return paths
}

// isInput reports whether an output is, under any name, stdin or a file that the command may read.
func (s *shell) isInput(output string) bool {
	old, err := os.Stat(output)
	if err != nil || output == "-" || !old.Mode().IsRegular() {
		return false
	}
	if stdin, err := os.Stdin.Stat(); err == nil && os.SameFile(old, stdin) {
		return true
	}
	for _, path := range s.inputs {
		sources, _ := source.OpenAll([]string{path}, source.Options{}) // reading it reports any error
		for _, in := range sources {
			name := in.Name()
			if archive, _, ok := strings.Cut(name, ".npz:"); sameFile(name, output) || ok && sameFile(archive+".npz", output) {
				return true
			}
		}
	}
	return false
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// outline returns a file's columns, without rows, and its history. It is empty if the file cannot be read.
func (s *shell) outline(path string) (t schemas.Table) {
	in := source.Open(path, source.Options{})
	defer in.Close()
	header, _ := in.Header(s.ctx)
	for _, f := range header.Fields {
		c := schemas.Column{Name: f.Name}
		if f.List {
			c.Type = schemas.List
		}
		t.Columns = append(t.Columns, c)
	}
	t.History = header.History
	return t
}

func errReplacesInput(path string) error {
	return usagef("%s is also an input, and only a table of the same kind may replace it; write to another file", path)
}

// checkOutput fails before the work begins when its result could not be written.
func (s *shell) checkOutput(path string, asked format) error {
	if !s.Estimate && s.isInput(path) {
		// Any command may turn a measure into another, but only these write what they read.
		keepsKind := slices.Contains([]string{"krr show", "krr ingest", "krr gram"}, s.name)
		if kind := s.outline(path).Kind(); kind == schemas.KindUnknown || kind != schemas.KindMeasure && !keepsKind {
			return errReplacesInput(path)
		}
	}
	return checkWritable(path, asked)
}

// checkReplacement refuses to write a result over an input, unless that is a table of the same kind.
// Data of the user's own can have a kind's columns by chance, so none of its columns may be lost.
func (s *shell) checkReplacement(path string, result schemas.Table, as format) error {
	if !s.isInput(path) {
		return nil
	}
	old, whole := s.outline(path), as == "parquet"
	if len(old.History) == 0 {
		whole = (whole || as == "csv" || as == "json") && result.Has(old.Names()...)
	}
	if !whole || old.Kind() != result.Kind() {
		return errReplacesInput(path)
	}
	return nil
}

// checkSecondOutput is checkOutput for the file that a flag names beside the main result. An empty path asks for none.
func (s *shell) checkSecondOutput(flag, path string) error {
	if path == "" {
		return nil
	}
	second, _ := filepath.Abs(path)
	if first, _ := filepath.Abs(cmp.Or(s.Output, "-")); first == second || sameFile(first, second) {
		return usagef("--%s and the result would go to the same file, %s; give each its own", flag, path)
	}
	return s.checkOutput(path, "")
}
