package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"golang.org/x/sys/cpu"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
)

// The library spends three times as long on a list's levels, one for each number, as it takes to move the numbers.
// In a matrix with no gaps the levels follow from the shape, so such a chunk is written and read here, as plain Parquet pages.

// matrixShape is that of a chunk of required lists of doubles, all of one length.
type matrixShape struct{ rows, cols int }

// suits is false of narrow lists, whose levels take less room as the library packs them.
func (s matrixShape) suits(codec compress.Compression) bool {
	return s.cols >= 32 && s.cols < 1<<27 && codec == compress.Codecs.Uncompressed && !cpu.IsBigEndian
}

// pageRows is how many rows each page holds, but the last.
func (s matrixShape) pageRows() int { return min(s.rows, max(1, pageBytes/(8*s.cols))) }

// preface returns what comes before the numbers in a page of so many rows: its header, then its repetition and definition levels.
func (s matrixShape) preface(rows int) []byte {
	run := func(length int, level byte) []byte {
		return append(binary.AppendUvarint(nil, uint64(length)<<1), level)
	}
	var levels []byte
	for _, runs := range [][]byte{bytes.Repeat(append(run(1, 0), run(s.cols-1, 1)...), rows), run(rows*s.cols, 1)} {
		levels = append(binary.LittleEndian.AppendUint32(levels, uint32(len(runs))), runs...)
	}
	// In Thrift's compact form, a byte gives a field's type and how far its number is past the last one's.
	const nextInt, structAfterNext, stop = 0x15, 0x2c, 0
	ints := func(to []byte, values ...int) []byte {
		for _, v := range values {
			to = binary.AppendVarint(append(to, nextInt), int64(v))
		}
		return to
	}
	const dataPage, plain, rle = 0, 0, 3
	size := len(levels) + 8*rows*s.cols
	header := append(ints(nil, dataPage, size, size), structAfterNext)
	return append(append(ints(header, rows*s.cols, plain, rle, rle), stop, stop), levels...)
}

// size returns the bytes in all the pages.
func (s matrixShape) size() int64 {
	step := s.pageRows()
	size := int64(s.rows/step)*int64(len(s.preface(step))) + 8*int64(s.rows)*int64(s.cols)
	if rest := s.rows % step; rest > 0 {
		size += int64(len(s.preface(rest)))
	}
	return size
}

func writeMatrix(out *sink, chunk *metadata.ColumnChunkMetaDataBuilder, m dense.Matrix) error {
	shape, start, pages := matrixShape{m.Rows, m.Cols}, out.Tell(), int32(0)
	step := shape.pageRows()
	preface := shape.preface(step)
	for first := 0; first < m.Rows && out.err == nil; first += step {
		if m.Rows-first < step {
			preface = shape.preface(m.Rows - first)
		}
		out.put(preface)
		for i := first; i < min(m.Rows, first+step); i++ {
			out.put(simd.Bytes(m.Row(i)))
		}
		pages++
	}
	size := out.Tell() - start
	return chunk.Finish(
		metadata.ChunkMetaInfo{NumValues: int64(m.Rows * m.Cols), IndexPageOffset: -1, DataPageOffset: start, CompressedSize: size, UncompressedSize: size},
		false, false, metadata.EncodingStats{DataEncodingStats: map[pq.Encoding]int32{pq.Encodings.Plain: pages}})
}

// matrixCursor returns nil unless the chunk has the size and the first page that writeMatrix gives it.
func matrixCursor(data io.ReaderAt, chunk *metadata.ColumnChunkMetaData, rows int) *cursor {
	shape := matrixShape{rows, int(chunk.NumValues()) / rows}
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
	at             int64       // where the next page starts
	left           matrixShape // of the pages from there on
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
