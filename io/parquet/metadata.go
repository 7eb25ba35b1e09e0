package parquet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// The keys of a file's metadata.
const (
	versionKey  = "krr.version"
	historyKey  = "krr.history"  // JSON
	metadataKey = "krr.metadata" // JSON
	pointsKey   = "krr.points"   // a Parquet file of its own, in base 64
)

func metadataOf(t schemas.Table) (metadata.KeyValueMetadata, error) {
	history, err := json.Marshal(append(schemas.History{}, t.History...))
	if err != nil {
		return nil, err
	}
	pairs := metadata.KeyValueMetadata{
		{Key: versionKey, Value: new(strconv.Itoa(schemas.Version))},
		{Key: historyKey, Value: new(string(history))},
	}
	if len(t.Metadata) > 0 {
		more, err := json.Marshal(t.Metadata)
		if err := cmp.Or(err, pairs.Append(metadataKey, string(more))); err != nil {
			return nil, err
		}
	}
	if t.Points == nil {
		return pairs, nil
	}
	var points bytes.Buffer
	if err := write(&points, *t.Points, compress.Codecs.Snappy, groupCells); err != nil {
		return nil, err
	}
	err = pairs.Append(pointsKey, base64.StdEncoding.EncodeToString(points.Bytes()))
	return pairs, err
}

// readMetadata refuses a newer format, keeps the history, and marks pandas' index.
func (s *Scanner) readMetadata() error {
	text, ok := s.metadata[versionKey]
	if version, err := strconv.Atoi(text); ok && (err != nil || version > schemas.Version) {
		return fmt.Errorf("the table is in format version %s, and this krr reads up to version %d; install a newer krr", text, schemas.Version)
	}
	if history, ok := s.metadata[historyKey]; ok {
		if err := json.Unmarshal([]byte(history), &s.history); err != nil {
			return damaged(fmt.Errorf("%s: %w", historyKey, err))
		}
	}
	if more, ok := s.metadata[metadataKey]; ok {
		if err := json.Unmarshal([]byte(more), &s.Metadata); err != nil {
			return damaged(fmt.Errorf("%s: %w", metadataKey, err))
		}
	}
	var pandas struct {
		Index []any `json:"index_columns"`
	}
	_ = json.Unmarshal([]byte(s.metadata["pandas"]), &pandas) // other writers leave none
	for i, f := range s.Fields {
		s.Fields[i].Index = slices.Contains(pandas.Index, any(f.Name))
	}
	return nil
}

// History returns the steps that made the table, if krr wrote it.
func (s *Scanner) History() schemas.History { return s.history }

// points returns the table of points in the metadata, or nil.
func (s *Scanner) points(ctx context.Context) (*schemas.Table, error) {
	encoded, ok := s.metadata[pointsKey]
	if !ok {
		return nil, nil
	}
	points, err := decodePoints(ctx, encoded)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pointsKey, err)
	}
	return &points, nil
}

func decodePoints(ctx context.Context, encoded string) (schemas.Table, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return schemas.Table{}, damaged(err)
	}
	s, err := openParquet(bytes.NewReader(data))
	if err != nil {
		return schemas.Table{}, err
	}
	// The points are part of a table that has been admitted; only the machine limits them.
	return s.whole(job.WithMonitor(ctx, job.Monitor{}))
}
