package source

import (
	"context"
	"io"
	"iter"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/schemas"
)

// openParquet reads Parquet or Arrow IPC, decoding only the columns that are used.
func (s *Source) openParquet(in *file.Input) (ingest.Header, reader, error) {
	scanner, err := parquet.NewScanner(in)
	if err != nil {
		return ingest.Header{}, nil, err
	}
	header := ingest.Header{Rows: max(0, scanner.Rows), History: scanner.History}
	if header.Metadata, err = scanner.Metadata(); err != nil {
		return ingest.Header{}, nil, err
	}
	for _, f := range scanner.Fields {
		field := ingest.Field{Name: f.Name, List: f.Type == schemas.List, Bytes: f.Bytes, Unreadable: f.Unreadable != ""}
		switch {
		case field.Unreadable:
			field.Aside = "holds " + f.Unreadable
		case f.Date:
			field.Aside = "holds dates or times"
		case f.Index:
			field.Aside = "is the table's index"
		}
		header.Fields = append(header.Fields, field)
	}
	var next func() (schemas.Table, error, bool)
	return header, func(ctx context.Context, uses []ingest.Use) (ingest.Batch, error) {
		fields := used(uses)
		if next == nil {
			var stop func()
			next, stop = iter.Pull2(scanner.Scan(ctx, fields))
			s.onClose(stop)
		}
		table, err, ok := next()
		if !ok {
			err = io.EOF
		}
		batch := ingest.Batch{Columns: make([]schemas.Column, len(uses))}
		for j, c := range table.Columns {
			batch.Columns[fields[j]] = c
		}
		return batch, err
	}, nil
}

// used returns the fields that are not skipped.
func used(uses []ingest.Use) (fields []int) {
	for i, use := range uses {
		if use != ingest.Skip {
			fields = append(fields, i)
		}
	}
	return fields
}
