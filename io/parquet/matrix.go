package parquet

import (
	"bytes"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
)

// matrixCursor reads a plainChunk of lists without decoding its levels. It is nil unless the size and the first page are those of one.
func matrixCursor(data io.ReaderAt, chunk *metadata.ColumnChunkMetaData, rows int) *cursor {
	shape := plainChunk{rows, int(chunk.NumValues()) / rows, true}
	if !shape.suits(chunk.Compression()) || chunk.NumValues() > chunk.TotalCompressedSize()/8 || chunk.TotalCompressedSize() != shape.size() {
		return nil
	}
	r := &matrixReader{data: data, at: chunk.DataPageOffset(), left: shape}
	if r.checkPreface() != nil {
		return nil
	}
	return &cursor{list: r.next, direct: r.wholePages}
}

type matrixReader struct {
	data           io.ReaderAt
	at             int64      // where the next page starts
	left           plainChunk // of the pages from there on
	preface, found []byte
	prefaced       int // the rows that the preface is for
	page, unread   []float64
}

func (r *matrixReader) checkPreface() error {
	if rows := r.left.pageRows(); rows != r.prefaced {
		r.preface, r.prefaced = r.left.preface(rows), rows
		r.found = make([]byte, len(r.preface))
	}
	if _, err := r.data.ReadAt(r.found, r.at); err != nil {
		return err
	}
	if !bytes.Equal(r.found, r.preface) {
		return errors.New("a page of a matrix does not match the rest")
	}
	return nil
}

// readPage returns the next page's numbers, in the start of room.
func (r *matrixReader) readPage(room []float64) ([]float64, error) {
	rows := r.left.pageRows()
	room = room[:rows*r.left.cols]
	err := r.checkPreface()
	if err == nil {
		_, err = r.data.ReadAt(simd.Bytes(room), r.at+int64(len(r.preface)))
	}
	if err != nil {
		return nil, damaged(err)
	}
	r.at, r.left.rows = r.at+int64(len(r.preface)+8*len(room)), r.left.rows-rows
	return room, nil
}

func (r *matrixReader) next() (row []float64, err error) {
	if r.page == nil {
		r.page = make([]float64, r.left.pageRows()*r.left.cols)
	}
	if len(r.unread) == 0 {
		if r.unread, err = r.readPage(r.page); err != nil {
			return nil, err
		}
	}
	row, r.unread = r.unread[:r.left.cols], r.unread[r.left.cols:]
	return row, nil
}

// wholePages reads as many pages as fit into dst, unless one is half read or dst's rows are laid out otherwise.
func (r *matrixReader) wholePages(dst dense.Matrix) (rows int, err error) {
	if len(r.unread) > 0 || dst.Cols != r.left.cols || dst.Stride != dst.Cols {
		return 0, nil
	}
	for step := r.left.pageRows(); step > 0 && rows+step <= dst.Rows && err == nil; step = r.left.pageRows() {
		_, err = r.readPage(dst.Data[rows*dst.Cols:])
		rows += step
	}
	return rows, err
}
