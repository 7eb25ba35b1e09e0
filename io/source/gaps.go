package source

import (
	"bytes"
	"fmt"
	"math"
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

var totalsLine = regexp.MustCompile(`(?i)^[\s",;|]*((grand )?totals?|sum|average|mean):?[ "]*[,;|\t]`)

// withoutTotals returns where the rows end, which is before any last lines of totals or means.
func (p *parser) withoutTotals() int {
	if !p.last {
		return len(p.data)
	}
	end := len(p.data)
	for range 2 {
		rows := bytes.TrimRight(p.data[:end], " \t\r\n,;|")
		start := bytes.LastIndexAny(rows, "\r\n") + 1
		// The word must be new, or it is a category.
		m := totalsLine.FindSubmatch(p.data[start:end])
		if m == nil || start == 0 || bytes.Contains(rows[:start], m[1]) || p.delimiter.lastRecordEnd(p.data[:start+1]) != start {
			break
		}
		end = start
		p.notes = append(p.notes, fmt.Sprintf("skipped the row %q at the end", m[1]))
	}
	if end < len(p.data) && p.first && !p.addsUp(end) {
		end, p.notes = len(p.data), nil
	}
	return end
}

// addsUp reports whether the record at end has, to within 1%, the sum or the mean of some column above it.
func (p *parser) addsUp(end int) bool {
	sums, counts := make([]float64, len(p.columns)), make([]float64, len(p.columns))
	for i := 0; i <= end; {
		cells, next, _ := p.delimiter.record(nil, p.data, i)
		for j, cell := range cells[:min(len(cells), len(sums))] {
			v, _, ok := number(cell, p.columns[j].mark)
			near := func(want float64) bool { return math.Abs(v-want) <= 0.01*math.Abs(want) }
			if ok && i == end && (near(sums[j]) || near(sums[j]/counts[j])) {
				return true
			} else if ok {
				sums[j], counts[j] = sums[j]+v, counts[j]+1
			}
		}
		i = next
	}
	return false
}
