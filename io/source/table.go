package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/schemas"
)

// typedByHand lists the columns of the tables that people write themselves. In
// text they are matched in any letter case, and those marked must be numbers.
var typedByHand = map[string]bool{
	"eigenvalue": true, "power": true, "multiplicity": true, "overlap": true, "tail_trace": true, "untrained_error": true,
	"weight": true, "id": false, "mode": false,
}

// ReadTable reads a whole table: Parquet or Arrow with its metadata, or any
// other format with its column types inferred. Its errors do not name the input.
func ReadTable(ctx context.Context, in *file.Input) (schemas.Table, error) {
	return readTable(job.OrBackground(ctx), in, Options{})
}

func readTable(ctx context.Context, in *file.Input, o Options) (schemas.Table, error) {
	if parquet.Is(in) {
		return parquet.Read(ctx, in)
	}
	s := From(in, o)
	defer s.Close()
	table, err := s.readAll(ctx)
	if err != nil && textOption.MatchString(err.Error()) {
		err = fmt.Errorf("%w (those options are for raw data; save this table as plain CSV in UTF-8, or as Parquet)", err)
	}
	return table, err
}

// textOption matches advice that a caller of ReadTable cannot follow.
var textOption = regexp.MustCompile("`(Delimiter|Decimal|Header|SkipRows|NA|Encoding|Sheet|Drop)`")

func (s *Source) readAll(ctx context.Context) (schemas.Table, error) {
	header, err := s.Header(ctx)
	if err != nil {
		return schemas.Table{}, err
	}
	table, uses := outline(header)
	for i, f := range header.Fields {
		if s.options.matrix && f.Name != "" {
			uses[i] = ingest.AsValues
		}
	}
	parts, memory := make([][]schemas.Column, len(uses)), newAllowance(ctx, "reading the table", "take fewer rows with \"krr ingest `Subsample`\"")
	for rows, cells := 0, 0; ; {
		batch, err := s.Read(ctx, uses)
		if errors.Is(err, io.EOF) {
			break
		}
		width := 0 // a cell of text takes the room of about four numbers
		for i, c := range batch.Columns {
			parts[i], width = append(parts[i], c), width+max(1, c.Lists.Cols, 4*min(1, len(c.Texts)))
		}
		rows, cells = rows+schemas.Table{Columns: batch.Columns}.Len(), max(cells, width)
		if err = cmp.Or(err, ctx.Err(), memory.reserve(2*8*rows*cells)); err != nil {
			return schemas.Table{}, err
		}
	}
	for i, c := range table.Columns {
		if table.Columns[i], err = join(c.Name, parts[i], header.Fields[i]); err != nil {
			return schemas.Table{}, err
		}
	}
	// An unnamed column is pandas' index, or empty.
	table.Columns = slices.DeleteFunc(table.Columns, func(c schemas.Column) bool { return c.Name == "" })
	return table, nil
}

// outline returns the table's columns with no rows, and how to read each.
func outline(header ingest.Header) (schemas.Table, []ingest.Use) {
	var written, known schemas.Table
	for _, f := range header.Fields {
		c := schemas.Column{Name: f.Name}
		if f.List {
			c.Type = schemas.List
		}
		written.Columns = append(written.Columns, c)
		if _, ok := typedByHand[strings.ToLower(c.Name)]; ok {
			c.Name = strings.ToLower(c.Name)
		}
		known.Columns = append(known.Columns, c)
	}
	uses := slices.Repeat([]ingest.Use{ingest.AsWritten}, len(header.Fields))
	if kind := known.Kind(); kind != schemas.KindSpectrum && kind != schemas.KindMeasure {
		return written, uses
	}
	for i, c := range known.Columns {
		if c.Name != written.Columns[i].Name && written.Has(c.Name) {
			known.Columns[i] = written.Columns[i]
		} else if typedByHand[c.Name] {
			uses[i] = ingest.AsValues
		}
	}
	return known, uses
}

// guarded matches the text that CSV output shields from spreadsheets with an apostrophe.
var guarded = regexp.MustCompile(`^'\s*[-=+@].`)

// join makes one column of its parts.
func join(name string, parts []schemas.Column, f ingest.Field) (schemas.Column, error) {
	c, width := schemas.Column{}, 0
	for _, part := range parts {
		if n := part.Lists.Cols; n > 0 && width > 0 && n != width && !f.Sparse {
			return c, fmt.Errorf("column %q has lists of %d numbers and of %d; they must be as long on every row", name, width, n)
		}
		width = max(width, part.Lists.Cols)
	}
	if len(parts) > 0 {
		c = schemas.Concat(parts)
	}
	if c.Name = name; !f.Untyped {
		return c, nil
	}
	for i, text := range c.Texts {
		if strings.HasPrefix(text, "'") && guarded.MatchString(text) {
			c.Texts[i] = text[1:]
		}
	}
	return ingest.Retyped(c), nil
}
