package parquet

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"

	"github.com/krr-toolkit/krr/schemas"
)

// matrixCursors read the element types whose stored values are their numbers.
var matrixCursors = map[arrow.Type]func(pqfile.ColumnChunkReader) cursor{
	arrow.FLOAT64: newMatrixCursor[float64], arrow.FLOAT32: newMatrixCursor[float32], arrow.UINT8: newMatrixCursor[int32],
}

// A matrixCursor reads lists that are all there and of one length straight into a matrix.
// Through Arrow arrays they take five times as long, which is a third of a whole curve.
type matrixCursor[P float64 | float32 | int32] struct {
	chunk                    pqfile.ColumnChunkReader
	values                   [blockValues]P
	definitions, repetitions [blockValues]int16
}

func newMatrixCursor[P float64 | float32 | int32](chunk pqfile.ColumnChunkReader) cursor {
	return &matrixCursor[P]{chunk: chunk}
}

func (c *matrixCursor[P]) close() { _ = c.chunk.Close() } // all that was wanted has been read

func (c *matrixCursor[P]) fill(dst schemas.Column, first int) error {
	reader := c.chunk.(interface {
		ReadBatch(int64, []P, []int16, []int16) (int64, int, error)
	})
	width, top := dst.Lists.Cols, c.chunk.Descriptor().MaxDefinitionLevel()
	for done, all := 0, dst.Len()*width; done < all; done += blockValues {
		out := dst.Lists.Data[done:min(all, done+blockValues)]
		values, inPlace := any(out).([]P)
		if !inPlace {
			values = c.values[:]
		}
		levels, present, err := reader.ReadBatch(int64(len(out)), values, c.definitions[:], c.repetitions[:])
		if err != nil {
			return undecodable(err)
		} else if int(levels) != len(out) {
			return errRowCount
		}
		// A repetition level is 0 at the start of each row, and nowhere else.
		for at := -(done % width); at < len(out); at += width {
			row := first + (done+at)/width
			if at >= 0 && c.repetitions[at] != 0 {
				return raggedError(row-1, width)
			} else if slices.Contains(c.repetitions[max(0, at+1):min(len(out), at+width)], 0) {
				return raggedError(row, width)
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
