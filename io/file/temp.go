package file

import (
	"fmt"
	"os"
)

// Temp is a file in TMPDIR that no crash can leave behind.
type Temp struct{ *os.File }

// NewTemp creates an empty Temp, which goes when it is closed.
func NewTemp() (*Temp, error) {
	f, err := createNameless()
	return &Temp{f}, noRoom(err)
}

// WriteAt is the file's, with an error that says what to do.
func (t *Temp) WriteAt(p []byte, at int64) (int, error) {
	n, err := t.File.WriteAt(p, at)
	return n, noRoom(err)
}

// appender writes to the end of a temporary file, with the disk reserved a little ahead.
type appender struct {
	to                *os.File
	written, reserved int64
}

func (a *appender) Write(p []byte) (int, error) {
	const step = 16 << 20
	if a.written += int64(len(p)); a.written > a.reserved {
		reserve(a.to, a.reserved, step)
		a.reserved += step
	}
	return a.to.Write(p)
}

func noRoom(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep a copy in %s: %w; set TMPDIR to a folder with room", os.TempDir(), cause(err))
}
