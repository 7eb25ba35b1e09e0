package parquet

import (
	"context"
	"fmt"
	"runtime"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// Read reads a whole table, with its history and points if the file has them.
// It refuses one too large for memory before decoding any of it.
func Read(ctx context.Context, in *file.Input) (schemas.Table, error) {
	s, err := NewScanner(in)
	if err != nil {
		return schemas.Table{}, err
	}
	var t schemas.Table
	var points *schemas.Table
	var pointsErr error
	parallel.Do(func() { t, err = s.whole(ctx) }, func() { points, pointsErr = s.points(ctx) })
	if err != nil {
		return schemas.Table{}, err
	}
	t.History, t.Points, t.Metadata = s.history, points, s.Metadata
	return t, pointsErr
}

// whole decodes every group straight into its place in the columns.
func (s *Scanner) whole(ctx context.Context) (schemas.Table, error) {
	fields := make([]int, len(s.Fields))
	for i := range fields {
		fields[i] = i
	}
	p, err := s.newPass(fields)
	if err != nil {
		return schemas.Table{}, err
	}
	readings, err := s.startAll(ctx, p)
	if err != nil {
		return schemas.Table{}, err
	}
	columns := p.newColumns(p.rows)
	err = parallel.Try(ctx, len(readings)*len(fields), func(task int) error {
		r, j := readings[task/len(fields)], task%len(fields)
		return r.fill(j, columns[j].Slice(r.first, r.first+r.rows), 0)
	})
	trimNulls(columns)
	return schemas.Table{Columns: columns}, err
}

// startAll admits the table and starts on each of its groups.
func (s *Scanner) startAll(ctx context.Context, p *pass) ([]*reading, error) {
	var groups []group
	for g, err := range s.groups {
		if err != nil {
			return nil, err
		}
		groups = append(groups, g)
	}
	need := needOf(groups, p.fields)
	if err := job.Admit(ctx, need); err != nil {
		return nil, err
	}
	readings := make([]*reading, len(groups))
	for i, g := range groups {
		var err error
		if readings[i], err = p.start(g); err != nil {
			return nil, err
		}
	}
	// Null and short rows take a whole row of their matrix, which the footer does not count.
	if padded := job.Doubles(p.rows, p.cellsInRow()); padded > need.Bytes {
		need.Bytes = padded
		return readings, job.Admit(ctx, need)
	}
	return readings, nil
}

// needOf counts eight bytes a value, and the buffers of as many cursors as there are threads.
func needOf(groups []group, fields []int) job.Need {
	var rows int64
	var values, working, largest float64
	for _, g := range groups {
		rows += int64(g.rows)
		for _, field := range fields {
			count, buffers := g.size(field)
			values += float64(count)
			working += float64(buffers)
			largest = max(largest, float64(buffers))
		}
	}
	return job.Need{
		Task:   fmt.Sprintf("reading a table of %s rows", humanize.Comma(rows)),
		Bytes:  8*values + min(working, largest*float64(runtime.GOMAXPROCS(0))),
		Remedy: "make it from fewer rows, with \"krr ingest `Subsample`\"",
	}
}
