package parquet

import "encoding/json"

// Metadata returns that of [schemas.Table].
func (s *Scanner) Metadata() (metadata map[string]json.RawMessage, err error) {
	err = s.unmarshal(metadataKey, &metadata)
	return metadata, err
}
