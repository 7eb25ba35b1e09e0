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
		"cp want same && krr show same -o same --format parquet && cmp same want",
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
	s := newSite(t, 1000)
	if out, err := s.command(fmt.Sprintf(private, "true")).CombinedOutput(); err != nil {
		t.Skipf("this system allows no private mounts: %s", out)
	}
	for _, group := range []string{
		`echo 0::/job/step >self/cgroup; echo 1 0 0:1 / /proc/groups rw - cgroup2 none rw >self/mountinfo
		echo max >groups/job/step/memory.max; echo 40000000 >groups/job/memory.max`,
		`echo 1:memory:/job >self/cgroup; echo 1 0 0:1 / /proc/groups rw - cgroup none rw,memory >self/mountinfo
		echo 40000000 >groups/job/memory.limit_in_bytes; echo hierarchical_memory_limit 40000000 >groups/job/memory.stat`,
	} {
		s.expect(fmt.Sprintf(private, "mkdir -p groups/job/step; "+group+`; cd "$TMPDIR"; krr eigen gram -o out`), 1, "6.0 MB is available")
	}
	s.expectUntouched()
}

func TestAddressSpaceLimit(t *testing.T) {
	s := newSite(t, 3)
	s.expect("(echo a; seq 30000) | krr ingest --features a -q -o data", 0, "")
	for _, limit := range []string{"-v", "-d"} { // the Gram matrix alone is 7.2 GB
		s.expect("ulimit "+limit+" 4000000; krr gram data -o out", 1, "is available")
	}
}

func TestInputsAreNotReplaced(t *testing.T) {
	s := newSite(t, 3)
	s.expect(`mkdir folder; printf 'a,y\n1,2\n2,1\n3,5\n4,4\n' | tee raw.csv >folder/a.csv; printf 'id,weight,y\n0,1,2\n1,2,1\n2,1,7\n' >like.csv
		ln -s raw.csv soft.csv; ln raw.csv hard.csv; krr ingest raw.csv --target y -q -o data; krr gram data -q -o g
		cksum raw.csv folder/a.csv like.csv data g >sums`, 0, "")
	for _, line := range []string{
		"run raw.csv --target y -o raw.csv", "run raw.csv --target y -o soft.csv", "run soft.csv --target y -o hard.csv",
		"ingest --target y -o raw.csv <raw.csv", "ingest folder --target y -o folder/a.csv", "show raw.csv -o raw.csv",
		"ingest folder raw.csv --head 2 -o raw.csv", "ingest folder --test raw.csv --target y -o raw.csv",
		"gram data -q -o data", "eigen g -o g", "eigen -o g <g", "optimize g --samples 2 --trace g", "crossover g --sweep g",
		"show g -o g --format csv", "show g -o g --history", "optimize g --samples 2 --trials 0 -q --test-measure like.csv -o like.csv",
	} {
		s.expect("krr "+line, 2, "is also an input")
	}
	s.expect("krr eigen g -o g --estimate | grep -c flops", 0, "1")
	s.expect("cksum raw.csv folder/a.csv like.csv data g | cmp - sums", 0, "")
	s.expect(`printf 'id,weight\n0,1\n1,1\n2,1\n3,2\n' >m.csv
		krr optimize g --samples 2 --trials 0 --train-measure m.csv -o m.csv 2>/dev/null && krr ingest data --head 3 -q -o data`, 0, "")
}

func TestEscapeCodesAreSpeltOut(t *testing.T) {
	s := newSite(t, 3)
	s.expect(`krr show $'a\e[2J\n'`, 1, `cannot read a\x1b[2J\n:`)
	s.expect(`krr show $'--\e[2J'`, 2, `\x1b[2J`)
	s.expect(`printf 'y,\e]0;x\a\n1,2\n' | krr ingest --target nope`, 1, `\x1b]0;x\a`)
}
