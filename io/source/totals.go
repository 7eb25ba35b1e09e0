package source

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"
)

// summedColumns is how many of the first columns are added up, to check a row of totals against.
const summedColumns = 32

// sums holds the total and the count of the numbers in each of the first columns.
type sums [summedColumns]struct{ total, count float64 }

func (s *sums) add(other *sums) {
	for j := range s {
		s[j].total, s[j].count = s[j].total+other[j].total, s[j].count+other[j].count
	}
}

// sum adds up the columns of numbers that have been parsed.
func (p *parser) sum() {
	for j, c := range p.finished[:min(len(p.finished), summedColumns)] {
		total, count := 0.0, 0
		for _, v := range c.Floats {
			if !math.IsNaN(v) {
				total, count = total+v, count+1
			}
		}
		p.sums[j].total, p.sums[j].count = total, float64(count)
	}
}

var totalsLine = regexp.MustCompile(`(?i)^[\s",;|]*((grand )?totals?|sum|average|mean):?[ "]*[,;|\t]`)

// totalsStart returns where the last two lines or fewer start that could be totals or means.
// Their first word must be new, or it is a category.
func (p *parser) totalsStart() int {
	end := len(p.data)
	for n := 0; p.last && n < 2; n++ {
		rows := bytes.TrimRight(p.data[:end], " \t\r\n,;|")
		start := bytes.LastIndexAny(rows, "\r\n") + 1
		m := totalsLine.FindSubmatch(p.data[start:end])
		if m == nil || bytes.Contains(rows[:start], m[1]) || p.delimiter.lastRecordEnd(p.data[:start+1]) != start {
			break
		}
		end = start
	}
	return end
}

// settleTotals judges the lines that the last chunk held back. A line that does not add up is a row after all.
func (t *delimited) settleTotals(p *parser) (notes []string) {
	start := p.end
	for _, r := range t.delimiter.sample(p.data[start:]) {
		above := t.sums
		above.add(&p.sums)
		word := bytes.Trim(totalsLine.Find(p.data[start+r.start:]), " \t\",;|:")
		if t.addsUp(r, &above) {
			notes = append(notes, fmt.Sprintf("skipped the row %q at the end, which sums up the others", word))
			continue
		}
		notes, p.end = []string{fmt.Sprintf("kept the row %q at the end, which does not sum up the others", word)}, start+r.end
		if t.parseSettled(p); p.err != nil {
			break
		}
	}
	return notes
}

// addsUp reports whether a record sums up the rows above it, to the digits that it shows:
// at least half of its numbers are their column's total, or all are its total or its mean.
func (t *delimited) addsUp(r record, above *sums) bool {
	var numbers, totals, means int
	for j, cell := range r.cells[:min(len(r.cells), len(t.columns), summedColumns)] {
		mark := t.columns[j].mark
		if mark == noMark { // whole numbers may have a mean that is not
			mark = likelier(0, bytes.Count(cell, []byte(",")))
		}
		v, plain, ok := number(cell, mark)
		if !ok || above[j].count < 2 {
			continue
		}
		_, decimals, _ := strings.Cut(cmp.Or(plain, string(cell)), ".")
		near := func(want float64) bool { return math.Abs(v-want) <= 0.5*math.Pow10(-len(decimals))+1e-9*math.Abs(want) }
		switch numbers++; {
		case near(above[j].total) && v != 0, math.Abs(v-above[j].total) < 1e-4*math.Abs(v): // the rows may be shown rounded
			totals++
		case near(above[j].total / above[j].count):
			means++
		}
	}
	return numbers > 0 && (2*totals >= numbers || totals+means == numbers)
}
