package parquet

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
	"runtime/debug"
	"slices"
	"strings"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/io/internal/batches"
	"github.com/krr-toolkit/krr/schemas"
)

const (
	pageBytes   = 32 << 10 // stays in cache between its encoding and its writing
	blockValues = 4096     // likewise, with their levels
	groupCells  = 1 << 18  // 2 MB: the threads of writers and readers take a row group each
	groupRows   = 1 << 10  // the least in a flat table, or the footer of a wide one would outweigh its numbers
	// The footer describes every column of every row group, and readers refuse one of over 100 MB.
	// Row groups grow by their first size for each growthChunks columns written.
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

	out        io.Writer
	size       int64 // so far
	properties *pq.WriterProperties
	footer     *metadata.FileMetaDataBuilder
	starts     []int64 // of the row groups written

	groups [][]schemas.Table // yet to be written, each in parts; the last is still filling
	cells  int               // in the last
}

func (w *writer) Write(p []byte) (int, error) {
	w.size += int64(len(p))
	return w.out.Write(p)
}

func (w writer) write(out io.Writer, stream iter.Seq2[schemas.Table, error]) error {
	w.out, w.groups = out, make([][]schemas.Table, 1)
	var last schemas.Table
	err := batches.Each(stream, func(batch schemas.Table, first bool) error {
		if last = batch; first {
			if err := w.start(batch); err != nil {
				return err
			}
		}
		w.add(batch)
		return w.flush(len(w.groups) - 1)
	})
	if err == nil && w.cells > 0 {
		err = w.flush(1)
	}
	if err != nil {
		return err
	}
	return w.finish(last)
}

func (w *writer) start(t schemas.Table) error {
	var nodes schema.FieldList
	for _, c := range t.Columns {
		nodes = append(nodes, nodeOf(c, w.nullsMayFollow))
	}
	root, err := schema.NewGroupNode("schema", pq.Repetitions.Required, nodes, -1)
	if err != nil {
		return err
	}
	// parquet.thrift asks writers for version 1, whatever features they use.
	w.properties = pq.NewWriterProperties(pq.WithVersion(pq.V1_0), pq.WithCreatedBy(creator()), pq.WithCompression(w.codec),
		pq.WithDictionaryDefault(false), pq.WithStats(false), pq.WithDataPageSize(pageBytes),
		pq.WithBatchSize(math.MaxInt32)) // so that no page ends within a row
	w.footer = metadata.NewFileMetadataBuilder(schema.NewSchema(root), w.properties, nil)
	_, err = w.Write(parquetMagic)
	return err
}

func (w *writer) add(t schemas.Table) {
	width := batches.Width(t)
	for first := 0; first < t.Len(); {
		last := len(w.groups) - 1
		full := max(groupCells, groupRows*len(t.Columns)) * (1 + (len(w.starts)+last)*len(t.Columns)/growthChunks)
		end := min(t.Len(), first+max(1, (full-w.cells)/width))
		w.groups[last], w.cells = append(w.groups[last], batches.Slice(t, first, end)), w.cells+(end-first)*width
		if first = end; w.cells+width > full {
			w.groups, w.cells = append(w.groups, nil), 0
		}
	}
}

// flush encodes the first n groups side by side, and writes them in order.
func (w *writer) flush(n int) error {
	described, turns := make([]*metadata.RowGroupMetaDataBuilder, n), make([]chan error, n+1)
	for i := range turns {
		turns[i] = make(chan error, 1) // brings the first failure so far
	}
	for i := range described {
		described[i] = w.footer.AppendRowGroup()
	}
	turns[0] <- nil
	parallel.For(n, func(i int) {
		pages := pageBuffers.Get().(*pageBuffer)
		defer pageBuffers.Put(pages)
		pages.Reset()
		err := encodeGroup(pages, described[i], w.properties, w.groups[i])
		if err = cmp.Or(<-turns[i], err); err == nil {
			w.starts = append(w.starts, w.size)
			_, err = w.Write(pages.Bytes())
		}
		turns[i+1] <- err
	})
	w.groups = slices.Delete(w.groups, 0, n)
	return <-turns[n]
}

// finish writes the footer, with the metadata of t.
func (w *writer) finish(t schemas.Table) error {
	if err := w.addMetadata(t); err != nil {
		return err
	}
	footer, err := w.footer.Finish()
	if err != nil {
		return err
	}
	for i, group := range footer.RowGroups { // each was encoded as if the file began with it
		group.FileOffset, group.Ordinal = &w.starts[i], nil
		for _, column := range group.Columns {
			column.MetaData.DataPageOffset += w.starts[i]
			column.FileOffset = 0 // as parquet.thrift asks
		}
	}
	encoded, err := footer.Serialize(context.Background())
	if err == nil {
		_, err = w.Write(append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), parquetMagic...))
	}
	return err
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
