package parquet

import (
	"bytes"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/krr-toolkit/krr/io/file"
)

func (s *Scanner) openArrowFile() (err error) {
	defer rescue(&err)
	if !s.endsWith(arrowFileMagic[:6]) {
		return errCutShort
	}
	if !arrowFileFits(s.data) {
		return damaged(errOverclaims)
	}
	reader, err := ipc.NewFileReader(s.data, ipc.WithBodySizeLimit(s.data.Size()), ipc.WithAllocator(s.memory))
	if err != nil {
		return undecodable(err)
	}
	s.readBatches(reader.Schema(), func(i int) (arrow.RecordBatch, error) {
		if i == reader.NumRecords() {
			return nil, nil
		}
		return reader.RecordBatchAt(i)
	})
	return nil
}

// arrowFileFits checks the footer, whose length comes before the closing magic, and the messages that it lists.
func arrowFileFits(data *io.SectionReader) bool {
	part := func(at, size int64) flatBuffer {
		b, _ := io.ReadAll(io.NewSectionReader(data, at, size)) // what is missing fails the check
		return b
	}
	end := data.Size() - 10
	size := min(end, int64(part(end, 4).word(0)))
	footer := part(end-size, size)
	for _, slot := range []uint32{footerDictionaries, footerBatches} {
		start, length := footer.vector(footer.word(0), slot)
		for i := range length {
			block := start + 24*i
			if !unframed(part(int64(footer.long(block)), int64(footer.word(block+8)))).messageFits() {
				return false
			}
		}
	}
	return footer.schemaFits(footer.follow(footer.word(0), footerSchema))
}

// unframed drops what precedes a message: its length, and before that the stream's magic, except in the oldest files.
func unframed(message flatBuffer) flatBuffer { return bytes.TrimPrefix(message, arrowStreamMagic)[4:] }

// checkedMessages looks at each message of a stream before the library does. One too long to peek at goes unchecked.
type checkedMessages struct {
	ipc.MessageReader
	in *file.Input
}

func (m checkedMessages) Message() (*ipc.Message, error) {
	if head, err := m.in.Peek(8); err == nil && flatBuffer(head).word(4) > 0 {
		if head, err = m.in.Peek(8 + int(flatBuffer(head).word(4))); err == nil && !unframed(head).messageFits() {
			return nil, errOverclaims
		}
	}
	return m.MessageReader.Message()
}

func (s *Scanner) openArrowStream(in *file.Input) (err error) {
	defer rescue(&err)
	allocator := ipc.WithAllocator(s.memory)
	messages := ipc.NewMessageReader(in, ipc.WithBodySizeLimit(s.data.Size()), ipc.WithMetadataSizeLimit(s.data.Size()), allocator)
	reader, err := ipc.NewReaderFromMessageReader(checkedMessages{messages, in}, allocator)
	if err != nil {
		return undecodable(err)
	}
	read := 0
	s.readBatches(reader.Schema(), func(i int) (arrow.RecordBatch, error) {
		if i != read {
			return nil, errors.New("an Arrow stream was scanned twice")
		}
		if read++; !reader.Next() {
			return nil, reader.Err()
		}
		batch := reader.RecordBatch()
		batch.Retain()
		return batch, nil
	})
	return nil
}

// readBatches makes a group of each record batch, by index, until one is nil. The library decodes a batch whole.
func (s *Scanner) readBatches(schema *arrow.Schema, batchAt func(int) (arrow.RecordBatch, error)) {
	s.metadata, s.remedy = schema.Metadata().ToMap(), "write the file again in smaller record batches, or as Parquet"
	for _, stored := range schema.Fields() {
		s.Fields = append(s.Fields, fieldOf(stored))
	}
	guarded := func(i int) (batch arrow.RecordBatch, err error) {
		defer rescue(&err)
		if batch, err = batchAt(i); err != nil {
			return nil, undecodable(err)
		}
		return batch, nil
	}
	s.groups = func(yield func(group, error) bool) {
		for i := 0; ; i++ {
			batch, err := guarded(i)
			if err != nil {
				yield(group{}, err)
			}
			if batch == nil || batch.NumRows() > 0 && !yield(s.recordGroup(batch), nil) {
				return
			}
		}
	}
}

func (s *Scanner) recordGroup(batch arrow.RecordBatch) group {
	return group{rows: int(batch.NumRows()), release: batch.Release, arrays: func(field int) (*arrayCursor, error) {
		var done int64
		return &arrayCursor{memory: s.memory, release: func() {}, next: func(rows int) (arrow.Array, error) {
			done += int64(rows)
			return array.NewSlice(batch.Column(field), done-int64(rows), done), nil
		}}, nil
	}}
}
