package parquet

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/krr-toolkit/krr/schemas"
)

// openParquet reads a Parquet file's footer.
func (s *Scanner) openParquet() (err error) {
	defer rescue(&err)
	if !s.endsWith(parquetMagic) {
		return errCutShort
	}
	properties := pq.NewReaderProperties(s.memory)
	properties.BufferedStreamEnabled, properties.PageStreamingEnabled = true, true
	reader, err := pqfile.NewParquetReader(s.data, pqfile.WithReadProps(properties))
	if err != nil {
		return undecodable(err)
	}
	footer := reader.MetaData()
	// DuckDB's pages pass the library's limits. No true page passes these.
	properties.MaxCompressedPageSize = s.data.Size()
	if s.Rows, properties.MaxUncompressedPageSize, err = checkFooter(footer, s.data.Size()); err != nil {
		return damaged(err)
	}
	for _, pair := range footer.KeyValueMetadata() {
		s.metadata[pair.Key] = pair.GetValue()
	}
	footer.FileMetaData.KeyValueMetadata = nil // Parquet's own types serve; the writer's Arrow types may be unknown to the library
	columns, err := pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{}, s.memory)
	if err != nil {
		return undecodable(err)
	}
	for i := range columns.Manifest.Fields {
		s.Fields = append(s.Fields, parquetField(&columns.Manifest.Fields[i], footer))
	}
	s.remedy = "choose fewer columns with `Features`, or write the file again in smaller row groups"
	s.groups = func(yield func(group, error) bool) {
		for i, g := range footer.RowGroups {
			if g.NumRows > 0 && !yield(s.rowGroup(columns, i), nil) {
				return
			}
		}
	}
	return nil
}

// checkFooter refuses a footer that disagrees with itself or with the file's size. It returns the rows,
// which some writers count only in the row groups, and the bytes in the largest chunk, once uncompressed.
func checkFooter(footer *metadata.FileMetaData, size int64) (rows, largest int64, err error) {
	for _, g := range footer.RowGroups {
		if rows += g.NumRows; g.NumRows < 0 || rows < 0 || len(g.Columns) != footer.Schema.NumColumns() {
			return 0, 0, errors.New("a row group does not fit the schema")
		}
		for _, column := range g.Columns {
			if chunk := column.MetaData; column.IsSetCryptoMetadata() {
				continue
			} else if chunk == nil || chunk.TotalCompressedSize > size || chunk.NumValues < g.NumRows {
				return 0, 0, errors.New("its footer claims more data than it holds")
			}
			largest = max(largest, column.MetaData.TotalUncompressedSize)
		}
	}
	return rows, largest, nil
}

// leafOf returns the stored column that holds a field's values.
func leafOf(field *pqarrow.SchemaField) *pqarrow.SchemaField {
	for len(field.Children) > 0 {
		field = &field.Children[0]
	}
	return field
}

func parquetField(stored *pqarrow.SchemaField, footer *metadata.FileMetaData) Field {
	if leaf := leafOf(stored); leaf.IsLeaf() {
		if len(footer.RowGroups) > 0 && footer.RowGroups[0].Columns[leaf.ColIndex].IsSetCryptoMetadata() {
			return Field{Name: stored.Field.Name, Unreadable: "encrypted values"}
		}
		switch footer.Schema.Column(leaf.ColIndex).LogicalType().(type) {
		case schema.EnumLogicalType, schema.JSONLogicalType: // which the library takes for raw bytes
			leaf.Field.Type = arrow.BinaryTypes.String
		}
	}
	return fieldOf(*stored.Field)
}

func (s *Scanner) rowGroup(columns *pqarrow.FileReader, index int) group {
	reader := columns.ParquetReader()
	stored := reader.MetaData().RowGroups[index]
	codecOf := func(leaf int) compress.Compression { return compress.Compression(stored.Columns[leaf].MetaData.Codec) }
	arrays := func(field int) (*arrayCursor, error) {
		leaf := leafOf(&columns.Manifest.Fields[field]).ColIndex
		if _, err := compress.GetCodec(codecOf(leaf)); err != nil {
			return nil, fmt.Errorf("it is compressed with the %s codec, which krr cannot read; write the file again with Snappy or Zstandard", codecOf(leaf))
		}
		column, err := columns.GetFieldReader(context.Background(), field, map[int]bool{leaf: true}, []int{index})
		if err != nil {
			return nil, undecodable(err)
		}
		return &arrayCursor{memory: s.memory, release: column.Release, next: func(rows int) (arrow.Array, error) {
			chunks, err := column.NextBatch(int64(rows))
			if err != nil {
				return nil, pageError(codecOf(leaf), err)
			}
			defer chunks.Release()
			if len(chunks.Chunks()) != 1 {
				return array.Concatenate(chunks.Chunks(), s.memory)
			}
			chunks.Chunk(0).Retain()
			return chunks.Chunk(0), nil
		}}, nil
	}
	matrix := func(field, width int) (cursor, error) {
		leaf := leafOf(&columns.Manifest.Fields[field])
		start := matrixCursors[leaf.Field.Type.ID()]
		// A null row has one level, so no row is null if there are so many.
		full := width > 1 && leaf.LevelInfo.RepLevel == 1 && stored.Columns[leaf.ColIndex].MetaData.NumValues == stored.NumRows*int64(width)
		if start == nil || !full && s.Fields[field].Type != schemas.Float {
			return nil, nil
		}
		chunk, err := reader.RowGroup(index).Column(leaf.ColIndex)
		if err != nil {
			return arrays(field) // which says why
		}
		return start(chunk, codecOf(leaf.ColIndex)), nil
	}
	return group{rows: int(stored.NumRows), arrays: arrays, matrix: matrix}
}

func pageError(codec compress.Compression, err error) error {
	return fmt.Errorf("%s pages: %w", codec, err)
}
