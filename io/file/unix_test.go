//go:build linux || darwin

package file_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/krr-toolkit/krr/io/file"
)

// withRoom runs do while no file may grow past so many bytes, as on a disk that fills there.
func withRoom(t *testing.T, bytes int, do func() error) error {
	var old syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(bytes), Max: old.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) }()
	return do()
}

func TestDiskFillsDuringOutput(t *testing.T) {
	const size = 1<<17 + 5
	folder, path := oldFile(t)
	careless := func(w io.Writer) error {
		for range size / 19 {
			_, _ = w.Write(make([]byte, 19))
		}
		_, _ = w.Write(make([]byte, size%19))
		return nil
	}
	for _, room := range []int{0, 1, 1<<16 - 1, 1 << 16, 1<<16 + 1, 1 << 17, size - 1} {
		for _, write := range []func(io.Writer) error{writing(strings.Repeat("x", size)), careless} {
			expectError(t, withRoom(t, room, func() error { return file.Replace(path, write) }), "cannot write "+path+": file too large")
			expectFolder(t, folder, map[string]string{"out": "old"})
		}
	}
	must(t, withRoom(t, size, func() error { return file.Replace(path, careless) }))
}

func TestDiskFillsDuringSpool(t *testing.T) {
	spool, data := t.TempDir(), noise(2<<20+5)
	t.Setenv("TMPDIR", spool)
	for _, room := range []int{0, 1, 1 << 20, 1<<20 + 1, len(data) - 1} {
		in := file.Wrap("stdin", bytes.NewReader(data))
		err := withRoom(t, room, func() error {
			_, err := in.Random()
			return err
		})
		expectError(t, err, spool, "TMPDIR")
		expectFolder(t, spool, nil)
		must(t, in.Close())
	}
}

func TestReplaceTheInput(t *testing.T) {
	folder, path := oldFile(t)
	data := string(noise(2 << 20))
	must(t, file.Replace(path, writing(data)))
	in, err := file.Open(path)
	must(t, err)
	defer in.Close()
	must(t, file.Replace(path, func(w io.Writer) error {
		_, err := io.Copy(w, io.MultiReader(strings.NewReader("+"), in))
		return err
	}))
	expectFolder(t, folder, map[string]string{"out": "+" + data})
}

func modeOf(t *testing.T, path string) fs.FileMode {
	info, err := os.Lstat(path)
	must(t, err)
	return info.Mode()
}

func TestModes(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	_, path := oldFile(t)
	must(t, os.Chmod(path, 0o664))
	for to, want := range map[string]fs.FileMode{path: 0o664, path + "2": 0o640} {
		must(t, file.Replace(to, writing("new")))
		if got := modeOf(t, to); got != want {
			t.Errorf("%s has mode %v, want %v", to, got, want)
		}
	}
}

func TestWriteProtection(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write any file")
	}
	folder, path := oldFile(t)
	must(t, os.Chmod(path, 0o400))
	expectError(t, file.Replace(path, writing("new")), "permission denied")
	expectFolder(t, folder, map[string]string{"out": "old"})
}

func TestSymbolicLinks(t *testing.T) {
	folder, _ := oldFile(t)
	links := t.TempDir()
	for name, target := range map[string]string{
		"folder": folder, "near": "folder/../" + filepath.Base(folder) + "/out", "far": "near", "dangling": "folder/fresh", "loop": "loop",
	} {
		must(t, os.Symlink(target, filepath.Join(links, name)))
	}
	for _, name := range []string{"far", "dangling"} {
		must(t, file.Replace(filepath.Join(links, name), writing(name)))
		if mode := modeOf(t, filepath.Join(links, name)); mode.Type() != fs.ModeSymlink {
			t.Errorf("the link %s became %v", name, mode)
		}
	}
	expectFolder(t, folder, map[string]string{"out": "far", "fresh": "dangling"})
	expectError(t, file.Check(filepath.Join(links, "loop")), "symbolic links")
}

func TestNamedPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	must(t, file.Check(path)) // with no reader yet
	written := make(chan error)
	go func() { written <- file.Replace(path, writing("new")) }()
	got, err := os.ReadFile(path)
	must(t, err)
	must(t, <-written)
	if string(got) != "new" || modeOf(t, path).Type() != fs.ModeNamedPipe {
		t.Errorf("read %q from a file of mode %v", got, modeOf(t, path))
	}
}

func TestOpenDescriptorIsWrittenInPlace(t *testing.T) {
	folder, path := oldFile(t)
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer log.Close()
	must(t, file.Replace(fmt.Sprint("/dev/fd/", log.Fd()), writing(" new")))
	must(t, writing(" last")(log))
	expectFolder(t, folder, map[string]string{"out": "old new last"})
}
