package parquet

import (
	"cmp"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/compress"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"

	"github.com/krr-toolkit/krr/schemas"
)

// matrixCursors read the element types whose stored values are their numbers.
var matrixCursors = map[arrow.Type]func(pqfile.ColumnChunkReader, compress.Compression) cursor{
	arrow.FLOAT64: newMatrixCursor[float64], arrow.FLOAT32: newMatrixCursor[float32], arrow.UINT8: newMatrixCursor[int32],
}

// A matrixCursor reads floats, and lists that are all there and of one length, straight into their place.
// Through Arrow arrays a matrix takes five times as long, which would slow a whole curve by a third.
type matrixCursor[P float64 | float32 | int32] struct {
	chunk                    pqfile.ColumnChunkReader
	codec                    compress.Compression
	values                   []P // unless they can be decoded in place
	definitions, repetitions [blockValues]int16
}

func newMatrixCursor[P float64 | float32 | int32](chunk pqfile.ColumnChunkReader, codec compress.Compression) cursor {
	return &matrixCursor[P]{chunk: chunk, codec: codec}
}

func (c *matrixCursor[P]) close() { _ = c.chunk.Close() } // all that was wanted has been read

func (c *matrixCursor[P]) fill(dst schemas.Column, first int) error {
	reader := c.chunk.(interface {
		ReadBatch(int64, []P, []int16, []int16) (int64, int, error)
	})
	width, top := dst.Lists.Cols, c.chunk.Descriptor().MaxDefinitionLevel()
	all := dst.Floats
	if width > 0 {
		all = dst.Lists.Data[:dst.Len()*width]
	}
	for done := 0; done < len(all); done += blockValues {
		out := all[done:min(len(all), done+blockValues)]
		values, inPlace := any(out).([]P)
		if !inPlace {
			c.values = slices.Grow(c.values[:0], len(out))[:len(out)]
			values = c.values
		}
		levels, present, err := reader.ReadBatch(int64(len(out)), values, c.definitions[:], c.repetitions[:])
		if err := cmp.Or(err, c.chunk.Err()); err != nil {
			return undecodable(pageError(c.codec, err))
		} else if int(levels) != len(out) {
			return errRowCount
		}
		if width > 0 {
			if err := checkRows(c.repetitions[:len(out)], done, width, first); err != nil {
				return err
			}
		}
		for i := len(out) - 1; i >= present || i >= 0 && !inPlace; i-- {
			if c.definitions[i] == top {
				present--
				out[i] = float64(values[present])
			} else {
				out[i] = math.NaN()
			}
		}
	}
	return nil
}

// checkRows wants a repetition level of 0 at the start of each row, and nowhere else.
// The levels follow so many done, since the start of row first.
func checkRows(repetitions []int16, done, width, first int) error {
	for at := -(done % width); at < len(repetitions); at += width {
		row := first + (done+at)/width
		if at >= 0 && repetitions[at] != 0 {
			return raggedError(row-1, width)
		} else if slices.Contains(repetitions[max(0, at+1):min(len(repetitions), at+width)], 0) {
			return raggedError(row, width)
		}
	}
	return nil
}
