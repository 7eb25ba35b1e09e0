package parquet

import (
	"bytes"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/krr-toolkit/krr/io/file"
)

func openArrowFile(data randomAccess) (*Scanner, error) {
	if !endsWith(data, arrowFileMagic[:6]) {
		return nil, errCutShort
	}
	if !arrowFileFits(data) {
		return nil, damaged(errOverclaims)
	}
	reader, err := ipc.NewFileReader(data, ipc.WithBodySizeLimit(data.Size()), ipc.WithAllocator(new(recycler)))
	if err != nil {
		return nil, damaged(err)
	}
	return arrowScanner(reader.Schema(), func(i int) (arrow.RecordBatch, error) {
		if i == reader.NumRecords() {
			return nil, nil
		}
		return reader.RecordBatchAt(i)
	}), nil
}

// arrowFileFits checks the footer, whose length comes before the closing magic, and the messages that it lists.
func arrowFileFits(data randomAccess) bool {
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

func openArrowStream(in *file.Input, size int64) (*Scanner, error) {
	allocator := ipc.WithAllocator(new(recycler))
	messages := ipc.NewMessageReader(in, ipc.WithBodySizeLimit(size), ipc.WithMetadataSizeLimit(size), allocator)
	reader, err := ipc.NewReaderFromMessageReader(checkedMessages{messages, in}, allocator)
	if err != nil {
		return nil, damaged(err)
	}
	read := 0
	return arrowScanner(reader.Schema(), func(i int) (arrow.RecordBatch, error) {
		if i != read {
			return nil, errors.New("an Arrow stream was scanned twice")
		}
		if read++; !reader.Next() {
			return nil, reader.Err()
		}
		batch := reader.RecordBatch()
		batch.Retain() // the collector frees it
		return batch, nil
	}), nil
}

// arrowScanner reads record batches, by index, until one is nil.
func arrowScanner(schema *arrow.Schema, batchAt func(int) (arrow.RecordBatch, error)) *Scanner {
	s := &Scanner{Rows: -1, metadata: schema.Metadata().ToMap()}
	for _, stored := range schema.Fields() {
		f := arrowField(stored.Type)
		f.Name = stored.Name
		s.Fields = append(s.Fields, f)
	}
	guarded := func(i int) (batch arrow.RecordBatch, err error) {
		defer rescue(&err)
		if batch, err = batchAt(i); err != nil {
			return nil, damaged(err)
		}
		return batch, nil
	}
	s.groups = func(yield func(group, error) bool) {
		for i := 0; ; i++ {
			batch, err := guarded(i)
			if err != nil {
				yield(group{}, err)
			}
			if batch == nil || batch.NumRows() > 0 && !yield(recordGroup(batch, s.Fields), nil) {
				return
			}
		}
	}
	return s
}

func recordGroup(batch arrow.RecordBatch, fields []Field) group {
	return group{
		rows:     int(batch.NumRows()),
		inMemory: true,
		open:     func(field int) (*cursor, error) { return arrayCursor(batch.Column(field), fields[field].Type), nil },
		size:     func(int) (values, working int64) { return batch.NumRows(), 0 },
	}
}
