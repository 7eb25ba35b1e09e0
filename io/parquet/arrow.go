package parquet

import (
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
	if err := checkArrowFooter(data); err != nil {
		return nil, err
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

// checkArrowFooter finds the footer from its length, which comes before the closing magic.
func checkArrowFooter(data randomAccess) error {
	length, end := make(flatBuffer, 4), data.Size()-10
	if _, err := data.ReadAt(length, end); err != nil {
		return damaged(err)
	}
	size := min(end, int64(length.word(0)))
	footer, err := io.ReadAll(io.NewSectionReader(data, end-size, size))
	if err != nil {
		return damaged(err)
	}
	return flatBuffer(footer).checkSchema(footerSchema)
}

func openArrowStream(in *file.Input) (*Scanner, error) {
	// The schema follows the magic and its own length. One too long to peek at goes unchecked.
	if head, err := in.Peek(8); err == nil {
		if head, err = in.Peek(8 + int(flatBuffer(head).word(4))); err == nil {
			if err := flatBuffer(head[8:]).checkSchema(messageHeader); err != nil {
				return nil, err
			}
		}
	}
	reader, err := ipc.NewReader(in, ipc.WithBodySizeLimit(0), ipc.WithAllocator(new(recycler)))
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
		rows: int(batch.NumRows()),
		open: func(field int) (*cursor, error) { return arrayCursor(batch.Column(field), fields[field].Type), nil },
		size: func(int) (values, working int64) { return batch.NumRows(), 0 },
	}
}
