package parquet

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	pq "github.com/apache/arrow-go/v18/parquet"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/krr-toolkit/krr/io/internal/batches"
	"github.com/krr-toolkit/krr/schemas"
)

// nodeOf returns a column's type in Parquet.
func nodeOf(c schemas.Column, nullsMayFollow bool) schema.Node {
	optional, required := pq.Repetitions.Optional, pq.Repetitions.Required
	switch c.Type {
	case schemas.Float:
		return schema.NewFloat64Node(c.Name, optional, -1)
	case schemas.Int:
		return schema.NewInt64Node(c.Name, optional, -1)
	case schemas.Bool:
		return schema.NewBooleanNode(c.Name, optional, -1)
	case schemas.Text:
		return schema.Must(schema.NewPrimitiveNodeLogical(c.Name, optional, schema.StringLogicalType{}, pq.Types.ByteArray, -1, -1))
	}
	element, repetition := schema.NewFloat64Node("element", required, -1), required
	if c.Single {
		element = schema.NewFloat32Node("element", required, -1)
	}
	if c.Null != nil || nullsMayFollow {
		repetition = optional
	}
	return schema.Must(schema.ListOfWithName(c.Name, element, repetition, -1))
}

// A pageBuffer holds the pages of a row group.
type pageBuffer struct{ bytes.Buffer }

// Tell is where the next page starts.
func (b *pageBuffer) Tell() int64 { return int64(b.Len()) }

var pageBuffers = sync.Pool{New: func() any { return new(pageBuffer) }}

// encodeGroup encodes the rows of some tables as one row group, and describes it for the footer.
func encodeGroup(out *pageBuffer, group *metadata.RowGroupMetaDataBuilder, properties *pq.WriterProperties, parts []schemas.Table) error {
	rows := 0
	for _, part := range parts {
		rows += part.Len()
	}
	out.Grow(8*rows*batches.Width(parts[0]) + pageBytes)
	for j := range parts[0].Columns {
		described := group.NextColumnChunk()
		pages, err := pqfile.NewPageWriter(out, properties.Compression(), properties.CompressionLevel(), described, -1, -1, properties.Allocator(), false, nil, nil)
		if err != nil {
			return err
		}
		chunk := pqfile.NewColumnChunkWriter(described, pages, properties)
		for i := 0; i < len(parts) && err == nil; i++ {
			err = encode(chunk, parts[i].Columns[j])
		}
		if err := cmp.Or(err, chunk.Close()); err != nil {
			return err
		}
	}
	group.SetNumRows(rows)
	return group.Finish(0, 0)
}

type batchWriter[P any] interface {
	WriteBatch(values []P, definitions, repetitions []int16) (int64, error)
}

func encode(chunk pqfile.ColumnChunkWriter, c schemas.Column) error {
	switch {
	case c.Type == schemas.Float:
		return writeFlat(chunk, c, func(i int) float64 { return c.Floats[i] })
	case c.Type == schemas.Int:
		return writeFlat(chunk, c, func(i int) int64 { return c.Ints[i] })
	case c.Type == schemas.Bool:
		return writeFlat(chunk, c, func(i int) bool { return c.Bools[i] })
	case c.Type == schemas.Text:
		return writeFlat(chunk, c, func(i int) pq.ByteArray { return pq.ByteArray(c.Texts[i]) })
	case c.Single:
		var single []float32
		return writeLists(chunk, c, func(values []float64) []float32 {
			single = single[:0]
			for _, v := range values {
				single = append(single, float32(v))
			}
			return single
		})
	}
	return writeLists(chunk, c, func(values []float64) []float64 { return values })
}

func writeFlat[P any](chunk pqfile.ColumnChunkWriter, c schemas.Column, value func(i int) P) (err error) {
	const step = 1024 // a page of so many cells of text is still of a size that Parquet allows
	values, definitions := make([]P, 0, min(step, c.Len())), make([]int16, min(step, c.Len()))
	for first := 0; first < c.Len() && err == nil; first += step {
		values, definitions = values[:0], definitions[:min(step, c.Len()-first)]
		for i := range definitions {
			if definitions[i] = 0; !c.IsNull(first + i) {
				values, definitions[i] = append(values, value(first+i)), 1
			}
		}
		_, err = chunk.(batchWriter[P]).WriteBatch(values, definitions, nil)
	}
	return err
}

// writeLists writes a level for each entry, or one for a row that is null or empty.
func writeLists[P any](chunk pqfile.ColumnChunkWriter, c schemas.Column, stored func([]float64) []P) (err error) {
	out, present := chunk.(batchWriter[P]), chunk.Descr().MaxDefinitionLevel()
	definitions := slices.Repeat([]int16{present}, c.Lists.Cols)
	if c.Lists.Cols == 0 {
		definitions = []int16{present - 1}
	}
	repetitions := slices.Repeat([]int16{1}, len(definitions))
	repetitions[0] = 0
	step := 1 // short rows go several at a time, if they are adjacent and none is null
	if m := c.Lists; c.Null == nil && m.Cols > 0 && m.Stride == m.Cols {
		step = max(1, min(c.Len(), blockValues/m.Cols))
		definitions, repetitions = slices.Repeat(definitions, step), slices.Repeat(repetitions, step)
	}
	for i := 0; i < c.Len() && err == nil; i += step {
		switch {
		case c.IsNull(i):
			_, err = out.WriteBatch(nil, []int16{0}, repetitions[:1])
		case c.Lists.Cols == 0:
			_, err = out.WriteBatch(nil, definitions, repetitions)
		default:
			n := min(step, c.Len()-i) * c.Lists.Cols
			_, err = out.WriteBatch(stored(c.Lists.Data[i*c.Lists.Stride:][:n]), definitions[:n], repetitions[:n])
		}
	}
	return err
}
