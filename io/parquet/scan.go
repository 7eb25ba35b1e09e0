package parquet

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// Scanner reads chosen columns of a Parquet or Arrow IPC file, some rows at a time.
type Scanner struct {
	Fields []Field
	// Rows is the number of rows, or −1 when the format does not say.
	Rows int64
	// History has the steps that made the table, if krr wrote it.
	History schemas.History

	data     *io.SectionReader
	memory   *allocator
	metadata map[string]string
	groups   iter.Seq2[group, error]
	remedy   string // for a group too large for memory
}

func newScanner(data *io.SectionReader, memory *allocator) *Scanner {
	return &Scanner{Rows: -1, data: data, memory: memory, metadata: map[string]string{}}
}

// NewScanner reads the schema of the input, which must stay open while it is scanned.
func NewScanner(in *file.Input) (*Scanner, error) {
	if in == nil || !Is(in) {
		return nil, errors.New(`this is not a Parquet table; if it is raw data, run "krr ingest" on it first`)
	}
	data, err := in.Random()
	if err != nil {
		return nil, err
	}
	s := newScanner(data, &allocator{need: job.Need{Task: "opening the file", Remedy: "convert it to Parquet"}})
	switch {
	case isParquet(in):
		err = s.openParquet()
	case startsWith(in, arrowStreamMagic):
		err = s.openArrowStream(in)
	default:
		err = s.openArrowFile()
	}
	if err != nil {
		return nil, s.memory.explain(err)
	}
	return s, s.readMetadata()
}

// endsWith is false of a file that is too short for its magic to come twice.
func (s *Scanner) endsWith(magic []byte) bool {
	tail := make([]byte, len(magic))
	_, err := s.data.ReadAt(tail, s.data.Size()-int64(len(magic)))
	return err == nil && bytes.Equal(tail, magic) && s.data.Size() > 2*int64(len(magic))
}

// Scan yields the rows in order, in batches that are the caller's to keep, with
// the fields whose indices are given. An Arrow stream can be scanned only once.
func (s *Scanner) Scan(ctx context.Context, fields []int) iter.Seq2[schemas.Table, error] {
	return func(yield func(schemas.Table, error) bool) {
		err := s.scan(job.OrBackground(ctx), fields, func(batch schemas.Table) bool { return yield(batch, nil) })
		if err != nil {
			yield(schemas.Table{}, s.memory.explain(err))
		}
	}
}

func (s *Scanner) scan(ctx context.Context, fields []int, yield func(schemas.Table) bool) error {
	s.memory.begin(ctx, "reading some of its rows", s.remedy)
	p, err := s.newPass(fields)
	if err != nil {
		return err
	}
	for g, err := range s.groups {
		if err != nil {
			return err
		}
		r, err := p.start(g)
		if err != nil {
			return err
		}
		for done, step := 0, p.batchRows(g); done < g.rows; done += step {
			columns, err := p.newColumns(min(step, g.rows-done))
			if err == nil {
				err = parallel.Try(ctx, len(fields), func(j int) error { return r.fill(j, columns[j], done) })
			}
			if err != nil {
				return err
			}
			s.memory.handOver()
			if trimNulls(columns); !yield(schemas.Table{Columns: columns}) {
				return nil
			}
		}
		if g.release != nil {
			g.release()
		}
	}
	return nil
}

// batchRows returns how many of a group's rows make a batch. An open Parquet column holds a page and a
// dictionary, of about a megabyte each. A flat group with less than that in a column is one batch.
func (p *pass) batchRows(g group) int {
	const batchCells, pageRows = 1 << 20, 1 << 18
	if g.matrix != nil && g.rows <= pageRows && !slices.ContainsFunc(p.widths, func(width int) bool { return width > 1 }) {
		return g.rows
	}
	return max(1, batchCells/max(1, p.cellsInRow()))
}
