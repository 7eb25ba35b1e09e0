//go:build cudatest

package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestCUDA runs testdata/cuda against the stand-in that .ci/check-cuda builds.
func TestCUDA(t *testing.T) {
	digits, err := filepath.Abs("../../testdata/digits.csv")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/cuda",
		Setup: func(env *testscript.Env) error {
			env.Setenv("DIGITS", digits)
			env.Setenv("LD_LIBRARY_PATH", os.Getenv("LD_LIBRARY_PATH"))
			env.Setenv("OPENBLAS_NUM_THREADS", "1")
			env.Setenv("FAKE_CUDA_LOG", filepath.Join(env.WorkDir, "calls"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"sh": shell, "status": status, "alike": alike, "called": called, "drop": drop},
	})
}

// called checks that the commands since it last ran used these routines, and left no memory on the GPU: called Xpotrf Xtrtri.
func called(ts *testscript.TestScript, not bool, routines []string) {
	log := ts.ReadFile("calls")
	for _, routine := range routines {
		if strings.Contains(log, routine+" ") == not {
			ts.Fatalf("a call of %s is wanted: %v; the calls were\n%s", routine, !not, log)
		}
	}
	if !strings.HasSuffix(log, " 0\n") {
		ts.Fatalf("GPU memory has leaked:\n%s", log)
	}
	ts.Check(os.Remove(ts.MkAbs("calls")))
}

// drop takes out of CSV files the columns whose names start so: drop eg_fresh a.csv b.csv.
func drop(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[1:] {
		rows, err := csv.NewReader(strings.NewReader(ts.ReadFile(name))).ReadAll()
		ts.Check(err)
		var kept strings.Builder
		for _, row := range rows {
			for j, cell := range row {
				if !strings.HasPrefix(rows[0][j], args[0]) {
					kept.WriteString(cell + ",")
				}
			}
			kept.WriteString("\n")
		}
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(kept.String()), 0o600))
	}
}
