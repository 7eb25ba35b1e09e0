// Package source reads the files that people keep data in: delimited text, JSON
// lines, ARFF, LIBSVM, xlsx, Parquet, Arrow, npy, npz (dense or sparse), IDX and
// CIFAR, plain or compressed. It tells them apart by their content.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// Options settle what is ambiguous in a text file or a workbook. The zero value goes by the content.
type Options struct {
	Delimiter byte  // between cells; a space stands for any run of spaces and tabs
	Decimal   byte  // '.' or ','
	Header    *bool // whether the first row names the columns
	SkipRows  int   // lines to pass over first
	// NA lists the spellings of a missing value, in place of the usual ones. If all are numbers, the usual
	// ones still count among numbers. It also applies to the plain columns of a file that has types.
	NA       []string
	Encoding string // default UTF-8, or what a byte-order mark says
	Sheet    string // of a workbook
	// KeepEmptyRows makes a line of bare delimiters a row of missing values, unless only such lines follow.
	// It is for rows that are known by their places.
	KeepEmptyRows bool

	matrix bool // the table is a matrix, so a first row of numbers is no header
}

func (o Options) validate() error {
	switch d := o.Delimiter; {
	case d >= utf8.RuneSelf || isLetter(d) || strings.IndexByte("0123456789+-.\"\r\n", d) >= 0:
		return fmt.Errorf("`Delimiter` %q could be part of a cell or end a line; give a mark such as ';'", d)
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return fmt.Errorf("`Decimal` is %q; give '.' or ','", o.Decimal)
	case o.SkipRows < 0:
		return fmt.Errorf("`SkipRows` is %d; give zero or more", o.SkipRows)
	}
	return nil
}

// reader returns the next batch of an open source, as ingest.Source's Read does.
type reader func(ctx context.Context, uses []ingest.Use) (ingest.Batch, error)

// Source is one file as an ingest.Source. It is open only from Header to the end of its rows.
type Source struct {
	path    string
	options Options
	// partition holds the values that the names of its folders give to all its rows.
	partition []schemas.Column
	in        *file.Input
	read      reader
	fields    int
	member    string // the one array wanted of an npz file
	size      int64  // of the file, and consumed how much of it has been read as a stream
	consumed  counter
	release   []func()
}

var npzMember = regexp.MustCompile(`^(.*\.npz):([^/\\]+)$`)

// Open returns the source at a path, or stdin for "" and "-". A path such as
// data.npz:x_test is one array of an npz file. Close the source after use.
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
	if err := s.options.validate(); err != nil {
		return header, err
	}
	ctx = job.OrBackground(ctx)
	if s.in == nil {
		path := s.path
		if m := npzMember.FindStringSubmatch(path); m != nil {
			path, s.member = m[1], m[2]
		}
		if s.in, err = file.Open(path); err != nil {
			return header, err
		}
		in := s.in
		s.onClose(func() { in.Close() })
		if info, err := os.Stat(path); err == nil {
			s.size = info.Size()
		}
	}
	s.consumed = counter{Reader: s.in}
	header, s.read, err = s.open(ctx, s.in, strings.ToLower(s.path), 0)
	if header.Rows > 0 { // the rows are then the better measure of progress
		s.size = 0
	}
	if err == nil && len(s.partition) > 0 && len(header.Fields) > 0 {
		header, s.read = withPartition(header, s.read, s.partition)
	}
	if err == nil && s.options.NA != nil && header.History == nil && !header.Arrays {
		s.read = spellingsOf(s.options.NA).inTyped(header.Fields, s.read)
	}
	s.fields = len(header.Fields)
	return header, err
}

// Read returns the next rows, or io.EOF.
func (s *Source) Read(ctx context.Context, uses []ingest.Use) (ingest.Batch, error) {
	if s.read == nil {
		return ingest.Batch{}, io.EOF
	}
	if len(uses) != s.fields {
		return ingest.Batch{}, fmt.Errorf("there are %d uses for %d columns; give one for each", len(uses), s.fields)
	}
	batch, err := s.read(job.OrBackground(ctx), uses)
	if errors.Is(err, io.EOF) {
		s.Close()
	} else if err == nil && s.size > 64<<20 && s.consumed.bytes > 0 {
		err = job.Progress(ctx, "reading", float64(s.consumed.bytes)/float64(s.size))
	}
	return batch, err
}

// counted returns a reader of an input that counts its bytes, towards the progress if it is the file itself.
func (s *Source) counted(in *file.Input) *counter {
	if in == s.in {
		return &s.consumed
	}
	return &counter{Reader: in}
}

func (s *Source) onClose(release func()) { s.release = append(s.release, release) }

// Close releases the file and its buffers.
func (s *Source) Close() {
	for _, release := range slices.Backward(s.release) {
		release()
	}
	s.in, s.read, s.release = nil, nil, nil
}
