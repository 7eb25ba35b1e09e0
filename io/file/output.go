package file

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Replace puts what write writes at path, whole or not at all: on any failure
// the old file stays as it was. It follows symbolic links and keeps the old
// file's mode. Devices and pipes are written in place, and "" or "-" is stdout.
func Replace(path string, write func(io.Writer) error) error {
	to, err := locate(path)
	switch {
	case err != nil:
		return to.failed(err)
	case to.open != nil:
		return to.fill(to.open, write)
	case !to.inPlace:
		return to.replace(write)
	}
	f, err := os.OpenFile(to.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return to.failed(err)
	}
	return cmp.Or(to.fill(f, write), to.failed(f.Close()))
}

// Check returns the error that Replace would meet in creating path, and changes nothing.
func Check(path string) error {
	to, err := locate(path)
	if err != nil || to.inPlace {
		return to.failed(err)
	}
	f, err := to.createDraft()
	if err == nil {
		discard(f)
	}
	return to.failed(err)
}

// Abandon removes the files that Replace has not finished. It is for a process
// about to exit: from then on, whatever would make a temporary file blocks.
func Abandon() {
	unfinished.Lock()
	for f := range unfinished.drafts {
		f.Close()
		os.Remove(f.Name())
	}
}

var unfinished = struct {
	sync.Mutex
	drafts map[*os.File]bool
}{drafts: map[*os.File]bool{}}

func (to destination) replace(write func(io.Writer) error) error {
	f, err := to.createDraft()
	if err != nil {
		return to.failed(err)
	}
	defer discard(f)
	if err := to.fill(f, write); err != nil {
		return err
	}
	if to.old != nil {
		// The umask may have narrowed the mode. Some file systems have none to set.
		_ = f.Chmod(to.old.Mode().Perm())
		// The old file goes only once the new one would outlast a power cut.
		err = f.Sync()
	}
	if err := cmp.Or(err, f.Close()); err != nil {
		return to.failed(err)
	}
	return to.failed(os.Rename(f.Name(), to.path))
}

// createDraft makes a hidden file beside the destination, where a rename is atomic.
func (to destination) createDraft() (*os.File, error) {
	mode := fs.FileMode(0o666)
	if to.old != nil {
		mode = to.old.Mode().Perm()
		// A rename would get round the old file's write protection.
		old, err := os.OpenFile(to.path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		old.Close()
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	f, err := os.OpenFile(filepath.Join(filepath.Dir(to.path), ".krr-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		unfinished.drafts[f] = true
	}
	return f, err
}

// discard removes a draft, unless it has been renamed.
func discard(f *os.File) {
	unfinished.Lock()
	defer unfinished.Unlock()
	f.Close()
	os.Remove(f.Name())
	delete(unfinished.drafts, f)
}

func (to destination) fill(f *os.File, write func(io.Writer) error) error {
	widenPipe(f)
	sink := &watchedWriter{Writer: f}
	buffered := bufio.NewWriterSize(sink, 1<<16)
	err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	return cmp.Or(to.failed(sink.err), err)
}

func (to destination) failed(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot write %s: %w; create its folder first", to.name, cause(err))
	}
	return fmt.Errorf("cannot write %s: %w", to.name, cause(err))
}
