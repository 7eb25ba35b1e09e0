package parquet

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// Read reads a whole table, with its history, points and metadata if the file has them.
// It refuses one too large for memory before it takes that memory.
func Read(ctx context.Context, in *file.Input) (schemas.Table, error) {
	s, err := NewScanner(in)
	if err != nil {
		return schemas.Table{}, err
	}
	t, err := s.whole(job.OrBackground(ctx))
	if err == nil {
		t.Points, err = s.points(job.OrBackground(ctx))
	}
	if err == nil {
		t.Metadata, err = s.Metadata()
	}
	if err != nil {
		return schemas.Table{}, s.memory.explain(err)
	}
	t.History = s.History
	return t, nil
}

// whole decodes every group straight into its place in the columns.
func (s *Scanner) whole(ctx context.Context) (t schemas.Table, err error) {
	task := "reading the table"
	if s.Rows > 0 {
		task = fmt.Sprintf("reading a table of %s rows", humanize.Comma(s.Rows))
	}
	s.memory.begin(ctx, task, "make it from fewer rows, with \"krr ingest `Subsample`\"")
	fields := dense.Sequence(len(s.Fields))
	p, err := s.newPass(fields)
	if err != nil {
		return t, err
	}
	var readings []*reading
	for g, err := range s.groups {
		if err != nil {
			return t, err
		}
		r, err := p.start(g)
		if err != nil {
			return t, err
		}
		readings = append(readings, r)
	}
	if t.Columns, err = p.newColumns(p.rows); err != nil {
		return t, err
	}
	err = parallel.Try(ctx, len(readings)*len(fields), func(task int) error {
		r, j := readings[task/len(fields)], task%len(fields)
		return r.fill(j, t.Columns[j].Slice(r.first, r.first+r.rows), 0)
	})
	trimNulls(t.Columns)
	return t, err
}
