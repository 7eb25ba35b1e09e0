package file

import (
	"fmt"
	"os"
)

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
	return fmt.Errorf("cannot keep a copy in %s: %w; set TMPDIR to a folder with room, or pass a file in place of the pipe", os.TempDir(), cause(err))
}
