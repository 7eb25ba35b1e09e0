package parquet

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"runtime/debug"
	"strings"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/krr-toolkit/krr/io/internal/batches"
	"github.com/krr-toolkit/krr/schemas"
)

const (
	pageBytes   = 128 << 10 // stays in cache between its encoding and its writing
	blockValues = 4096      // likewise, with their levels
	groupCells  = 1 << 20   // 8 MB: a reader's threads take a row group each
	// The footer describes every column of every row group, and readers refuse one of over 100 MB.
	// Row groups grow by groupCells for each growthChunks columns written.
	growthChunks = 1 << 12
)

// Write writes a table as Parquet, with its history, points and metadata.
// The same table always gives the same bytes. It does not close w.
func Write(w io.Writer, t schemas.Table) error { return writer{}.write(w, batches.Of(t)) }

// Stream is Write for a table that comes in batches, which must not change once yielded.
// The history, points and metadata are those of the last batch. After an error the file has no footer.
func Stream(w io.Writer, stream iter.Seq2[schemas.Table, error]) error {
	return writer{nullsMayFollow: true}.write(w, stream)
}

// A writer gathers rows into row groups.
type writer struct {
	codec          compress.Compression
	nullsMayFollow bool

	file    *pqfile.Writer
	pending []schemas.Table
	cells   int // in the pending rows
}

func (w writer) write(to io.Writer, stream iter.Seq2[schemas.Table, error]) (err error) {
	out := newSink(to)
	defer func() { err = cmp.Or(out.finish(), err) }()
	var last schemas.Table
	err = batches.Each(stream, func(batch schemas.Table, first bool) error {
		if last = batch; first {
			if err := w.start(out, batch); err != nil {
				return err
			}
		}
		return w.add(batch)
	})
	if err != nil {
		return err
	}
	if err := w.flush(); err != nil {
		return err
	}
	if err := writeMetadata(w.file, out, last); err != nil {
		return err
	}
	return w.file.Close()
}

func (w *writer) start(out io.Writer, t schemas.Table) error {
	var nodes schema.FieldList
	for _, c := range t.Columns {
		nodes = append(nodes, nodeOf(c, w.nullsMayFollow))
	}
	root, err := schema.NewGroupNode("schema", pq.Repetitions.Required, nodes, -1)
	if err != nil {
		return err
	}
	// parquet.thrift asks writers for version 1, whatever features they use.
	w.file, err = pqfile.NewParquetWriterWithError(out, root, pqfile.WithWriterProps(pq.NewWriterProperties(
		pq.WithVersion(pq.V1_0), pq.WithCreatedBy(creator()), pq.WithCompression(w.codec),
		pq.WithDictionaryDefault(false), pq.WithStats(false), pq.WithDataPageSize(pageBytes), pq.WithBatchSize(blockValues))))
	return err
}

func (w *writer) add(t schemas.Table) error {
	width := batches.Width(t)
	for first := 0; first < t.Len(); {
		full := groupCells * (1 + w.file.NumRowGroups()*len(t.Columns)/growthChunks)
		end := min(t.Len(), first+max(1, (full-w.cells)/width))
		w.pending, w.cells = append(w.pending, batches.Slice(t, first, end)), w.cells+(end-first)*width
		if first = end; w.cells+width > full {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush writes the pending rows as a row group.
func (w *writer) flush() error {
	if w.pending == nil {
		return nil
	}
	group, err := w.file.AppendRowGroupChecked()
	if err != nil {
		return err
	}
	for j := range w.file.NumColumns() {
		chunk, err := group.NextColumn()
		for i := 0; i < len(w.pending) && err == nil; i++ {
			err = encode(chunk, w.pending[i].Columns[j])
		}
		if err != nil {
			return err
		}
	}
	w.pending, w.cells = nil, 0
	return group.Close()
}

// creator names this program in the form that parquet.thrift gives.
func creator() string {
	version, build := "0.0.0", "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if number, ok := strings.CutPrefix(module.Version, "v"); ok && module.Path == "github.com/krr-toolkit/krr" {
				version = number
			}
		}
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				build = setting.Value
			}
		}
	}
	return fmt.Sprintf("krr version %s (build %s)", version, build)
}
