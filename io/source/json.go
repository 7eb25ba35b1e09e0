package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/schemas"
)

var (
	jsonStart      = regexp.MustCompile(`^(\s*(#|//|\x60)[^\n]*\n)*\s*\{\s*"`)
	jsonArrayStart = regexp.MustCompile(`^\s*\[\s*\{\s*"`)
	errNotObject   = errors.New(`it is not one whole JSON object; write an object a line, as "jq -c" does`)
)

// member is a key of a JSON object, and its value as written.
type member struct {
	key   string
	value []byte
}

// splitObject splits an object at its top level. Unlike encoding/json, it takes the NaN and Infinity that Python writes.
func splitObject(line []byte) (members []member, err error) {
	if len(line) < 2 || line[0] != '{' || line[len(line)-1] != '}' {
		return nil, errNotObject
	}
	for rest := bytes.TrimSpace(line[1 : len(line)-1]); len(rest) > 0; {
		var key []byte
		var m member
		key, rest = cutValue(rest, ':')
		if m.key, err = jsonText(key); err != nil {
			return nil, err
		}
		if m.value, rest = cutValue(rest, ','); len(m.value) == 0 {
			return nil, errNotObject
		}
		members = append(members, m)
	}
	return members, nil
}

// cutValue cuts at the first separator outside strings and brackets. The value is empty if those do not close.
func cutValue(text []byte, separator byte) (value, rest []byte) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			i++
		case quoted:
		case b == '[' || b == '{':
			depth++
		case b == ']' || b == '}':
			depth--
		case b == separator && depth == 0:
			return bytes.TrimSpace(text[:i]), text[i+1:]
		}
	}
	if quoted || depth != 0 {
		return nil, nil
	}
	return bytes.TrimSpace(text), nil
}

func jsonText(quoted []byte) (text string, err error) {
	switch n := len(quoted); {
	case !utf8.Valid(quoted):
		return "", fmt.Errorf("%.40q %w", quoted, errNotUTF8)
	case n < 2 || quoted[0] != '"':
		return "", errNotObject
	case quoted[n-1] == '"' && !bytes.ContainsAny(quoted[1:n-1], `\"`):
		return view(quoted[1 : n-1]), nil
	case json.Unmarshal(quoted, &text) != nil:
		return "", errNotObject
	}
	return text, nil
}

// jsonLines reads an object a line. The keys of the first batch are the columns.
type jsonLines struct {
	lines   *lineReader
	fields  []ingest.Field
	place   map[string]int
	objects [][]member
	numbers []int // of their lines
	err     error
}

func openJSON(lines *lineReader) (ingest.Header, reader, error) {
	j := &jsonLines{lines: lines, place: map[string]int{}}
	if j.fill(); len(j.objects) == 0 {
		return ingest.Header{}, nil, j.err
	}
	for _, object := range j.objects {
		for _, m := range object {
			if _, ok := j.place[m.key]; !ok {
				j.place[m.key], j.fields = len(j.fields), append(j.fields, ingest.Field{Name: m.key})
			}
			f := &j.fields[j.place[m.key]]
			if m.value[0] == '{' || m.value[0] == '[' && !f.List && !isList(m.value) {
				f.Aside = "holds nested JSON"
			}
			f.List = f.Aside == "" && (f.List || m.value[0] == '[')
		}
	}
	if len(j.fields) > maxColumns || len(j.fields)*len(j.objects) > 64*batchCells {
		return ingest.Header{}, nil, errors.New("its objects have too many different keys to be the rows of one table")
	}
	return ingest.Header{Fields: j.fields}, j.read, nil
}

// fill splits the next batch of lines.
func (j *jsonLines) fill() {
	for size := 0; size < chunkBytes && len(j.objects)*len(j.fields) < batchCells && j.err == nil; {
		var line []byte
		if line, j.err = j.lines.nextLine(); j.err != nil {
			return
		}
		object, err := splitObject(line)
		if err != nil {
			j.err = fmt.Errorf("line %d: %w", j.lines.line, err)
			return
		}
		j.objects, j.numbers, size = append(j.objects, object), append(j.numbers, j.lines.line), size+len(line)
	}
}

func (j *jsonLines) read(_ context.Context, uses []ingest.Use) (ingest.Batch, error) {
	if len(j.objects) == 0 {
		if j.fill(); len(j.objects) == 0 {
			return ingest.Batch{}, j.err
		}
	}
	builders, quoted := make([]builder, len(j.fields)), make([]bool, len(j.fields))
	for row, object := range j.objects {
		for _, m := range object {
			i, ok := j.place[m.key]
			if !ok {
				return ingest.Batch{}, fmt.Errorf("line %d has the key %q, which the first lines lack; give every object the same keys", j.numbers[row], m.key)
			}
			if uses[i] == ingest.Skip {
				continue
			}
			quoted[i] = quoted[i] || m.value[0] == '"'
			if err := builders[i].addJSON(row, j.fields[i], m.value); err != nil {
				return ingest.Batch{}, fmt.Errorf("line %d: key %q: %.40q %w", j.numbers[row], m.key, m.value, err)
			}
		}
	}
	batch := ingest.Batch{Columns: make([]schemas.Column, len(j.fields))}
	for _, i := range used(uses) {
		b := &builders[i]
		b.lists = j.fields[i].List
		if b.padTo(len(j.objects)); b.bloated() {
			return ingest.Batch{}, fmt.Errorf("key %q %w", j.fields[i].Name, errEmptyLists)
		}
		if batch.Columns[i] = b.column(j.fields[i].Name, len(j.objects)); !quoted[i] {
			batch.Columns[i] = ingest.Retyped(batch.Columns[i])
		}
	}
	j.objects, j.numbers = j.objects[:0], j.numbers[:0]
	return batch, nil
}

func (b *builder) padTo(rows int) {
	for len(b.ends) < rows {
		b.addNull()
	}
}

func (b *builder) addJSON(row int, f ingest.Field, value []byte) error {
	switch b.padTo(row); {
	case len(b.ends) > row:
		return errors.New("is its second value in one object")
	case string(value) == "null" || string(value) == "NaN":
		b.addNull()
	case f.List:
		return b.addList(value, appendList)
	case value[0] == '"':
		text, err := jsonText(value)
		b.addText([]byte(text))
		return err
	case f.Aside == "" && !isValue(value) || !utf8.Valid(value):
		return errors.New("is not a number, a boolean or a string, as on the lines before")
	default:
		b.addText(value)
	}
	return nil
}
