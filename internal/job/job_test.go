package job

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
)

func TestAdmitNamesTheFigureAndTheRemedy(t *testing.T) {
	need := Need{Task: "the matrix", Bytes: Doubles(1000, 1000), Remedy: "try fewer rows"}
	if err := Admit(t.Context(), need); err != nil {
		t.Errorf("8 MB refused: %v", err)
	}
	err := Admit(WithMonitor(t.Context(), Monitor{MaxMemory: 7e6}), need)
	if err == nil || err.Error() != "the matrix needs 8 MB of memory and 7.0 MB is allowed; try fewer rows" {
		t.Errorf("got %v", err)
	}
	need.Bytes = 1e18
	if err := Admit(WithMonitor(t.Context(), Monitor{MaxMemory: 2e18}), need); err == nil || !strings.Contains(err.Error(), "is available") {
		t.Errorf("a cap past the machine's size gave %v", err)
	}
}

func TestOtherProgramsTakeSomeMemory(t *testing.T) {
	if free := 1024 * procFigure("meminfo", "MemAvailable"); runtime.GOOS == "linux" && (free == 0 || free > 1<<50) {
		t.Errorf("%g bytes are unclaimed", free)
	}
}

func TestBudgetIsWhatAdmitAllows(t *testing.T) {
	ctx := WithMonitor(t.Context(), Monitor{MaxMemory: 7e6})
	if budget := Budget(ctx); budget != 7e6 || Admit(ctx, Need{Bytes: budget}) != nil || Admit(ctx, Need{Bytes: budget + 1}) == nil {
		t.Errorf("the budget under a cap of 7 MB is %g", budget)
	}
}

func TestANilContextIsTheBackground(t *testing.T) {
	var none context.Context
	if err := errors.Join(Admit(none, Need{Bytes: 1}), Progress(none, "task", 0), Silent(none).Err()); err != nil || Budget(none) <= 0 {
		t.Errorf("got %v and a budget of %g", err, Budget(none))
	}
}

func TestSilentKeepsCancellation(t *testing.T) {
	reports := 0
	ctx, cancel := context.WithCancel(WithMonitor(t.Context(), Monitor{Progress: func(string, float64) { reports++ }}))
	if err := Progress(ctx, "outer", 0.5); err != nil {
		t.Error(err)
	}
	cancel()
	if err := Progress(Silent(ctx), "inner", 0.5); !errors.Is(err, context.Canceled) || reports != 1 {
		t.Errorf("got error %v and %d reports", err, reports)
	}
}
