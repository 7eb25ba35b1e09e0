package parquet

import (
	"io"

	"github.com/krr-toolkit/krr/io/file"
)

// A sink counts what it is given and passes it on in blocks. It keeps its first failure, which the library may drop.
type sink struct {
	to     io.Writer
	block  []byte
	passed int64
	err    error
}

func (s *sink) put(p []byte) {
	for len(p) > 0 && s.err == nil {
		n := min(len(p), file.BlockSize-len(s.block))
		if s.block, p = append(s.block, p[:n]...), p[n:]; len(s.block) == file.BlockSize {
			s.flush()
		}
	}
}

func (s *sink) flush() {
	if s.err == nil {
		_, s.err = s.to.Write(s.block)
	}
	s.passed, s.block = s.passed+int64(len(s.block)), s.block[:0]
}

func (s *sink) Write(p []byte) (int, error) {
	s.put(p)
	return len(p), s.err
}

// Tell returns the number of bytes so far.
func (s *sink) Tell() int64 { return s.passed + int64(len(s.block)) }
