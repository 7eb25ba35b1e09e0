package parquet

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/krr-toolkit/krr/io/internal/batches"
	"github.com/krr-toolkit/krr/schemas"
)

// The keys of a file's metadata.
const (
	versionKey  = "krr.version"
	historyKey  = "krr.history"  // JSON
	metadataKey = "krr.metadata" // JSON
	pointsKey   = "krr.points"   // a Parquet file of its own, in base 64
)

// Readers refuse a footer of over 100 MB. A longer value than maxInFooter lies just before the footer, where they
// pass over it. Its key then ends in placeSuffix, and gives its offset, length and CRC-32.
const (
	maxInFooter = 16 << 20
	placeSuffix = ".at"
)

// addMetadata follows the last row group.
func (w *writer) addMetadata(t schemas.Table) (err error) {
	values := map[string][]byte{versionKey: []byte(strconv.Itoa(schemas.Version))}
	if values[historyKey], err = json.Marshal(append(schemas.History{}, t.History...)); err != nil {
		return err
	}
	if len(t.Metadata) > 0 {
		if values[metadataKey], err = json.Marshal(t.Metadata); err != nil {
			return fmt.Errorf("the table's Metadata: %w", err)
		}
	}
	if t.Points != nil {
		var points bytes.Buffer
		if err := (writer{codec: compress.Codecs.Snappy}).write(&points, batches.Of(*t.Points)); err != nil {
			return err
		}
		values[pointsKey] = base64.StdEncoding.AppendEncode(nil, points.Bytes())
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		if len(value) > maxInFooter {
			at := w.size
			if _, err := w.Write(value); err != nil {
				return err
			}
			key, value = key+placeSuffix, fmt.Append(nil, at, len(value), crc32.ChecksumIEEE(value))
		}
		if err := w.footer.AppendKeyValueMetadata(key, string(value)); err != nil {
			return err
		}
	}
	return nil
}

// value returns the value of a key, or nil. A program that rewrites the file may keep the place of a long value
// and drop the value. It is then absent, as when the program drops all metadata.
func (s *Scanner) value(key string) []byte {
	if value, ok := s.metadata[key]; ok {
		return []byte(value)
	}
	var at, length int64
	var sum uint32
	if _, err := fmt.Sscan(s.metadata[key+placeSuffix], &at, &length, &sum); err != nil || length < 0 || length > s.data.Size() {
		return nil
	}
	value := make([]byte, length)
	if _, err := s.data.ReadAt(value, at); err != nil || crc32.ChecksumIEEE(value) != sum {
		return nil
	}
	return value
}

// readMetadata refuses a newer format, keeps the history, and marks pandas' index.
func (s *Scanner) readMetadata() error {
	text, ok := s.metadata[versionKey]
	if version, err := strconv.Atoi(text); ok && (err != nil || version > schemas.Version) {
		return fmt.Errorf("the table is in format version %s, and this krr reads up to version %d; install a newer krr", text, schemas.Version)
	}
	var pandas struct {
		Index []any `json:"index_columns"`
	}
	_ = json.Unmarshal(s.value("pandas"), &pandas) // other writers leave none
	for i, f := range s.Fields {
		s.Fields[i].Index = slices.Contains(pandas.Index, any(f.Name))
	}
	return s.unmarshal(historyKey, &s.History)
}

// Metadata returns that of [schemas.Table].
func (s *Scanner) Metadata() (metadata map[string]json.RawMessage, err error) {
	err = s.unmarshal(metadataKey, &metadata)
	return metadata, err
}

func (s *Scanner) unmarshal(key string, into any) error {
	if value := s.value(key); value != nil {
		if err := json.Unmarshal(value, into); err != nil {
			return damaged(fmt.Errorf("%s: %w", key, err))
		}
	}
	return nil
}

// points returns the table of points in the metadata, or nil.
func (s *Scanner) points(ctx context.Context) (*schemas.Table, error) {
	encoded := s.value(pointsKey)
	if encoded == nil {
		return nil, nil
	}
	data, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, damaged(fmt.Errorf("%s: %w", pointsKey, err))
	}
	attached := newScanner(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), s.memory)
	if err := attached.openParquet(); err != nil {
		return nil, fmt.Errorf("%s: %w", pointsKey, err)
	}
	points, err := attached.whole(ctx)
	return &points, err
}
