package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"golang.org/x/sys/cpu"

	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// plainChunk is the shape of an uncompressed chunk of eight-byte numbers with no gaps. The library encodes a level
// for each number, and copies each page several times. These levels follow from the shape, so we write the pages.
type plainChunk struct {
	rows, cols int
	lists      bool // required lists, and otherwise optional numbers
}

// suits reports whether the numbers are stored as memory holds them, and a row fits in a page.
func (s plainChunk) suits(codec compress.Compression) bool {
	return s.cols > 0 && s.cols < 1<<27 && codec == compress.Codecs.Uncompressed && !cpu.IsBigEndian
}

// pageRows is how many rows each page holds, but the last.
func (s plainChunk) pageRows() int { return min(s.rows, max(1, pageBytes/(8*s.cols))) }

// run encodes a level that repeats.
func run(length int, level byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(length)<<1), level)
}

// repetitions encodes a 0 at the start of each row, and 1 elsewhere. Short rows take least room as bits.
func (s plainChunk) repetitions(rows int) []byte {
	if s.cols >= 32 {
		return bytes.Repeat(append(run(1, 0), run(s.cols-1, 1)...), rows)
	}
	bits := bytes.Repeat([]byte{0xff}, (rows*s.cols+7)/8)
	for at := 0; at < rows*s.cols; at += s.cols {
		bits[at/8] &^= 1 << (at % 8)
	}
	return append(binary.AppendUvarint(nil, uint64(len(bits))<<1|1), bits...)
}

// preface returns what comes before the numbers in a page of so many rows: its header, then its repetition and definition levels.
func (s plainChunk) preface(rows int) []byte {
	var levels []byte
	add := func(runs []byte) {
		levels = append(binary.LittleEndian.AppendUint32(levels, uint32(len(runs))), runs...)
	}
	if s.lists {
		add(s.repetitions(rows))
	}
	add(run(rows*s.cols, 1))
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
func (s plainChunk) size() int64 {
	step := s.pageRows()
	size := int64(s.rows/step)*int64(len(s.preface(step))) + 8*int64(s.rows)*int64(s.cols)
	if rest := s.rows % step; rest > 0 {
		size += int64(len(s.preface(rest)))
	}
	return size
}

// plainRows returns a column's shape and a writer of its rows. If it has gaps or other values, the shape suits no codec.
func plainRows(c schemas.Column) (shape plainChunk, put func(out *sink, first, end int)) {
	switch {
	case slices.Contains(c.Null, true):
	case c.Type == schemas.Int:
		return plainChunk{c.Len(), 1, false}, func(out *sink, first, end int) { out.put(simd.Bytes(c.Ints[first:end])) }
	case c.Type == schemas.Float && !slices.ContainsFunc(c.Floats, math.IsNaN):
		return plainChunk{c.Len(), 1, false}, func(out *sink, first, end int) { out.put(simd.Bytes(c.Floats[first:end])) }
	case c.Type == schemas.List && c.Null == nil && !c.Single:
		return plainChunk{c.Len(), c.Lists.Cols, true}, func(out *sink, first, end int) {
			for i := first; i < end; i++ {
				out.put(simd.Bytes(c.Lists.Row(i)))
			}
		}
	}
	return plainChunk{}, nil
}

// write writes the pages, and records them in the footer.
func (s plainChunk) write(out *sink, chunk *metadata.ColumnChunkMetaDataBuilder, put func(out *sink, first, end int)) error {
	start, step, pages := out.Tell(), s.pageRows(), int32(0)
	preface := s.preface(step)
	for first := 0; first < s.rows && out.err == nil; first += step {
		if s.rows-first < step {
			preface = s.preface(s.rows - first)
		}
		out.put(preface)
		put(out, first, min(s.rows, first+step))
		pages++
	}
	size := out.Tell() - start
	return chunk.Finish(
		metadata.ChunkMetaInfo{NumValues: int64(s.rows * s.cols), IndexPageOffset: -1, DataPageOffset: start, CompressedSize: size, UncompressedSize: size},
		false, false, metadata.EncodingStats{DataEncodingStats: map[pq.Encoding]int32{pq.Encodings.Plain: pages}})
}
