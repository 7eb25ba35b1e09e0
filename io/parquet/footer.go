package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	pq "github.com/apache/arrow-go/v18/parquet"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/krr-toolkit/krr/schemas"
)

// randomAccess is a whole file.
type randomAccess interface {
	io.ReadSeeker
	io.ReaderAt
	Size() int64
}

// endsWith is false of a file that is too short for its magic to come twice.
func endsWith(data randomAccess, magic []byte) bool {
	tail := make([]byte, len(magic))
	_, err := data.ReadAt(tail, data.Size()-int64(len(magic)))
	return err == nil && bytes.Equal(tail, magic) && data.Size() > 2*int64(len(magic))
}

// openParquet reads a Parquet file's footer.
func openParquet(data randomAccess) (s *Scanner, err error) {
	defer rescue(&err)
	if !endsWith(data, parquetMagic) {
		return nil, errCutShort
	}
	properties := pq.NewReaderProperties(new(recycler))
	properties.BufferedStreamEnabled, properties.PageStreamingEnabled = true, true
	reader, err := pqfile.NewParquetReader(data, pqfile.WithReadProps(properties))
	if err != nil {
		return nil, damaged(err)
	}
	// DuckDB's pages pass the library's limits. No true page passes these.
	properties.MaxCompressedPageSize = data.Size()
	if properties.MaxUncompressedPageSize, err = checkFooter(reader, data.Size()); err != nil {
		return nil, damaged(err)
	}
	s = &Scanner{Rows: reader.NumRows(), metadata: map[string]string{}}
	for _, pair := range reader.MetaData().KeyValueMetadata() {
		s.metadata[pair.Key] = pair.GetValue()
	}
	var leaves []leaf
	s.Fields, leaves = fieldsOf(reader.MetaData().Schema)
	s.groups = func(yield func(group, error) bool) {
		for i := range reader.NumRowGroups() {
			if g := rowGroup(data, reader, i, leaves); g.rows > 0 && !yield(g, nil) {
				return
			}
		}
	}
	return s, nil
}

// checkFooter refuses a footer that disagrees with itself or with the file's size.
// It returns the bytes in the largest chunk, once uncompressed.
func checkFooter(reader *pqfile.Reader, size int64) (largest int64, err error) {
	var rows int64
	for _, g := range reader.MetaData().RowGroups {
		rows += g.NumRows
		if g.NumRows < 0 || len(g.Columns) != reader.MetaData().Schema.NumColumns() {
			return 0, errors.New("a row group does not fit the schema")
		}
		for _, column := range g.Columns {
			chunk := column.MetaData
			if chunk == nil || chunk.TotalCompressedSize > size || chunk.NumValues < g.NumRows {
				return 0, errors.New("its footer claims more data than it holds")
			}
			largest = max(largest, chunk.TotalUncompressedSize)
		}
	}
	if rows != reader.NumRows() {
		return 0, fmt.Errorf("its footer says %d rows and its row groups hold %d", reader.NumRows(), rows)
	}
	return largest, nil
}

func rowGroup(data io.ReaderAt, reader *pqfile.Reader, index int, leaves []leaf) group {
	stored, ours := reader.RowGroup(index), reader.MetaData().GetCreatedBy() == creator
	return group{
		rows: int(stored.NumRows()),
		open: func(field int) (*cursor, error) {
			if l := leaves[field]; ours && l.Type == schemas.List {
				if chunk, err := stored.MetaData().ColumnChunk(l.index); err != nil {
					return nil, damaged(err)
				} else if c := matrixCursor(data, chunk, int(stored.NumRows())); c != nil {
					return c, nil
				}
			}
			chunk, err := stored.Column(leaves[field].index)
			if err != nil {
				return nil, damaged(err)
			}
			return leaves[field].cursor(chunk), nil
		},
		size: func(field int) (values, working int64) {
			chunk, err := stored.MetaData().ColumnChunk(leaves[field].index)
			if err != nil {
				return 0, 0 // open reports it
			}
			if chunk.Compression() == 0 {
				return chunk.NumValues(), 0
			}
			return chunk.NumValues(), chunk.TotalCompressedSize() + chunk.TotalUncompressedSize()
		},
	}
}

// fieldsOf describes the top-level columns, each with the leaf that holds its values.
func fieldsOf(s *schema.Schema) (fields []Field, leaves []leaf) {
	for i := range s.NumColumns() {
		root := s.ColumnRoot(i)
		if i > 0 && root == s.ColumnRoot(i-1) {
			continue
		}
		l := leafOf(s.Column(i), root)
		l.index, l.Name = i, root.Name()
		fields, leaves = append(fields, l.Field), append(leaves, l)
	}
	return fields, leaves
}
