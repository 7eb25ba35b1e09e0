package parquet

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

func openArrowFile(data randomAccess) (*Scanner, error) {
	if !endsWith(data, arrowFileMagic[:6]) {
		return nil, errCutShort
	}
	reader, err := ipc.NewFileReader(data)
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

func openArrowStream(in io.Reader) (*Scanner, error) {
	reader, err := ipc.NewReader(in)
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
