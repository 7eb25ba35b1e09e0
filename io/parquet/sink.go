package parquet

import (
	"bufio"
	"io"

	"github.com/krr-toolkit/krr/io/file"
)

// A sink counts what it is given and passes it on in blocks. It keeps its first failure, which the library may drop.
type sink struct {
	blocks *bufio.Writer // refuses everything after a failure
	given  int64
	err    error
}

func newSink(w io.Writer) *sink { return &sink{blocks: bufio.NewWriterSize(w, file.BlockSize)} }

func (s *sink) put(p []byte) {
	_, s.err = s.blocks.Write(p)
	s.given += int64(len(p))
}

func (s *sink) Write(p []byte) (int, error) {
	s.put(p)
	return len(p), s.err
}

// Tell returns the number of bytes so far.
func (s *sink) Tell() int64 { return s.given }
