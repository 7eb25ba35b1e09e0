package text

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"

	"github.com/krr-toolkit/krr/io/internal/batches"
	"github.com/krr-toolkit/krr/schemas"
)

// WriteJSON writes one object a line, at full precision. An infinity is
// Infinity, which Python, pandas and DuckDB read.
func WriteJSON(w io.Writer, t schemas.Table) error { return StreamJSON(w, batches.Of(t)) }

// StreamJSON is WriteJSON for a table that comes in batches.
func StreamJSON(w io.Writer, stream iter.Seq2[schemas.Table, error]) error {
	return batches.Each(stream, func(t schemas.Table, _ bool) error { return writeObjects(w, t) })
}

func writeObjects(w io.Writer, t schemas.Table) error {
	keys := make([][]byte, len(t.Columns))
	for j, name := range t.Names() {
		keys[j] = append(appendString(appendComma(nil, j), name), ':')
	}
	return writeRows(w, t, func(line []byte, i int) []byte {
		line = append(line, '{')
		for j, key := range keys {
			line = append(line, key...)
			switch c := &t.Columns[j]; {
			case c.IsNull(i):
				line = append(line, "null"...)
			case c.Type == schemas.Text:
				line = appendString(line, c.Texts[i])
			default:
				line = appendValue(line, c, i, "Infinity")
			}
		}
		return append(line, '}')
	})
}

func appendString(line []byte, text string) []byte {
	buffer := bytes.NewBuffer(line)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
