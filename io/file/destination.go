package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// destination is where an output path leads.
type destination struct {
	name    string      // for messages
	path    string      // at the end of any symbolic links
	old     fs.FileInfo // what is there now, or nil
	inPlace bool        // it cannot be replaced by renaming
	open    *os.File    // stdout or stderr, when it is one of those
}

func locate(path string) (destination, error) {
	if path == "" || path == "-" {
		return destination{name: "stdout", inPlace: true, open: os.Stdout}, nil
	}
	to := destination{name: path, path: path}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return to, err
	case old.IsDir():
		return to, errors.New("it is a folder; name a file in it")
	default:
		to.old, to.inPlace = old, !old.Mode().IsRegular()
	}
	end, descriptor, err := follow(path)
	if descriptor {
		to.inPlace, to.open = true, standardStream(old)
	}
	if to.inPlace {
		return to, nil
	}
	to.path = end
	return to, err
}

// follow returns the end of a chain of symbolic links, which need not exist
// yet. It stops at the name of an open descriptor, where /dev/stdout leads.
func follow(path string) (end string, descriptor bool, err error) {
	folder, name := filepath.Split(path)
	if folder, err = filepath.EvalSymlinks(folder + "."); err != nil {
		return "", false, err
	}
	path = filepath.Join(folder, name)
	if inProc, _ := filepath.Match("/proc/*/fd", folder); inProc || folder == "/dev/fd" {
		return path, true, nil
	}
	next, err := os.Readlink(path)
	if err != nil {
		return path, false, nil
	}
	if !filepath.IsAbs(next) {
		// Join would cancel ".." against a folder that may be a link.
		next = folder + string(filepath.Separator) + next
	}
	return follow(next)
}

func standardStream(info fs.FileInfo) *os.File {
	for _, f := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := f.Stat(); err == nil && os.SameFile(own, info) {
			return f
		}
	}
	return nil
}
