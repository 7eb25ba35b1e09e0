package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

var (
	arffStart = regexp.MustCompile(`^(\s*%[^\r\n]*[\r\n])*\s*@(?i:relation|attribute)\s`)
	arffType  = regexp.MustCompile(`^[a-zA-Z]*`)

	arffEscapes = map[byte]byte{'n': '\n', 'r': '\r', 't': '\t'}
)

// attribute is a column of an ARFF file.
type attribute struct {
	name    string
	numeric bool
	// levels are the values of a nominal attribute. The first is the one that a sparse row leaves out.
	levels map[string]bool
	first  string
}

// arff reads Weka's format, which OpenML serves.
type arff struct {
	lines      *lineReader
	attributes []attribute
	missing    spellings // the user's, beside the format's own "?"
	err        error
}

func openARFF(lines *lineReader, o Options) (header ingest.Header, _ reader, _ error) {
	r := &arff{lines: lines}
	if o.NA != nil {
		r.missing = spellingsOf(o.NA)
	}
	for {
		line, err := lines.nextLine()
		if errors.Is(err, io.EOF) {
			return header, nil, errors.New("it is ARFF with no @data line; the file may be cut short")
		} else if err != nil {
			return header, nil, err
		}
		keyword, rest, _ := cutARFF(line, " \t")
		switch keyword := strings.ToLower(string(keyword.text)); {
		case keyword == "@data" && len(r.attributes) > 0:
			return header, r.read, nil
		case keyword == "@attribute" && len(r.attributes) == maxColumns:
			return header, nil, errWide
		case keyword == "@attribute":
			field, err := r.declare(rest)
			if err != nil {
				return header, nil, fmt.Errorf("line %d: attribute %.40q %w", lines.line, field.Name, err)
			}
			header.Fields = append(header.Fields, field)
		case line[0] != '%' && line[0] != '@':
			return header, nil, fmt.Errorf("line %d: %.40q is not an @attribute, a comment or @data", lines.line, line)
		}
	}
}

// declare adds the attribute whose name and type are in text.
func (r *arff) declare(text []byte) (ingest.Field, error) {
	name, text, err := cutARFF(text, " \t{")
	a, field := attribute{name: string(name.text)}, ingest.Field{Name: string(name.text)}
	switch kind := strings.ToLower(string(arffType.Find(text))); {
	case err != nil:
		return field, err
	case !utf8.Valid(name.text):
		return field, errNotUTF8
	case kind == "numeric" || kind == "real" || kind == "integer":
		a.numeric = true
	case kind == "date":
		field.Aside = "holds dates or times"
	case kind == "string":
	case bytes.HasPrefix(text, []byte("{")):
		a.levels = map[string]bool{}
		for more := true; more; more = bytes.HasPrefix(text, []byte(",")) {
			var level arffValue
			if level, text, err = cutARFF(text[1:], ",}"); err != nil {
				return field, err
			}
			if len(a.levels) == 0 {
				a.first = string(level.text)
			}
			a.levels[string(level.text)] = true
		}
		if !bytes.HasPrefix(text, []byte("}")) {
			return field, errors.New("has no } after its values; write them all on one line")
		}
	default:
		return field, fmt.Errorf("has the type %.40q; only numeric, nominal, string and date attributes are read", text)
	}
	r.attributes = append(r.attributes, a)
	return field, nil
}

// arffValue is a name or a value, without its quotes.
type arffValue struct {
	text   []byte
	quoted bool
}

// cutARFF cuts the first value from text. Unless it is quoted, it ends at one of stops or at a comment.
func cutARFF(text []byte, stops string) (v arffValue, rest []byte, err error) {
	if text = skipSpace(text); len(text) == 0 || text[0] != '\'' && text[0] != '"' {
		end := 0
		for end < len(text) && strings.IndexByte(stops, text[end]) < 0 && (text[end] != '%' || end > 0 && text[end-1] > ' ') {
			end++
		}
		return arffValue{text: bytes.TrimSpace(text[:end])}, skipSpace(text[end:]), nil
	}
	for i := 1; i < len(text); i++ {
		b := text[i]
		if b == text[0] {
			return arffValue{v.text, true}, skipSpace(text[i+1:]), nil
		}
		if b == '\\' && i+1 < len(text) {
			if i, b = i+1, text[i+1]; arffEscapes[b] != 0 {
				b = arffEscapes[b]
			}
		}
		v.text = append(v.text, b)
	}
	return v, nil, errors.New("has a quote that is never closed")
}

func skipSpace(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// splitDense appends the values of a row, which end at one of stops.
func splitDense(values []arffValue, line []byte, stops string) (_ []arffValue, err error) {
	for more := true; more; {
		var v arffValue
		if v, line, err = cutARFF(line, stops); err != nil {
			return values, err
		}
		values, more = append(values, v), len(line) > 0 && line[0] != '%'
		line = bytes.TrimPrefix(line, []byte(","))
	}
	return values, nil
}

// splitSparse sets the values of a row such as {1 0.5, 3 yes}.
func splitSparse(values []arffValue, line []byte) error {
	for line = skipSpace(line[1:]); !bytes.HasPrefix(line, []byte("}")); line = skipSpace(bytes.TrimPrefix(line, []byte(","))) {
		index, rest, _ := cutARFF(line, " \t,}")
		j, err := strconv.Atoi(view(index.text))
		if err != nil || j < 0 || j >= len(values) {
			return fmt.Errorf("has %.40q where an index from 0 to %d or the closing } should be", line, len(values)-1)
		}
		if values[j], line, err = cutARFF(rest, ",}"); err != nil {
			return err
		}
	}
	if line = skipSpace(line[1:]); len(line) > 0 && line[0] != '%' {
		return errRowWeight
	}
	return nil
}

var errRowWeight = errors.New("ends with a weight in braces; make the weights an attribute, and name it in `TrainWeight`")

// split returns a value for each attribute. zeros are the values that a sparse row leaves out.
func (r *arff) split(values, zeros []arffValue, line []byte) (_ []arffValue, err error) {
	if line[0] == '{' {
		values = append(values, zeros...)
		return values, splitSparse(values, line)
	}
	if values, err = splitDense(values, line, ","); err == nil && len(values) < len(zeros) {
		values, err = splitDense(values[:0], line, ", \t") // Weka lets spaces separate values too
	}
	switch n := len(values); {
	case err != nil || n == len(zeros):
		return values, err
	case n == len(zeros)+1 && len(values[n-1].text) == 0:
		return values[:n-1], nil
	case bytes.HasPrefix(values[n-1].text, []byte("{")):
		return nil, errRowWeight
	}
	return nil, fmt.Errorf("has %s for %s; mend the row (the file may be cut short)", phrase.Count(len(values), "value"), phrase.Count(len(zeros), "attribute"))
}

func (r *arff) read(_ context.Context, uses []ingest.Use) (ingest.Batch, error) {
	zeros, zero := make([]arffValue, len(uses)), []byte("0")
	for j, a := range r.attributes {
		if zeros[j] = (arffValue{[]byte(a.first), a.levels != nil}); a.numeric {
			zeros[j].text = zero
		}
	}
	fields, builders, rows := used(uses), make([]builder, len(uses)), 0
	var values []arffValue
	for size := 0; r.err == nil && size < 4*chunkBytes && rows*len(uses) < 4*batchCells; {
		var line []byte
		if line, r.err = r.lines.nextLine(); r.err != nil || line[0] == '%' {
			continue
		}
		var err error
		if values, err = r.split(values[:0], zeros, line); err != nil {
			r.err = fmt.Errorf("line %d %w", r.lines.line, err)
			break
		}
		if r.err = r.store(builders, fields, values); r.err == nil {
			rows, size = rows+1, size+len(line)
		}
	}
	if rows == 0 {
		return ingest.Batch{}, r.err
	}
	batch := ingest.Batch{Columns: make([]schemas.Column, len(uses))}
	for _, j := range fields {
		if a := r.attributes[j]; a.numeric {
			batch.Columns[j] = schemas.Floats(a.name, builders[j].values[:rows])
		} else {
			batch.Columns[j] = builders[j].column(a.name, rows)
		}
	}
	return batch, nil
}

// store adds a row's values in some fields to their builders.
func (r *arff) store(builders []builder, fields []int, values []arffValue) error {
	for _, j := range fields {
		a, b, v := &r.attributes[j], &builders[j], values[j]
		missing := !v.quoted && string(v.text) == "?" || r.missing.certain(v.text)
		var err error
		switch {
		case a.numeric && missing:
			b.values = append(b.values, math.NaN())
		case a.numeric:
			x, ok := numberOrMissing(v.text)
			if b.values = append(b.values, x); !ok {
				err = errors.New("is not a number; mend it, or give its spelling to `NA`")
			}
		case missing:
			b.addNull()
		case !utf8.Valid(v.text):
			err = errNotUTF8
		case a.levels != nil && !a.levels[string(v.text)]:
			err = errors.New("is not among the attribute's values; mend it, or give its spelling to `NA`")
		default:
			b.addText(v.text)
		}
		if err != nil {
			return fmt.Errorf("line %d: attribute %q: %.40q %w", r.lines.line, a.name, v.text, err)
		}
	}
	return nil
}
