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
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
)

var errEmpty = errors.New("it holds no table: there is nothing in it but blank lines")

const matlabAdvice = "a MATLAB file; in MATLAB, load it and save the data as CSV with writematrix or writetable"

// foreign lists formats that are not read, by their first bytes.
var foreign = []struct {
	magics []string
	advice string
}{
	{[]string{"FEA1\x00"}, `a Feather file of version 1; convert it with pyarrow.feather.write_feather(pyarrow.feather.read_table(old), new)`},
	{[]string{"X\n\x00\x00\x00", "B\n\x02\x00\x00", "B\n\x03\x00\x00"}, `an R data file (rds); in R, convert it with write.csv(readRDS("data.rds"), "data.csv")`},
	{[]string{"RDX2\n", "RDX3\n", "RDA2\n", "RDA3\n"}, `an R workspace (RData); in R, load() it and save the data frame with write.csv`},
	{[]string{"MATLAB 5.0 MAT", "MATLAB 7.3 MAT"}, matlabAdvice},
	{[]string{"<stata_dta>"}, "a Stata file; convert it with pandas.read_stata(old).to_parquet(new)"},
	{[]string{"$FL2", "$FL3"}, "an SPSS file; convert it with pandas.read_spss(old).to_parquet(new)"},
	{[]string{"\xd0\xcf\x11\xe0"}, "an old or encrypted Excel workbook; save it as xlsx with no password, or as CSV"},
	{[]string{"\x89HDF"}, "an HDF5 file; save its arrays as npy or npz"},
	{[]string{"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}, "a Python pickle; save the data as Parquet, npy or npz"},
	{[]string{"\xfd7zXZ"}, `compressed with xz; pipe it through "xz -dc"`},
	{[]string{"SQLite format"}, "an SQLite database; export the table as CSV or Parquet"},
	{[]string{"<!DOCTYPE", "<!doctype", "<html"}, "a web page, not a table; download the raw file"},
	{[]string{"%%MatrixMarket"}, "a Matrix Market file; convert it with scipy.sparse.save_npz(new, scipy.sparse.csr_array(scipy.io.mmread(old)))"},
	{[]string{"version https://git-lfs"}, `a Git LFS pointer; fetch the file with "git lfs pull"`},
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
	for _, f := range foreign {
		if slices.ContainsFunc(f.magics, func(magic string) bool { return startsWith(in, magic) }) {
			return ingest.Header{}, nil, errors.New("it is " + f.advice)
		}
	}
	switch unpacked, err := s.decompress(ctx, in); {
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
	// These marks could also start a text. Version 4 of MATLAB's format has none at all.
	switch start, _ := in.Peek(4096); {
	case bytes.IndexByte(start, 0) < 0:
	case startsWith(in, "PARE"):
		return ingest.Header{}, nil, errors.New("it is an encrypted Parquet file; read it with its keys, and write it again without encryption")
	case path.Ext(name) == ".mat":
		return ingest.Header{}, nil, errors.New("it is " + matlabAdvice)
	}
	return openText(ctx, s.counted(in), s.options)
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
		return openWorkbook(ctx, archive, s.options)
	case len(members) > 0 && !slices.ContainsFunc(members, func(f *zip.File) bool { return path.Ext(f.Name) != ".npy" }):
		return openNpz(ctx, members, s.member)
	case slices.ContainsFunc(members, func(f *zip.File) bool { return f.Name == "xl/workbook.bin" || f.Name == "content.xml" }):
		return ingest.Header{}, nil, errors.New("it is a workbook in the xlsb or ods format; save it as xlsx or CSV")
	case len(members) != 1:
		return ingest.Header{}, nil, fmt.Errorf("it is a zip archive of %s; unpack it and name those to read", phrase.Count(len(members), "file"))
	}
	member, err := unzip(members[0])
	if err != nil {
		return ingest.Header{}, nil, err
	}
	return s.open(ctx, s.wrap(member), strings.ToLower(members[0].Name), depth+1)
}

// openText reads ARFF, LIBSVM, JSON lines or delimited text.
func openText(ctx context.Context, in io.Reader, o Options) (ingest.Header, reader, error) {
	var decoder transform.Transformer = transform.Nop
	if o.Encoding != "" {
		encoding, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return ingest.Header{}, nil, fmt.Errorf("`Encoding` %q is not known; try windows-1252, utf-16le, shift_jis or gbk", o.Encoding)
		}
		decoder = encoding.NewDecoder()
	}
	c := &chunker{text: transform.NewReader(in, unicode.BOMOverride(decoder)),
		memory: newAllowance(ctx, "reading such long lines", "look for a quote that is never closed, or save the data as npy or Parquet")}
	if err := skipLines(c, o.SkipRows); err != nil {
		return ingest.Header{}, nil, err
	}
	start, err := c.peek()
	switch lines := (&lineReader{chunker: c, line: o.SkipRows}); {
	case bytes.Count(c.held[:min(len(c.held), 4096)], []byte{0}) > min(len(c.held), 4096)/16:
		return ingest.Header{}, nil, errors.New("it is neither text nor Parquet, Arrow, xlsx, npy, npz, IDX or CIFAR; if it is text, name its `Encoding`")
	case err != nil:
		return ingest.Header{}, nil, err
	case arffStart.Match(start):
		return openARFF(lines, o)
	case jsonArrayStart.Match(start):
		return ingest.Header{}, nil, errors.New(`it is one JSON array; write an object a line, as "jq -c '.[]'" does`)
	case jsonStart.Match(start):
		return openJSON(lines)
	case o.Delimiter == 0 && isLIBSVM(start):
		return openLIBSVM(lines, start)
	}
	return openDelimited(ctx, c, start, o)
}
