package source

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/ingest"
)

// openWorkbook writes a sheet out as CSV, so that it is tidied exactly as text is.
func openWorkbook(ctx context.Context, archive *zip.Reader, o Options) (ingest.Header, reader, error) {
	book, err := readWorkbook(ctx, archive, o.Decimal)
	if err != nil {
		return ingest.Header{}, nil, err
	}
	chosen, err := book.choose(o.Sheet)
	if err != nil {
		return ingest.Header{}, nil, err
	}
	text, err := book.csv(chosen)
	if err != nil {
		return ingest.Header{}, nil, err
	}
	o.Delimiter, o.Encoding = ',', ""
	return openText(ctx, text, o)
}

// choose returns the sheet that is named, or else the one visible sheet that holds a table of numbers.
func (w *workbook) choose(name string) (sheet, error) {
	if name != "" {
		i := slices.IndexFunc(w.sheets, func(s sheet) bool { return strings.EqualFold(strings.TrimSpace(s.name), strings.TrimSpace(name)) })
		if i < 0 {
			return sheet{}, fmt.Errorf("`Sheet`: there is no sheet %q; the sheets are %q", name, w.sheets)
		}
		return w.sheets[i], nil
	}
	visible := slices.DeleteFunc(slices.Clone(w.sheets), func(s sheet) bool { return s.hidden })
	if len(visible) == 1 {
		return visible[0], nil
	}
	var best []sheet
	top := 1
	for _, s := range visible {
		switch rank, err := w.rank(s); {
		case err != nil:
			return s, err
		case rank > top:
			best, top = []sheet{s}, rank
		case rank == top:
			best = append(best, s)
		}
	}
	switch len(best) {
	case 0:
		return sheet{}, errors.New("its visible sheets are all empty")
	case 1:
		return best[0], nil
	}
	return sheet{}, fmt.Errorf("the sheets %q could each be the table; choose one with `Sheet`", best)
}

// rank is 0 for an empty sheet, 1 for notes, 2 for a table of words and 3 for a table with numbers.
func (w *workbook) rank(s sheet) (int, error) {
	var rows, wide, numeric int
	err := w.eachRow(s, func(_ int, cells []cell) error {
		if rows++; len(cells) > 1 {
			wide++
			if slices.ContainsFunc(cells, func(c cell) bool { return isNumber([]byte(c.text)) }) {
				numeric++
			}
		}
		if rows == sampleRecords {
			return io.EOF
		}
		return nil
	})
	return min(1, rows) + min(1, wide/2) + min(1, numeric/2), err
}

// csv returns a sheet with a line for each row, cut to the columns that hold anything.
func (w *workbook) csv(s sheet) (io.Reader, error) {
	// A span is a row from its first filled column to its last, and where its text ends.
	type span struct{ row, first, last, end int }
	var (
		spans []span
		text  []byte
	)
	left, right := math.MaxInt, 0
	err := w.eachRow(s, func(row int, cells []cell) error {
		first, last := cells[0].column, cells[0].column
		for _, c := range cells {
			text, last = appendCell(appendRun(text, ',', c.column-last), c.text), c.column
		}
		spans, left, right = append(spans, span{row, first, last, len(text)}), min(left, first), max(right, last)
		if row*(right-left+1) > maxSheetCells {
			return fmt.Errorf("the sheet has more than the limit of %d cells; save it as CSV", maxSheetCells)
		}
		// The text is held twice, and a third time while it grows.
		return w.memory.reserve(w.sharedBytes + 3*len(text) + row*(right-left+1) + 64*len(spans))
	})
	if err != nil || len(spans) == 0 {
		return nil, cmp.Or(err, errEmpty)
	}
	padded := make([]byte, 0, len(text)+spans[len(spans)-1].row*(right-left+1))
	var previous span
	for _, s := range spans {
		padded = appendRun(appendRun(padded, '\n', s.row-previous.row-1), ',', s.first-left)
		padded = append(appendRun(append(padded, text[previous.end:s.end]...), ',', right-s.last), '\n')
		previous = s
	}
	return bytes.NewReader(padded), nil
}

func appendRun(text []byte, b byte, n int) []byte {
	for range n {
		text = append(text, b)
	}
	return text
}

func appendCell(text []byte, cell string) []byte {
	if !strings.ContainsAny(cell, "\",\r\n") {
		return append(text, cell...)
	}
	return append(append(append(text, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}
