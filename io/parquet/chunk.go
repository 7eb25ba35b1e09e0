package parquet

import (
	"errors"
	"math"
	"slices"

	pqfile "github.com/apache/arrow-go/v18/parquet/file"

	"github.com/krr-toolkit/krr/schemas"
)

// blockLevels is how much is decoded at a time: little enough to stay in cache.
const blockLevels = 4096

// A source decodes up to limit levels of a column chunk, and the values of those that are not null.
type source[T any] func(limit int64, values []T, definitions, repetitions []int16) (levels int64, present int, err error)

// stored returns a chunk's values as they are. Those that are bytes last only until the next call.
func stored[T any](chunk pqfile.ColumnChunkReader) source[T] {
	return chunk.(interface {
		ReadBatchInPage(int64, []T, []int16, []int16) (int64, int, error)
	}).ReadBatchInPage
}

func converted[P, T any](convert func(P) T) func(pqfile.ColumnChunkReader) source[T] {
	return func(chunk pqfile.ColumnChunkReader) source[T] {
		read, raw := stored[P](chunk), make([]P, blockLevels)
		return func(limit int64, values []T, definitions, repetitions []int16) (int64, int, error) {
			levels, present, err := read(limit, raw, definitions, repetitions)
			for i, v := range raw[:present] {
				values[i] = convert(v)
			}
			return levels, present, err
		}
	}
}

var errRowCount = damaged(errors.New("it does not hold as many rows as its footer says"))

func (l leaf) cursor(chunk pqfile.ColumnChunkReader) *cursor {
	top := chunk.Descriptor().MaxDefinitionLevel()
	leftOver := chunk.HasNext
	c := &cursor{}
	switch l.Type {
	case schemas.Float:
		c.flat = flatReader(l.floats(chunk), top, math.NaN(), func(dst schemas.Column) []float64 { return dst.Floats })
	case schemas.Int:
		c.flat = flatReader(l.ints(chunk), top, 0, func(dst schemas.Column) []int64 { return dst.Ints })
	case schemas.Bool:
		c.flat = flatReader(stored[bool](chunk), top, false, func(dst schemas.Column) []bool { return dst.Bools })
	case schemas.Text:
		c.flat = flatReader(l.texts(chunk), top, "", func(dst schemas.Column) []string { return dst.Texts })
	case schemas.List:
		lists := &listReader{read: l.floats(chunk), top: top, nullBelow: l.nullBelow, entryFrom: l.entryFrom}
		c.list, leftOver = lists.next, func() bool { return lists.start < lists.end || chunk.HasNext() }
	}
	c.finish = func() error {
		if leftOver() {
			return errRowCount
		}
		return chunk.Close()
	}
	return c
}

// block decodes a value for each of the next levels, with null where the definition level is under top.
func (read source[T]) block(values []T, definitions, repetitions []int16, top int16, null T) (levels int, complete bool, err error) {
	count, present, err := read(int64(min(len(values), blockLevels)), values, definitions, repetitions)
	if err != nil {
		return 0, false, damaged(err)
	}
	levels, complete = int(count), int(count) == present
	for i := levels - 1; i >= present; i-- {
		if definitions[i] == top {
			present--
			values[i] = values[present]
		} else {
			values[i] = null
		}
	}
	return levels, complete, nil
}

func flatReader[T any](read source[T], top int16, null T, valuesOf func(schemas.Column) []T) func(schemas.Column) error {
	definitions := make([]int16, blockLevels)
	return func(dst schemas.Column) error {
		values := valuesOf(dst)
		for done := 0; done < len(values); {
			levels, complete, err := read.block(values[done:], definitions, nil, top, null)
			if err != nil {
				return err
			} else if levels == 0 {
				return errRowCount
			}
			if !complete && dst.Null != nil {
				for i, level := range definitions[:levels] {
					dst.Null[done+i] = level < top
				}
			}
			done += levels
		}
		return nil
	}
}

// listReader cuts a chunk into rows, each of which starts at repetition level 0.
type listReader struct {
	read                      source[float64]
	top, nullBelow, entryFrom int16

	// Entries from start up to end are decoded and not yet returned.
	values                   []float64
	definitions, repetitions []int16
	start, end               int
}

func (r *listReader) next() ([]float64, error) {
	length, err := r.measure()
	if err != nil {
		return nil, err
	}
	row, level := r.values[r.start:r.start+length], r.definitions[r.start]
	r.start += length
	switch {
	case level < r.nullBelow:
		return nil, nil
	case level < r.entryFrom && length == 1:
		return row[:0], nil
	}
	return row, nil
}

// measure decodes to the end of the next row, and returns its count of levels.
func (r *listReader) measure() (int, error) {
	for seen := 1; ; {
		if have := r.end - r.start; seen < have {
			if i := slices.Index(r.repetitions[r.start+seen:r.end], 0); i >= 0 {
				return seen + i, nil
			}
			seen = have
		}
		levels, err := r.extend()
		switch {
		case err != nil:
			return 0, err
		case r.start == r.end:
			return 0, errRowCount
		case levels == 0:
			return r.end - r.start, nil
		}
	}
}

func (r *listReader) extend() (levels int, err error) {
	r.values, r.definitions = shifted(r.values, r.start, r.end), shifted(r.definitions, r.start, r.end)
	r.repetitions = shifted(r.repetitions, r.start, r.end)
	r.start, r.end = 0, r.end-r.start
	levels, _, err = r.read.block(r.values[r.end:], r.definitions[r.end:], r.repetitions[r.end:], r.top, math.NaN())
	r.end += levels
	return levels, err
}

// shifted moves buffer[start:end] to the front, with room for a block after it.
func shifted[T any](buffer []T, start, end int) []T {
	if start > 0 {
		copy(buffer, buffer[start:end])
	}
	return slices.Grow(buffer[:end-start], blockLevels)[:end-start+blockLevels]
}
