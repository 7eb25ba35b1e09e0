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
	r := &matrixReader{data: data, at: chunk.DataPageOffset(), left: shape, preface: shape.preface(shape.pageRows())}
	if r.checkPreface() != nil {
		return nil
	}
	return &cursor{list: r.next}
}

type matrixReader struct {
	data         io.ReaderAt
	at           int64       // where the next page starts
	left         matrixShape // of the pages from there on
	preface      []byte
	page, unread []float64
}

func (r *matrixReader) checkPreface() error {
	found := make([]byte, len(r.preface))
	if _, err := r.data.ReadAt(found, r.at); err != nil {
		return err
	}
	if !bytes.Equal(found, r.preface) {
		return errors.New("a page of a matrix does not match the rest")
	}
	return nil
}

func (r *matrixReader) next() (row []float64, err error) {
	if len(r.unread) == 0 {
		if err := r.readPage(); err != nil {
			return nil, damaged(err)
		}
	}
	row, r.unread = r.unread[:r.left.cols], r.unread[r.left.cols:]
	return row, nil
}

func (r *matrixReader) readPage() error {
	rows := r.left.pageRows()
	if count := rows * r.left.cols; count != len(r.page) {
		r.page, r.preface = make([]float64, count), r.left.preface(rows)
	}
	if err := r.checkPreface(); err != nil {
		return err
	}
	r.at += int64(len(r.preface))
	n, err := r.data.ReadAt(simd.Bytes(r.page), r.at)
	r.at, r.left.rows, r.unread = r.at+int64(n), r.left.rows-rows, r.page
	return err
}
