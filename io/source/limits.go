package source

import (
	"cmp"
	"context"
	"fmt"

	"github.com/krr-toolkit/krr/internal/job"
)

// Limits, set well above real use so that a damaged file is refused before it exhausts memory.
const (
	maxColumns     = 200_000
	maxCellBytes   = 1 << 20
	maxRecordBytes = 64 << 20
	maxListLength  = 1 << 22
	maxSheetCells  = 100_000_000
	maxNesting     = 64 // of the XML in a workbook
	// Compressed input may unpack to freeExpansion bytes, or to maxExpansion times its size if that is more.
	freeExpansion = 256 << 20
	maxExpansion  = 1000
)

// batchCells is about how many numbers a batch of arrays holds.
const batchCells = 1 << 18

var errWide = fmt.Errorf("it has more than the limit of %d columns; save so wide an array as npy, or as a list column in Parquet", maxColumns)

var errLongList = fmt.Errorf("has more than the limit of %d numbers on a row", maxListLength)

// allowance is the memory admitted to a task whose need shows only as it reads. A nil one allows anything.
type allowance struct {
	admitted int
	admit    func(bytes int) error
}

func newAllowance(ctx context.Context, task, remedy string) *allowance {
	return &allowance{admitted: 4 << 20, admit: func(bytes int) error {
		return cmp.Or(ctx.Err(), job.Admit(ctx, job.Need{Task: task, Bytes: float64(bytes), Remedy: remedy}))
	}}
}

// reserve makes sure that the task may hold so many bytes. It asks for a tenth more, so as to ask seldom.
func (a *allowance) reserve(bytes int) error {
	if a == nil || bytes <= a.admitted {
		return nil
	}
	err := a.admit(bytes + bytes/10)
	if err == nil {
		a.admitted = bytes + bytes/10
	}
	return err
}
