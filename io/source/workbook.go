package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/job"
)

// openWorkbook writes a sheet out as CSV, so that it is tidied exactly as text is.
func (s *Source) openWorkbook(ctx context.Context, data io.Reader, unpacked float64) (_ ingest.Header, _ reader, err error) {
	defer func() {
		if failure := recover(); failure != nil { // the library trusts what it reads
			err = damaged(fmt.Errorf("%v", failure))
		}
	}()
	if err := job.Admit(ctx, job.Need{Task: "unpacking the workbook", Bytes: 4 * unpacked, Remedy: "save the sheet as CSV"}); err != nil {
		return ingest.Header{}, nil, err
	}
	limit := int64(unpacked) + 1 // large enough that no part goes to a temporary file
	book, err := excelize.OpenReader(data, excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return ingest.Header{}, nil, damaged(err)
	}
	defer book.Close()
	sheet, err := chooseSheet(book, s.options.Sheet)
	if err != nil {
		return ingest.Header{}, nil, err
	}
	text, err := sheetText(ctx, book, sheet)
	if err != nil {
		return ingest.Header{}, nil, err
	}
	o := s.options
	o.Delimiter, o.Encoding = ',', ""
	return openText(bytes.NewReader(text), o)
}

// sheetRows returns the first rows of a sheet, as they are stored or as they are shown.
func sheetRows(ctx context.Context, book *excelize.File, sheet string, most int, stored bool) (all [][]string, err error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, damaged(err)
	}
	defer rows.Close()
	for cells := 0; len(all) < most && rows.Next(); {
		row, err := rows.Columns(excelize.Options{RawCellValue: stored})
		if err != nil {
			return nil, damaged(err)
		}
		if cells += len(row); cells > maxSheetCells || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), errLargeSheet)
		}
		all = append(all, row)
	}
	return all, nil
}

var errLargeSheet = fmt.Errorf("the sheet has more than the limit of %d cells; save it as CSV", maxSheetCells)

// chooseSheet returns the sheet that is named, or else the one visible sheet that holds a table of numbers.
func chooseSheet(book *excelize.File, name string) (string, error) {
	sheets := book.GetSheetList()
	if name != "" {
		i := slices.IndexFunc(sheets, func(sheet string) bool { return strings.EqualFold(strings.TrimSpace(sheet), strings.TrimSpace(name)) })
		if i < 0 {
			return "", fmt.Errorf("`Sheet`: there is no sheet %q; the sheets are %q", name, sheets)
		}
		return sheets[i], nil
	}
	var best []string
	top := 1
	for _, sheet := range sheets {
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			continue
		}
		rows, _ := sheetRows(context.Background(), book, sheet, sampleRecords, true) // a chart has none
		if rank := tableRank(rows); rank > top {
			best, top = []string{sheet}, rank
		} else if rank == top {
			best = append(best, sheet)
		}
	}
	switch len(best) {
	case 0:
		return "", errors.New("its visible sheets are all empty")
	case 1:
		return best[0], nil
	}
	return "", fmt.Errorf("the sheets %q could each be the table; choose one with `Sheet`", best)
}

// tableRank is 0 for an empty sheet, 1 for notes, 2 for a table of words and 3 for a table with numbers.
func tableRank(rows [][]string) int {
	var filled, wide, numeric int
	for _, row := range rows {
		row = slices.DeleteFunc(row, func(cell string) bool { return cell == "" })
		if filled += len(row); len(row) > 1 {
			wide++
			if slices.ContainsFunc(row, func(cell string) bool { return isNumber([]byte(cell)) }) {
				numeric++
			}
		}
	}
	return min(1, filled) + min(1, wide/2) + min(1, numeric/2)
}

// sheetText returns a sheet as CSV, with its numbers in full precision and its dates and booleans spelt out.
func sheetText(ctx context.Context, book *excelize.File, sheet string) ([]byte, error) {
	rows, err := sheetRows(ctx, book, sheet, excelize.TotalRows, true)
	if err != nil {
		return nil, err
	}
	shown, err := sheetRows(ctx, book, sheet, sampleRecords, false)
	if err != nil {
		return nil, err
	}
	properties, _ := book.GetWorkbookProps()
	spell := spellers(rows, shown, properties.Date1904 != nil && *properties.Date1904)
	left, right := excelize.MaxColumns, 0
	for _, row := range rows {
		if first := slices.IndexFunc(row, func(cell string) bool { return cell != "" }); first >= 0 {
			left, right = min(left, first), max(right, len(row))
		}
	}
	if len(rows)*(right-left) > maxSheetCells {
		return nil, errLargeSheet
	}
	var text []byte
	for _, row := range rows {
		for j := left; j < right; j++ {
			if j > left {
				text = append(text, ',')
			}
			if j < len(row) {
				text = appendCell(text, row[j], spell[j])
			}
		}
		text = append(text, '\n')
	}
	return text, nil
}

func appendCell(text []byte, cell string, spell func(float64) string) []byte {
	if spell != nil {
		if v, err := strconv.ParseFloat(cell, 64); err == nil {
			cell = spell(v)
		}
	}
	if !strings.ContainsAny(cell, "\",\r\n") {
		return append(text, cell...)
	}
	return append(append(append(text, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

// shownDate matches how a number looks when its format is a date's or a time's.
var shownDate = regexp.MustCompile(`\d[-/:]\d|\d\.\d\d?\.\d|\d[年月]|(?i:\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))`)

// spellers returns, for each column that is stored as numbers and shown as dates or booleans, how to write it.
func spellers(stored, shown [][]string, from1904 bool) map[int]func(float64) string {
	spell := map[int]func(float64) string{}
	date := func(serial float64) string {
		moment, _ := excelize.ExcelDateToTime(serial, from1904)
		return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00")
	}
	for i, row := range shown {
		for j, cell := range row[:min(len(row), len(stored[i]))] {
			switch {
			case cell == stored[i][j]:
			case cell == "TRUE" || cell == "FALSE":
				spell[j] = func(v float64) string { return strconv.FormatBool(v != 0) }
			case shownDate.MatchString(cell):
				spell[j] = date
			}
		}
	}
	return spell
}
