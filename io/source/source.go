// Package source reads the files that people keep data in: delimited text, JSON
// lines, LIBSVM, xlsx, Parquet, Arrow, npy, npz, IDX and CIFAR, plain or
// compressed. It tells them apart by their content.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/file"
)

// Options settle what a text file or a workbook leaves in doubt. The zero value goes by the content.
type Options struct {
	Delimiter byte  // between cells; a space stands for any run of spaces and tabs
	Decimal   byte  // '.' or ','
	Header    *bool // whether the first row names the columns
	SkipRows  int   // lines to pass over first
	// Missing lists the spellings of a missing value, in place of the usual ones.
	Missing  []string
	Encoding string // default UTF-8, or what a byte-order mark says
	Sheet    string // of a workbook
}

// reader returns the next batch of an open source, as ingest.Source's Read does.
type reader func(ctx context.Context, uses []ingest.Use) (ingest.Batch, error)

// Source is one file as an ingest.Source. It is open only from Header to the end of its rows.
type Source struct {
	path    string
	options Options
	in      *file.Input
	read    reader
	release []func()
}

// Open returns the source at a path, or stdin for "" and "-". Close it after use.
func Open(path string, options Options) *Source { return &Source{path: path, options: options} }

// From returns a source that reads an input. Closing it leaves the input open.
func From(in *file.Input, options Options) *Source {
	return &Source{path: in.Name, in: in, options: options}
}

// Name returns the path, or "stdin".
func (s *Source) Name() string {
	if s.path == "" || s.path == "-" {
		return "stdin"
	}
	return s.path
}

// Header opens the file and describes its columns.
func (s *Source) Header(ctx context.Context) (header ingest.Header, err error) {
	if s.in == nil {
		if s.in, err = file.Open(s.path); err != nil {
			return header, err
		}
		in := s.in
		s.onClose(func() { in.Close() })
	}
	header, s.read, err = s.open(ctx, s.in, strings.ToLower(s.path), 0)
	return header, err
}

// Read returns the next rows, or io.EOF.
func (s *Source) Read(ctx context.Context, uses []ingest.Use) (ingest.Batch, error) {
	if s.read == nil {
		return ingest.Batch{}, io.EOF
	}
	batch, err := s.read(ctx, uses)
	if errors.Is(err, io.EOF) {
		s.Close()
	}
	return batch, err
}

func (s *Source) onClose(release func()) { s.release = append(s.release, release) }

// Close releases the file and its buffers.
func (s *Source) Close() {
	for _, release := range slices.Backward(s.release) {
		release()
	}
	s.in, s.read, s.release = nil, nil, nil
}

// Expand replaces each folder by the files under it, in the order of their
// names, less those that are hidden or, like _SUCCESS, start with an underscore.
func Expand(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		found, err := filesUnder(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func filesUnder(folder string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch passed := path != "." && strings.ContainsAny(filepath.Base(path)[:1], "._"); {
		case err != nil:
			return fmt.Errorf("cannot read the folder %s: %w", folder, err)
		case passed && entry.IsDir():
			return fs.SkipDir
		case !passed && !entry.IsDir():
			files = append(files, filepath.Join(folder, path))
		}
		return nil
	})
	// A Parquet dataset may have notes and schemas beside it.
	if tables := slices.DeleteFunc(slices.Clone(files), func(f string) bool { return filepath.Ext(f) != ".parquet" }); len(tables) > 0 {
		files = tables
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("the folder %s holds no files", folder)
	}
	return files, err
}
