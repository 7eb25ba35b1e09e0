package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/krr-toolkit/krr/schemas"
)

const (
	creator    = "krr"
	pageBytes  = 128 << 10 // stays in cache between its encoding and its writing
	groupCells = 1 << 20   // 8 MB: a reader's threads take a row group each
)

// Write writes a table as Parquet, with its history and points in the metadata.
// The same table always gives the same bytes. It does not close w.
func Write(w io.Writer, t schemas.Table) error {
	return write(w, t, compress.Codecs.Uncompressed, groupCells)
}

func write(w io.Writer, t schemas.Table, codec compress.Compression, cellsInGroup int) (err error) {
	root, err := schemaOf(t)
	if err != nil {
		return err
	}
	pairs, err := metadataOf(t)
	if err != nil {
		return err
	}
	out := newSink(w)
	defer func() { err = cmp.Or(out.err, err) }()
	defer rescue(&err)
	properties := pq.NewWriterProperties(pq.WithCreatedBy(creator), pq.WithCompression(codec), pq.WithDictionaryDefault(false),
		pq.WithStats(false), pq.WithDataPageSize(pageBytes))
	footer := metadata.NewFileMetadataBuilder(schema.NewSchema(root), properties, pairs)
	out.put(parquetMagic)
	step := max(1, cellsInGroup/max(1, cellsInRow(t.Columns)))
	for first := 0; first < t.Len() && out.err == nil; first += step {
		end, group := min(t.Len(), first+step), footer.AppendRowGroup()
		for _, c := range t.Columns {
			if err := writeChunk(out, group.NextColumnChunk(), properties, c.Slice(first, end)); err != nil {
				return err
			}
		}
		group.SetNumRows(end - first)
		if err := group.Finish(0, int16(first/step)); err != nil {
			return err
		}
	}
	return writeFooter(out, footer)
}

func writeFooter(out *sink, footer *metadata.FileMetaDataBuilder) error {
	start := out.Tell()
	finished, err := footer.Finish()
	if err == nil {
		_, err = finished.WriteTo(out, nil)
	}
	if err != nil {
		return err
	}
	out.put(binary.LittleEndian.AppendUint32(nil, uint32(out.Tell()-start)))
	out.put(parquetMagic)
	return out.blocks.Flush()
}

func schemaOf(t schemas.Table) (*schema.GroupNode, error) {
	var nodes schema.FieldList
	for _, c := range t.Columns {
		if c.Len() != t.Len() {
			return nil, fmt.Errorf("column %q has %d rows and the table has %d", c.Name, c.Len(), t.Len())
		}
		nodes = append(nodes, nodeOf(c))
	}
	return schema.NewGroupNode("schema", pq.Repetitions.Required, nodes, -1)
}

func nodeOf(c schemas.Column) schema.Node {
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
	if c.Null != nil {
		repetition = optional
	}
	return schema.Must(schema.ListOfWithName(c.Name, element, repetition, -1))
}

func writeChunk(out *sink, chunk *metadata.ColumnChunkMetaDataBuilder, properties *pq.WriterProperties, c schemas.Column) error {
	codec := properties.Compression()
	if shape, put := plainRows(c); shape.suits(codec) {
		return shape.write(out, chunk, put)
	}
	pages, err := pqfile.NewPageWriter(out, codec, properties.CompressionLevel(), chunk, -1, -1, properties.Allocator(), false, nil, nil)
	if err != nil {
		return err
	}
	encoder := pqfile.NewColumnChunkWriter(chunk, pages, properties)
	return cmp.Or(encode(encoder, c), encoder.Close())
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
		single := make([]float32, c.Lists.Cols)
		return writeLists(chunk, c, func(i int) []float32 {
			for j, v := range c.Lists.Row(i) {
				single[j] = float32(v)
			}
			return single
		})
	}
	return writeLists(chunk, c, c.Lists.Row)
}

func writeFlat[P any](chunk pqfile.ColumnChunkWriter, c schemas.Column, value func(i int) P) error {
	values, definitions := make([]P, 0, c.Len()), make([]int16, c.Len())
	for i := range definitions {
		if !c.IsNull(i) {
			values, definitions[i] = append(values, value(i)), 1
		}
	}
	_, err := chunk.(batchWriter[P]).WriteBatch(values, definitions, nil)
	return err
}

// writeLists writes a level for each entry, or one for a row that is null or empty.
func writeLists[P any](chunk pqfile.ColumnChunkWriter, c schemas.Column, row func(i int) []P) (err error) {
	out, present := chunk.(batchWriter[P]), chunk.Descr().MaxDefinitionLevel()
	definitions := slices.Repeat([]int16{present}, c.Lists.Cols)
	if c.Lists.Cols == 0 {
		definitions = []int16{present - 1}
	}
	repetitions := slices.Repeat([]int16{1}, len(definitions))
	repetitions[0] = 0
	for i := 0; i < c.Len() && err == nil; i++ {
		if c.IsNull(i) {
			_, err = out.WriteBatch(nil, []int16{0}, repetitions[:1])
		} else {
			_, err = out.WriteBatch(row(i), definitions, repetitions)
		}
	}
	return err
}
