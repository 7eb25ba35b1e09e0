package ingest

import (
	"context"
	"encoding/json"
	"io"

	"github.com/krr-toolkit/krr/schemas"
)

// Source yields the rows of one table, a batch at a time, from start to end.
type Source interface {
	// Name says where the rows come from, for messages.
	Name() string
	// Header describes the columns. It is called once, before Read.
	Header(ctx context.Context) (Header, error)
	// Read returns the next rows, or io.EOF after the last. There is a use for
	// each field, the same on every call.
	Read(ctx context.Context, uses []Use) (Batch, error)
}

// Header describes a source.
type Header struct {
	Fields []Field
	// Rows is the number of rows, or 0 when only reading them all would tell.
	Rows int64
	// Nameless says that the source has no names for its fields, which have been given some.
	Nameless bool
	// Arrays says that the fields are raw arrays, so a list called x does not make a dataset table.
	Arrays bool
	// Label or Target names the field that the format itself marks as the answer.
	Label, Target string
	// History is how a dataset table was made.
	History schemas.History
	// Metadata is that of [schemas.Table].
	Metadata map[string]json.RawMessage
}

// Field describes a column of a source.
type Field struct {
	Name string
	List bool // a row holds a list of numbers
	// Untyped says that the cells were written as text, so text that spells a number is one.
	Untyped bool
	// Bytes says that the lists hold image bytes, from 0 to 255.
	Bytes bool
	// Sparse says that the lists were written as indices and values. They may stop
	// short, the rest being zeros. If entry 0 is zero throughout, the indices start at 1.
	Sparse bool
	// Answer says that the format marks the column as one to predict, so it is no feature.
	Answer bool
	// Unreadable says that asking for the column would fail.
	Unreadable bool
	// Aside, if set, says why the column is no feature unless it is named as one: "holds dates".
	Aside string
}

// Use is how a column is wanted. A source whose columns have types treats all but Skip alike.
type Use int

// The uses of a column.
const (
	Skip       Use = iota
	AsWritten      // text, with words such as NA left in a text column
	AsCategory     // text, with missing values null
	AsValues       // numbers if the column holds numbers
)

// Batch is some rows of a source.
type Batch struct {
	// Columns has a column for each field, empty for those skipped. The caller
	// may keep them and does not change them. Types may differ between batches.
	Columns []schemas.Column
	// Notes tell what the source passed over: "skipped 2 lines above the table".
	Notes []string
}

// FromTable returns a source of the rows of a table in memory.
func FromTable(name string, t schemas.Table) Source { return &memory{name: name, table: t} }

// arrayName is the column of an array that has no name of its own.
const arrayName = "values"

// FromMatrix returns a source of one array: features, targets or labels, a row for each point.
func FromMatrix(name string, m schemas.Matrix) Source {
	return FromTable(name, schemas.Table{Columns: []schemas.Column{schemas.Lists(arrayName, m)}})
}

// HeaderOf describes the columns of a table.
func HeaderOf(t schemas.Table) Header {
	var h Header
	for _, c := range t.Columns {
		h.Fields = append(h.Fields, Field{Name: c.Name, List: c.Type == schemas.List})
	}
	return h
}

type memory struct {
	name  string
	table schemas.Table
	done  bool
}

func (m *memory) Name() string { return m.name }

func (m *memory) Header(context.Context) (Header, error) {
	m.done = false
	h := HeaderOf(m.table)
	h.Rows, h.History, h.Metadata = int64(m.table.Len()), m.table.History, m.table.Metadata
	return h, m.table.Validate()
}

func (m *memory) Read(context.Context, []Use) (Batch, error) {
	if m.done {
		return Batch{}, io.EOF
	}
	m.done = true
	return Batch{Columns: m.table.Columns}, nil
}
