// Package parquet reads and writes tables as Parquet, and reads Arrow IPC.
//
// Its errors leave the file's name to the caller.
package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// Field describes a column of a file.
type Field struct {
	Name string
	// Type is what the column is read as. Decimals and unsigned 64-bit integers
	// are Float. Nested lists are flattened, and a null entry is NaN.
	Type schemas.Type
	// Date marks dates and times, which are read as ISO 8601 text.
	Date bool
	// Bytes marks unsigned 8-bit integers, or lists of them, as images are stored.
	Bytes bool
	// Index marks a column that pandas wrote as the index of its table.
	Index bool
	// Unreadable names the column's type when no table can hold it.
	Unreadable string

	single bool // of less than double precision
}

var (
	parquetMagic     = []byte("PAR1")
	arrowFileMagic   = []byte("ARROW1\x00\x00")
	arrowStreamMagic = []byte("\xff\xff\xff\xff")
)

func startsWith(in *file.Input, magic []byte) bool {
	head, _ := in.Peek(len(magic))
	return bytes.Equal(head, magic)
}

// Is reports whether the input starts as Parquet or Arrow IPC does. It consumes nothing.
func Is(in *file.Input) bool {
	return isParquet(in) || startsWith(in, arrowFileMagic) || startsWith(in, arrowStreamMagic)
}

// isParquet looks past the magic, with which a CSV header could start too, to the control byte that opens a Thrift struct.
func isParquet(in *file.Input) bool {
	head, _ := in.Peek(len(parquetMagic) + 1)
	next, ok := bytes.CutPrefix(head, parquetMagic)
	return ok && (len(next) == 0 || next[0] < ' ' && !bytes.ContainsAny(next, "\t\r\n") || next[0] == '&')
}

var errCutShort = errors.New("the table is cut short, so whatever wrote or copied it did not finish; make it again")

// damaged is for a file that contradicts itself.
func damaged(err error) error {
	return fmt.Errorf("the file is damaged (%w); write or copy it again", err)
}

// undecodable is for the library's failures, which a valid file can meet too.
func undecodable(err error) error {
	switch text := err.Error(); {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errCutShort
	case strings.Contains(text, "more than 64 bits"):
		return errors.New("it has a column of 128-bit integers (Int128), which krr cannot read; cast that to Int64 or Float64, or leave it out")
	case strings.Contains(text, "invalid logical type"):
		return errors.New("it has a column of a logical type that krr does not know; write the file again without that column")
	}
	return fmt.Errorf("krr cannot decode it (%w); if pyarrow reads the file, write it again from there", err)
}

// rescue, deferred, turns the library's panics on odd files into errors.
func rescue(err *error) {
	if cause := recover(); cause != nil {
		*err = undecodable(fmt.Errorf("%v", cause))
	}
}
