package source

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
)

var errEmpty = errors.New("it holds no table: there is nothing in it but blank lines")

// foreign lists formats that are not read, by their first bytes.
var foreign = []struct{ magic, advice string }{
	{"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook; save it as xlsx with no password, or as CSV"},
	{"\x89HDF", "an HDF5 file; save its arrays as npy or npz"},
	{"MATLAB ", "a MATLAB file; save its arrays as npy or npz"},
	{"\x80\x02", "a Python pickle; save the data as Parquet, npy or npz"},
	{"\x80\x04", "a Python pickle; save the data as Parquet, npy or npz"},
	{"\x80\x05", "a Python pickle; save the data as Parquet, npy or npz"},
	{"\xfd7zXZ", `compressed with xz; pipe it through "xz -dc"`},
	{"SQLite format", "an SQLite database; export the table as CSV or Parquet"},
	{"<!DOCTYPE", "a web page, not a table; download the raw file"},
	{"version https://git-lfs", `a Git LFS pointer; fetch the file with "git lfs pull"`},
}

func startsWith(in *file.Input, magic string) bool {
	start, _ := in.Peek(len(magic))
	return string(start) == magic
}

// open chooses the reader of an input. name is in lower case, and depth counts the wrappings removed so far.
func (s *Source) open(ctx context.Context, in *file.Input, name string, depth int) (ingest.Header, reader, error) {
	if depth > 2 {
		return ingest.Header{}, nil, errors.New("it is compressed more than twice over; unpack it first")
	}
	switch unpacked, err := s.decompress(in); {
	case err != nil:
		return ingest.Header{}, nil, err
	case unpacked != nil:
		return s.open(ctx, s.wrap(unpacked), strings.TrimSuffix(name, path.Ext(name)), depth+1)
	case parquet.Is(in):
		return s.openParquet(in)
	case startsWith(in, npyMagic):
		return openNpy(in)
	case startsWith(in, "PK\x03\x04"):
		return s.openZip(ctx, in, depth)
	case isIDX(in):
		return openIDX(in)
	}
	if labels := cifarLabels(in, path.Ext(name) == ".bin"); labels != nil {
		return openCIFAR(in, labels)
	}
	for _, f := range foreign {
		if startsWith(in, f.magic) {
			return ingest.Header{}, nil, errors.New("it is " + f.advice)
		}
	}
	return openText(s.counted(in), s.options)
}

// wrap makes an input of what a decompressor yields.
func (s *Source) wrap(r io.Reader) *file.Input {
	in := file.Wrap(s.Name(), r)
	s.onClose(func() { in.Close() })
	return in
}

// openZip reads a workbook, numpy arrays, or an archive of one file.
func (s *Source) openZip(ctx context.Context, in *file.Input, depth int) (ingest.Header, reader, error) {
	data, err := in.Random()
	if err != nil {
		return ingest.Header{}, nil, err
	}
	archive, err := zip.NewReader(data, data.Size())
	if err != nil {
		return ingest.Header{}, nil, damaged(err)
	}
	members := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
		return f.FileInfo().IsDir() || strings.HasPrefix(f.Name, "__MACOSX/")
	})
	unpacked := 0.0
	for _, f := range members {
		unpacked += float64(f.UncompressedSize64)
	}
	switch {
	case unpacked > freeExpansion && unpacked > maxExpansion*float64(data.Size()):
		return ingest.Header{}, nil, errExpansion
	case slices.ContainsFunc(members, func(f *zip.File) bool { return f.Name == "xl/workbook.xml" }):
		return s.openWorkbook(ctx, data, unpacked)
	case len(members) > 0 && !slices.ContainsFunc(members, func(f *zip.File) bool { return path.Ext(f.Name) != ".npy" }):
		return openNpz(members, s.member)
	case len(members) != 1:
		return ingest.Header{}, nil, fmt.Errorf("it is a zip archive of %s; unpack it and name those to read", plural(len(members), "file"))
	}
	member, err := members[0].Open()
	if err != nil {
		return ingest.Header{}, nil, damaged(err)
	}
	return s.open(ctx, s.wrap(&unpacker{from: member}), strings.ToLower(members[0].Name), depth+1)
}

// openText reads LIBSVM, JSON lines or delimited text.
func openText(in io.Reader, o Options) (ingest.Header, reader, error) {
	var decoder transform.Transformer = transform.Nop
	if o.Encoding != "" {
		encoding, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return ingest.Header{}, nil, fmt.Errorf("`Encoding` %q is not known; try windows-1252, utf-16le, shift_jis or gbk", o.Encoding)
		}
		decoder = encoding.NewDecoder()
	}
	c := &chunker{text: transform.NewReader(in, unicode.BOMOverride(decoder))}
	if err := skipLines(c, o.SkipRows); err != nil {
		return ingest.Header{}, nil, err
	}
	start, err := c.peek()
	switch lines := (&lineReader{chunker: c, line: o.SkipRows}); {
	case bytes.Count(c.held[:min(len(c.held), 4096)], []byte{0}) > min(len(c.held), 4096)/16:
		return ingest.Header{}, nil, errors.New("it is neither text nor Parquet, Arrow, xlsx, npy, npz, IDX or CIFAR; if it is text, name its `Encoding`")
	case err != nil:
		return ingest.Header{}, nil, err
	case jsonArrayStart.Match(start):
		return ingest.Header{}, nil, errors.New(`it is one JSON array; write an object a line, as "jq -c '.[]'" does`)
	case jsonStart.Match(start):
		return openJSON(lines)
	case o.Delimiter == 0 && isLIBSVM(start):
		return openLIBSVM(lines, start)
	}
	return openDelimited(c, start, o)
}
