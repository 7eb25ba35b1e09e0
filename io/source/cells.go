package source

import (
	"bytes"
	"errors"
	"strings"
)

// delimiter separates the cells of a line. A space stands for any run of spaces and tabs.
//
// Its methods split text as encoding/csv does, but in place, from any record
// onwards, and with padded cells and lone carriage returns. The text ends with a line end.
type delimiter byte

var (
	errOpenQuote  = errors.New(`a quote (") opens a cell and none closes it; the file may be cut short`)
	errAfterQuote = errors.New(`text follows the quote that closes a cell; a quote inside a quoted cell is written twice ("")`)
)

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func (d delimiter) pads(b byte) bool { return b == ' ' || b == '\t' && d != '\t' }

func (d delimiter) ends(b byte) bool { return b == byte(d) || isLineEnd(b) || d == ' ' && b == '\t' }

func (d delimiter) skipPadding(data []byte, i int) int {
	for d.pads(data[i]) {
		i++
	}
	return i
}

// cell returns the cell at data[i:], without its padding or quotes, and where it ends.
func (d delimiter) cell(data []byte, i int) (cell []byte, end int, err error) {
	if i = d.skipPadding(data, i); data[i] != '"' {
		for end = i; !d.ends(data[end]); {
			end++
		}
		return bytes.TrimSpace(data[i:end]), end, nil
	}
	if end = closingQuote(data, i); end < 0 {
		return nil, i, errOpenQuote
	}
	if cell, end = data[i+1:end], end+1; bytes.IndexByte(cell, '"') >= 0 {
		cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
	}
	if d != ' ' {
		end = d.skipPadding(data, end)
	}
	if !d.ends(data[end]) {
		return nil, i, errAfterQuote
	}
	return cell, end, nil
}

// closingQuote returns the place of the quote that closes the one at data[open], or −1.
func closingQuote(data []byte, open int) int {
	for i := open + 1; ; i += 2 {
		found := bytes.IndexByte(data[i:], '"')
		if found < 0 {
			return -1
		}
		if i += found; i+1 == len(data) || data[i+1] != '"' {
			return i
		}
	}
}

// advance steps from the end of a cell to the next cell, if there are more, or else to the next record.
func (d delimiter) advance(data []byte, end int) (next int, more bool) {
	if d == ' ' {
		if end = d.skipPadding(data, end); !isLineEnd(data[end]) {
			return end, true
		}
	}
	if data[end] == '\r' {
		// A program on Windows may turn its own CRLF into CRCRLF.
		for _, lineEnd := range [...]string{"\r\n", "\r\r\n"} {
			if strings.HasPrefix(view(data[end:]), lineEnd) {
				return end + len(lineEnd), false
			}
		}
	}
	return end + 1, data[end] == byte(d)
}

// record appends the cells of the record at data[i:], and returns where the next
// record starts. After an error that is the next line.
func (d delimiter) record(cells [][]byte, data []byte, i int) (_ [][]byte, next int, err error) {
	for more := true; more; {
		var cell []byte
		if cell, i, err = d.cell(data, i); err != nil {
			return cells, nextLine(data, i), err
		}
		if cells = append(cells, bytes.TrimSpace(cell)); len(cells) > maxColumns {
			return cells, nextLine(data, i), errWide
		}
		i, more = d.advance(data, i)
	}
	return cells, i, nil
}

// nextLine returns where the line after data[i] starts.
func nextLine(data []byte, i int) int {
	for !isLineEnd(data[i]) {
		i++
	}
	next, _ := delimiter(',').advance(data, i)
	return next
}

// isBlank reports whether the line at data[i:] holds only padding and delimiters.
func (d delimiter) isBlank(data []byte, i int) bool {
	for data[i] == byte(d) || d.pads(data[i]) {
		i++
	}
	return isLineEnd(data[i])
}

// lastRecordEnd returns the length of the whole records at the start of data, which may stop anywhere.
func (d delimiter) lastRecordEnd(data []byte) int {
	data = bytes.TrimRight(data, "\r") // its line feed may be still to come
	end := 0                           // of the last stretch outside quotes that has a line end
	for from := 0; ; {
		open := d.openingQuote(data, from)
		if bytes.IndexByte(data[from:open], '\n') >= 0 || bytes.IndexByte(data[from:open], '\r') >= 0 {
			end = open
		}
		if from = closingQuote(data, min(open, len(data)-1)) + 1; from == 0 {
			return bytes.LastIndexAny(data[:end], "\r\n") + 1
		}
	}
}

// openingQuote returns the place of the next quote that starts a cell, or the length of data.
func (d delimiter) openingQuote(data []byte, from int) int {
	for ; d != noQuotes; from++ {
		found := bytes.IndexByte(data[from:], '"')
		if found < 0 {
			break
		}
		from += found
		before := from - 1
		for d != ' ' && before >= 0 && d.pads(data[before]) {
			before--
		}
		if before < 0 || d.ends(data[before]) {
			return from
		}
	}
	return len(data)
}

// noQuotes is the delimiter of formats in which every line is a record.
const noQuotes delimiter = 0

// countLines counts line ends of all three kinds.
func countLines(data []byte) int {
	lines := bytes.Count(data, []byte{'\n'})
	for rest := data; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return lines
		}
		if rest = rest[i+1:]; !bytes.HasPrefix(rest, []byte("\n")) && !bytes.HasPrefix(rest, []byte("\r\n")) {
			lines++
		}
	}
}
