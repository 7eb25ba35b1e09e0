package source

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
)

// Limits, set well above real use so that a damaged file is refused before it exhausts memory.
const (
	maxColumns     = 200_000
	maxCellBytes   = 1 << 20
	maxRecordBytes = 64 << 20
	maxListLength  = 1 << 22
	maxSheetCells  = 100_000_000
	// Compressed input may unpack to freeExpansion bytes, or to maxExpansion times its size if that is more.
	freeExpansion = 256 << 20
	maxExpansion  = 1000
)

// batchCells is about how many numbers a batch of arrays holds.
const batchCells = 1 << 18

var errWide = fmt.Errorf("it has more than the limit of %d columns; save so wide an array as npy, or as a list column in Parquet", maxColumns)

var errLongList = fmt.Errorf("has more than the limit of %d numbers on a row", maxListLength)

func plural(n int, noun string) string { return english.Plural(n, noun, "") }
