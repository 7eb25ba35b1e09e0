package main

import (
	"encoding/csv"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this binary on the PATH as krr.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"krr": main}) }

// TestScripts runs testdata/script. A script finds the sample data in $TESTDATA,
// and the large datasets in $KRR_DATA under the condition [data]. [slow] is KRR_SLOW.
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			env.Setenv("KRR_DATA", os.Getenv("KRR_DATA"))
			env.Setenv("KRR_SIMD", os.Getenv("KRR_SIMD"))
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" && name != "slow" {
				return false, errors.New("no such condition")
			}
			return os.Getenv("KRR_"+strings.ToUpper(name)) != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"sh": shell, "status": status, "near": near, "alike": alike},
	})
}

// shell runs a line with pipes, and fails if any stage does: sh 'krr gram data | krr eigen'.
func shell(ts *testscript.TestScript, wantFailure bool, args []string) {
	if err := ts.Exec("bash", "-o", "pipefail", "-c", strings.Join(args, " ")); (err != nil) != wantFailure {
		ts.Fatalf("failure wanted: %v; got error %v", wantFailure, err)
	}
}

// status runs a program and checks its exit status: status 2 krr curve --samples x.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// alike checks that two CSV files are the same, but for a relative tolerance in their numbers: alike a.csv b.csv 1e-6.
func alike(ts *testscript.TestScript, _ bool, args []string) {
	cells := func(name string) []string {
		return strings.FieldsFunc(ts.ReadFile(name), func(r rune) bool { return r == ',' || r == '\n' })
	}
	tolerance, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	if !slices.EqualFunc(cells(args[0]), cells(args[1]), func(a, b string) bool {
		x, errA := strconv.ParseFloat(a, 64)
		y, errB := strconv.ParseFloat(b, 64)
		return a == b || errA == nil && errB == nil && math.Abs(x-y) <= tolerance*math.Abs(y)
	}) {
		ts.Fatalf("%s and %s differ:\n%s\n%s", args[0], args[1], ts.ReadFile(args[0]), ts.ReadFile(args[1]))
	}
}

// near checks a whole column of a CSV file, within an absolute tolerance: near stdout eg 1e-5 0.59389 0.33806.
func near(ts *testscript.TestScript, _ bool, args []string) {
	number := func(text string) float64 {
		v, err := strconv.ParseFloat(text, 64)
		ts.Check(err)
		return v
	}
	rows, err := csv.NewReader(strings.NewReader(ts.ReadFile(args[0]))).ReadAll()
	ts.Check(err)
	column, tolerance, want := slices.Index(rows[0], args[1]), number(args[2]), args[3:]
	if column < 0 || len(rows)-1 != len(want) {
		ts.Fatalf("want %d rows of %s, got %d rows of %v", len(want), args[1], len(rows)-1, rows[0])
	}
	for i, row := range rows[1:] {
		if !(math.Abs(number(row[column])-number(want[i])) <= tolerance) {
			ts.Fatalf("row %d: %s is %s, want %s", i+1, args[1], row[column], want[i])
		}
	}
}
