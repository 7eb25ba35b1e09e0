package file_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/krr-toolkit/krr/io/file"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

// expectFolder checks the name and content of every file in the folder, hidden ones too.
func expectFolder(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	if len(entries) != len(want) {
		t.Fatalf("the folder holds %v, want %v", entries, want)
	}
	for name, content := range want {
		if got, err := os.ReadFile(filepath.Join(folder, name)); err != nil || string(got) != content {
			t.Fatalf("%s holds %.20q (%v), want %.20q", name, got, err, content)
		}
	}
}

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// oldFile returns a fresh folder and the path of its one file, "out", which holds "old".
func oldFile(t *testing.T) (folder, path string) {
	folder = t.TempDir()
	path = filepath.Join(folder, "out")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	return folder, path
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestOpenRefuses(t *testing.T) {
	folder := t.TempDir()
	empty := filepath.Join(folder, "empty")
	must(t, os.WriteFile(empty, nil, 0o600))
	for path, want := range map[string]string{empty: "is empty", folder: "cannot read", empty + "2": "cannot read"} {
		_, err := file.Open(path)
		expectError(t, err, path, want)
	}
}

func TestRandomGivesTheUnreadRest(t *testing.T) {
	spool, path := t.TempDir(), filepath.Join(t.TempDir(), "in")
	t.Setenv("TMPDIR", spool)
	for _, size := range []int{4, 1<<20 + 2, 1<<20 + 3, 1<<20 + 4, 3 << 20} {
		data := noise(size)
		must(t, os.WriteFile(path, data, 0o600))
		opened, err := file.Open(path)
		must(t, err)
		for _, in := range []*file.Input{opened, file.Wrap("stream", iotest.HalfReader(bytes.NewReader(data)))} {
			_, err := in.Discard(3)
			must(t, err)
			random, err := in.Random()
			must(t, err)
			expectFolder(t, spool, nil)
			for _, r := range []io.Reader{random, in} {
				if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data[3:]) {
					t.Errorf("%s of %d bytes: read %d other bytes (%v)", in.Name, size, len(got), err)
				}
			}
			must(t, in.Close())
		}
	}
}

func TestFailedReadIsNotBlamedOnTheSpool(t *testing.T) {
	in := file.Wrap("stdin", io.MultiReader(bytes.NewReader(noise(2<<20)), iotest.ErrReader(errors.New("bad sector"))))
	defer in.Close()
	_, err := in.Random()
	if err == nil || err.Error() != "bad sector" {
		t.Errorf("got error %v", err)
	}
}

func TestReplaceIsWholeOrNothing(t *testing.T) {
	folder, path := oldFile(t)
	refusal := errors.New("refused")
	for _, to := range []string{path, path + "2"} {
		err := file.Replace(to, func(w io.Writer) error { return errors.Join(writing(string(noise(1<<17)))(w), refusal) })
		if !errors.Is(err, refusal) {
			t.Errorf("got error %v", err)
		}
		must(t, file.Check(to))
		expectFolder(t, folder, map[string]string{"out": "old"})
	}
	must(t, file.Replace(path, writing("new")))
	expectFolder(t, folder, map[string]string{"out": "new"})
}

func TestOutputsThatCannotBeMade(t *testing.T) {
	folder, path := oldFile(t)
	for to, want := range map[string]string{
		folder: "is a folder", filepath.Join(folder, "no", "out"): "create its folder", filepath.Join(path, "out"): "cannot write",
	} {
		expectError(t, file.Check(to), to, want)
		expectError(t, file.Replace(to, writing("new")), to, want)
	}
	expectFolder(t, folder, map[string]string{"out": "old"})
}
