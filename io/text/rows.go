// Package text writes tables as CSV, as JSON lines, and aligned for a terminal.
package text

import (
	"io"
	"math"
	"runtime"
	"strconv"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/io/internal/batches"
	"github.com/krr-toolkit/krr/schemas"
)

// writeRows formats blocks of rows on all threads, and writes them in order.
func writeRows(w io.Writer, t schemas.Table, appendRow func(line []byte, i int) []byte) error {
	step := max(1, 1<<15/batches.Width(t))
	blocks := make([][]byte, 2*runtime.GOMAXPROCS(0))
	for first := 0; first < t.Len(); first += step * len(blocks) {
		parallel.For(len(blocks), func(b int) {
			block := blocks[b][:0]
			for i := first + b*step; i < min(t.Len(), first+(b+1)*step); i++ {
				block = append(appendRow(block, i), '\n')
			}
			blocks[b] = block
		})
		for _, block := range blocks {
			if _, err := w.Write(block); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendValue appends a value that is neither null nor text. CSV and JSON differ only in their infinity.
func appendValue(line []byte, c *schemas.Column, i int, infinity string) []byte {
	switch c.Type {
	case schemas.Float:
		return appendNumber(line, c.Floats[i], infinity)
	case schemas.Int:
		return strconv.AppendInt(line, c.Ints[i], 10)
	case schemas.Bool:
		return strconv.AppendBool(line, c.Bools[i])
	}
	line = append(line, '[')
	for j, v := range c.Lists.Row(i) {
		if j > 0 {
			line = append(line, ',')
		}
		line = appendNumber(line, v, infinity)
	}
	return append(line, ']')
}

// appendNumber appends the fewest digits that read back as v.
func appendNumber(line []byte, v float64, infinity string) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return append(line, "null"...)
	case math.IsInf(v, 1):
		return append(line, infinity...)
	case math.IsInf(v, -1):
		return append(append(line, '-'), infinity...)
	case 1 <= size && size < 1e16:
		return strconv.AppendFloat(line, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(line, v, 'g', -1, 64)
}
