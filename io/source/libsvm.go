package source

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"regexp"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// libsvmStart matches comments and rows with no entries, and then a row such as "+1 3:0.5".
var libsvmStart = regexp.MustCompile(`^(\s*(#[^\r\n]*|[-+.\deE]+[ \t]*)[\r\n])*\s*[-+]?[\d.][-+.,\deE]*[ \t]+(qid:\d+[ \t]+)?\d+:[-+.\dnN][-+.\w]*\s`)

func isLIBSVM(start []byte) bool { return libsvmStart.Match(start[:min(len(start), 8<<10)]) }

// libsvmRow is a row of a LIBSVM file.
type libsvmRow struct {
	label   float64
	indices []int
	values  []float64
}

// width returns the length of the row written out in full, from index 0.
func (r libsvmRow) width() int {
	if len(r.indices) == 0 {
		return 1
	}
	return r.indices[len(r.indices)-1] + 1
}

// parseLIBSVM reads a line, and reports whether it is a row and not just a comment.
func parseLIBSVM(line []byte) (r libsvmRow, isRow bool, err error) {
	line, _, _ = bytes.Cut(line, []byte{'#'})
	for token := range bytes.FieldsSeq(line) {
		index, value, paired := bytes.Cut(token, []byte{':'})
		if !isRow {
			if r.label, isRow = numberOrMissing(token); !isRow {
				return r, false, fmt.Errorf("the label %.40q is not one number", token)
			}
			continue
		}
		if string(index) == "qid" {
			continue
		}
		at, end := plainNumber(index, 0, noMark)
		v, ok := numberOrMissing(value)
		switch {
		case !paired || !ok || end == 0 || end != len(index) || at < 0 || at != float64(int64(at)):
			return r, false, fmt.Errorf("%.40q is not an index and a value, such as 3:0.5", token)
		case at > maxListLength:
			return r, false, fmt.Errorf("index %.0f is past the limit of %d features", at, maxListLength)
		case len(r.indices) > 0 && int(at) < r.width():
			return r, false, fmt.Errorf("index %.0f follows index %d; the indices of a row must rise", at, r.width()-1)
		}
		r.indices, r.values = append(r.indices, int(at)), append(r.values, v)
	}
	return r, isRow, nil
}

// openLIBSVM takes the leading numbers for classes if the first rows have two, and for targets if they have fractions.
func openLIBSVM(lines *lineReader, start []byte) (ingest.Header, reader, error) {
	header := ingest.Header{Arrays: true, Fields: []ingest.Field{{Name: "label", Answer: true, Untyped: true}, {Name: "features", List: true, Sparse: true}}}
	labels := map[float64]bool{}
	for line := range bytes.Lines(start) {
		label, _, _ := bytes.Cut(bytes.TrimSpace(line), []byte{' '})
		if v, end := plainNumber(label, 0, '.'); end > 0 {
			if labels[v] = true; v != math.Trunc(v) {
				header.Target = "label"
			}
		}
	}
	if header.Target == "" && len(labels) <= 2 {
		header.Label = "label"
	}
	return header, (&libsvm{lines: lines}).read, nil
}

type libsvm struct {
	lines *lineReader
	rows  []libsvmRow // parsed and not yet handed on
	err   error
}

func (l *libsvm) read(context.Context, []ingest.Use) (ingest.Batch, error) {
	n, width := 0, 1
	for ; l.err == nil || n < len(l.rows); n++ {
		if n == len(l.rows) && !l.parseRow() {
			break
		}
		// A row that would make the batch too large waits for the next.
		if n > 0 && (n+1)*max(width, l.rows[n].width(), 16) > batchCells {
			break
		}
		width = max(width, l.rows[n].width())
	}
	if n == 0 {
		return ingest.Batch{}, l.err
	}
	labels, x := make([]float64, n), dense.New(n, width)
	for i, r := range l.rows[:n] {
		labels[i] = r.label
		for k, index := range r.indices {
			x.Set(i, index, r.values[k])
		}
	}
	l.rows = l.rows[n:]
	return ingest.Batch{Columns: []schemas.Column{schemas.Floats("label", labels), schemas.Lists("features", x)}}, nil
}

// parseRow adds a row, or sets the error that ends the rows.
func (l *libsvm) parseRow() bool {
	for {
		var line []byte
		if line, l.err = l.lines.nextLine(); l.err != nil {
			return false
		}
		r, isRow, err := parseLIBSVM(line)
		if err != nil {
			l.err = fmt.Errorf("line %d: %w", l.lines.line, err)
			return false
		}
		if isRow {
			l.rows = append(l.rows, r)
			return true
		}
	}
}
