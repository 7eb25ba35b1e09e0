package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/schemas"
)

// A site is a folder that is its own TMPDIR, with a gram table "gram" and an old output "out".
type site struct {
	*testing.T
	folder string
	gram   []byte
}

func newSite(t *testing.T, rows int) site {
	k := dense.New(rows, rows)
	for i := range rows {
		for j := range rows {
			k.Set(i, j, 1/float64(1+max(i-j, j-i)))
		}
	}
	var gram bytes.Buffer
	s := site{T: t, folder: t.TempDir()}
	s.must(parquet.Write(&gram, schemas.Gram{Points: schemas.Points{ID: schemas.Sequence(rows)}, K: k}.Table()))
	s.gram = gram.Bytes()
	s.must(os.WriteFile(filepath.Join(s.folder, "gram"), s.gram, 0o600))
	s.must(os.WriteFile(filepath.Join(s.folder, "out"), []byte("old"), 0o600))
	return s
}

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "bash", "-o", "pipefail", "-c", line)
	cmd.Dir, cmd.Env = s.folder, append(os.Environ(), "TMPDIR="+s.folder)
	return cmd
}

// expect runs a line, which must print one line with the given text, or nothing when that is empty.
func (s site) expect(line string, status int, message string) {
	s.Helper()
	cmd := s.command(line)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status || !strings.Contains(string(out), message) ||
		bytes.Count(out, []byte("\n")) != min(1, len(message)) {
		s.Errorf("%s\ngave status %d and %q, want %d and %q", line, got, out, status, message)
	}
}

func (s site) files() int {
	entries, err := os.ReadDir(s.folder)
	s.must(err)
	return len(entries)
}

func (s site) expectUntouched() {
	s.Helper()
	if out, err := os.ReadFile(filepath.Join(s.folder, "out")); string(out) != "old" || s.files() != 2 {
		s.Errorf("the output holds %.20q (%v), among %d files", out, err, s.files())
	}
}

func TestFullDisk(t *testing.T) {
	s := newSite(t, 400)
	for _, kibibytes := range []int{0, 1, 64, (len(s.gram) - 1) / 1024} {
		limit := fmt.Sprintf("ulimit -f %d; ", kibibytes)
		s.expect(limit+"krr show gram --format parquet -o out", 1, "cannot write out: file too large")
		s.expect(limit+"krr show gram --format csv -o out", 1, "cannot write out: file too large")
		s.expect(limit+"krr eigen -o out < <(cat gram 2>&-)", 1, "set TMPDIR")
		s.expectUntouched()
	}
	for _, format := range []string{"parquet", "csv", "json", "table"} {
		s.expect("krr show gram >/dev/full --format "+format, 1, "cannot write stdout: no space left")
	}
}

func TestSignals(t *testing.T) {
	s := newSite(t, 1500)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		computing := s.command("KRR_SIMD=go exec krr eigen --threads 1 -o out")
		stdin, err := computing.StdinPipe()
		s.must(err)
		s.must(computing.Start())
		_, err = stdin.Write(s.gram)
		s.must(errors.Join(err, stdin.Close()))
		time.Sleep(100 * time.Millisecond)
		s.interrupt(computing, signal)

		writing := s.command("exec krr show gram --threads 1 --format csv -o out")
		s.must(writing.Start())
		for start := time.Now(); !s.hasDraft(); time.Sleep(time.Millisecond) {
			if time.Since(start) > time.Minute {
				t.Fatal("krr never began to write")
			}
		}
		s.interrupt(writing, signal)
	}
}

// hasDraft reports whether part of the new output has been written.
func (s site) hasDraft() bool {
	drafts, _ := filepath.Glob(filepath.Join(s.folder, ".krr-*"))
	if len(drafts) == 0 {
		return false
	}
	info, err := os.Stat(drafts[0])
	return err == nil && info.Size() > 0
}

func (s site) interrupt(cmd *exec.Cmd, signal syscall.Signal) {
	s.Helper()
	s.must(cmd.Process.Signal(signal))
	start := time.Now()
	_ = cmd.Wait()
	status := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if took := time.Since(start); took > time.Second || status.Signal() != signal && status.ExitStatus() != 128+int(signal) {
		s.Errorf("after %v, krr took %v and ended with %v", signal, took, cmd.ProcessState)
	}
	s.expectUntouched()
}

func TestSpecialOutputs(t *testing.T) {
	s := newSite(t, 20)
	s.expect("krr eigen gram -q -o want", 0, "")
	for _, line := range []string{
		"cp gram same && krr eigen same -q -o same && cmp same want",
		"cp gram same && krr eigen -q -o same <same && cmp same want",
		"krr eigen gram -q -o /dev/null && test -c /dev/null",
		"krr eigen gram -q -o /dev/stdout | cmp - want",
		"(echo a; krr eigen gram -q -o /dev/stdout; echo z) >log && (echo a; cat want; echo z) | cmp - log",
		"mkfifo pipe && (krr eigen gram -q -o pipe & cmp pipe want) && test -p pipe",
		"ln -s out link && krr eigen gram -q -o link && test -L link && cmp out want",
	} {
		s.expect(line, 0, "")
	}
	s.expect("krr eigen -o nowhere/out </dev/null", 1, "create its folder")
}

func TestStageDiesInMidPipe(t *testing.T) {
	s := newSite(t, 400)
	s.expect("false | krr eigen -o out", 1, "the stage before")
	s.expect("krr eigen missing 2>/dev/null | krr curve -o out", 1, "the stage before")
	for _, written := range []int{4, 5000, len(s.gram) - 1} {
		s.expect(fmt.Sprintf("head -c %d gram | krr eigen -o out", written), 1, "stdin: the table is cut short")
	}
	s.expectUntouched()
}

func TestClosedPipeIsQuiet(t *testing.T) {
	s := newSite(t, 600)
	for _, format := range []string{"parquet", "csv", "json"} {
		s.expect("krr show gram --format "+format+" | head -c 10 >/dev/null", 0, "")
	}
}

func TestNewerFormat(t *testing.T) {
	s := newSite(t, 3)
	newer := bytes.Replace(s.gram, []byte("krr.version\x18\x011"), []byte("krr.version\x18\x019"), 1)
	s.must(os.WriteFile(filepath.Join(s.folder, "gram"), newer, 0o600))
	s.expect("krr eigen gram -o out", 1, "gram: the table is in format version 9")
	s.expectUntouched()
}

// TestContainerLimit shows krr a made-up control group, through a /proc of its own.
func TestContainerLimit(t *testing.T) {
	const private = "unshare --map-root-user --mount bash -c 'mount -t tmpfs none /proc && mkdir /proc/self && cd /proc && %s'"
	s := newSite(t, 600)
	if out, err := s.command(fmt.Sprintf(private, "true")).CombinedOutput(); err != nil {
		t.Skipf("this system allows no private mounts: %s", out)
	}
	for _, group := range []string{
		`echo 0::/job/step >self/cgroup; echo 1 0 0:1 / /proc/groups rw - cgroup2 none rw >self/mountinfo
		echo max >groups/job/step/memory.max; echo 4000000 >groups/job/memory.max`,
		`echo 1:memory:/job >self/cgroup; echo 1 0 0:1 / /proc/groups rw - cgroup none rw,memory >self/mountinfo
		echo 4000000 >groups/job/memory.limit_in_bytes; echo hierarchical_memory_limit 4000000 >groups/job/memory.stat`,
	} {
		s.expect(fmt.Sprintf(private, "mkdir -p groups/job/step; "+group+`; cd "$TMPDIR"; krr eigen gram -o out`), 1, "4.0 MB is available")
	}
	s.expectUntouched()
}
