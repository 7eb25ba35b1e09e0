// Package file opens a stage's input and replaces its output, whether they are
// files, pipes or devices.
package file

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"
)

// bufferSize is how far Peek can look, and the most that a pipe holds by default on Linux.
const bufferSize = 1 << 20

// blockSize is the best size for a write. It stays in cache, and a file takes whole, aligned blocks a fifth faster than odd ones.
const blockSize = 256 << 10

// Input is a buffered file or stream.
type Input struct {
	// Name is "stdin" or the path, for messages.
	Name string
	*bufio.Reader

	source  io.Reader
	random  *io.SectionReader
	release []func() error
}

// Open opens a file, or stdin when path is "" or "-". An empty one is an error.
func Open(path string) (*Input, error) {
	if path == "" || path == "-" {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return nil, errors.New("there is no input; name a file or pipe one in")
		}
		return start("stdin", os.Stdin, "stdin is empty, so the stage before this one failed or wrote nothing")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, cause(err))
	}
	in, err := start(path, f, path+" is empty")
	if err != nil {
		f.Close()
		return nil, err
	}
	in.release = append(in.release, f.Close)
	return in, nil
}

func start(name string, f *os.File, whenEmpty string) (*Input, error) {
	widenPipe(f)
	in := Wrap(name, f)
	if _, err := in.Peek(1); errors.Is(err, io.EOF) {
		return nil, errors.New(whenEmpty)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, cause(err))
	}
	return in, nil
}

// Wrap makes an input of any reader. Closing the input leaves the reader open.
func Wrap(name string, r io.Reader) *Input {
	return &Input{Name: name, Reader: bufio.NewReaderSize(r, bufferSize), source: r}
}

// Close releases the file and its spool. It leaves stdin open.
func (in *Input) Close() error {
	var err error
	for _, release := range in.release {
		err = errors.Join(err, release())
	}
	in.release = nil
	return err
}

// Random gives random access to all that was unread at its first call, and
// consumes none of it. A stream too long for the buffer goes to a temporary file.
// Like those of Read, its errors leave the input's name to the caller.
func (in *Input) Random() (*io.SectionReader, error) {
	if in.random == nil {
		var err error
		if in.random, err = in.rest(); err != nil {
			return nil, err
		}
		in.Reset(io.NewSectionReader(in.random.Outer()))
	}
	return io.NewSectionReader(in.random.Outer()), nil
}

func (in *Input) rest() (*io.SectionReader, error) {
	if f, ok := in.source.(*os.File); ok {
		info, statErr := f.Stat()
		offset, seekErr := f.Seek(0, io.SeekCurrent)
		if statErr == nil && seekErr == nil && info.Mode().IsRegular() {
			offset -= int64(in.Buffered())
			return io.NewSectionReader(f, offset, info.Size()-offset), nil
		}
	}
	if r, ok := in.source.(*io.SectionReader); ok {
		offset, _ := r.Seek(0, io.SeekCurrent)
		offset -= int64(in.Buffered())
		return io.NewSectionReader(r, offset, r.Size()-offset), nil
	}
	head, err := in.Peek(bufferSize)
	switch {
	case errors.Is(err, io.EOF):
		return io.NewSectionReader(bytes.NewReader(bytes.Clone(head)), 0, int64(len(head))), nil
	case err != nil:
		return nil, cause(err)
	}
	return in.spool()
}

// spool copies the rest of the input to a temporary file that no crash can leave behind.
func (in *Input) spool() (*io.SectionReader, error) {
	f, err := createNameless()
	if err != nil {
		return nil, noRoom(err)
	}
	in.release = append(in.release, func() error {
		go f.Close() // freeing its pages takes a while, and nothing waits on that
		return nil
	})
	// Going round the large buffer keeps each block in cache between its read and its write.
	rest := io.MultiReader(io.LimitReader(in, int64(in.Buffered())), in.source)
	sink := &watchedWriter{Writer: &appender{to: f}}
	blocks := bufio.NewWriterSize(sink, blockSize)
	size, err := blocks.ReadFrom(rest)
	switch _ = blocks.Flush(); {
	case sink.err != nil:
		return nil, noRoom(sink.err)
	case err != nil:
		return nil, cause(err)
	}
	return io.NewSectionReader(f, 0, size), nil
}

// watchedWriter remembers its first failure, however the code that writes to it reports or drops that.
type watchedWriter struct {
	io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.Writer.Write(p)
	}
	return n, w.err
}

// cause strips the operation and the path, which may be a temporary one, from an error of the system.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
