package source

import (
	"bytes"
	"regexp"
)

// skipGaps passes over blank lines and comments.
func (p *parser) skipGaps(i, end int) int {
	for i < end && p.data[i]-'0' >= 10 {
		if p.delimiter.isBlank(p.data, i) {
			i = nextLine(p.data, i)
			continue
		}
		if p.data[i] != '#' && !bytes.HasPrefix(p.data[i:], []byte(`""`)) {
			break
		}
		cells, next, err := p.delimiter.record(nil, p.data, i)
		r, n := record{cells: cells}, len(p.columns)
		comment := p.data[i] == '#' && (len(cells) < n || r.extent() > n || n == 1 && p.data[i+1] == ' ')
		if err != nil || !comment && (r.filled() > 0 || n == 1) {
			break
		}
		if i = next; comment {
			p.comments++
		}
	}
	return i
}

var totalsLine = regexp.MustCompile(`(?i)^[\s",;|]*((grand )?totals?|sum):?[ "]*[,;|\t]`)

// withoutTotals returns where the rows end, which is before a last line of totals.
func (p *parser) withoutTotals() int {
	if !p.last {
		return len(p.data)
	}
	rows := bytes.TrimRight(p.data, " \t\r\n,;|")
	start := bytes.LastIndexAny(rows, "\r\n") + 1
	// The word must be new, or it is a category.
	if m := totalsLine.FindSubmatch(p.data[start:]); m != nil && start > 0 && !bytes.Contains(rows[:start], m[1]) && p.delimiter.lastRecordEnd(p.data[:start+1]) == start {
		p.notes = append(p.notes, "skipped the last row, of totals")
		return start
	}
	return len(p.data)
}
