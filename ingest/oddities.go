package ingest

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// extreme is the least or greatest value of a column.
type extreme struct {
	value, next float64 // next is the nearest other value
	row, count  int
}

func (e *extreme) lower(v float64, row int) {
	switch {
	case v < e.value:
		*e = extreme{value: v, next: e.value, row: row, count: 1}
	case v == e.value:
		e.count++
	default:
		e.next = v
	}
}

// extremes returns the least value of each column, and the least of its negatives.
func extremes(x dense.Matrix) (low, high []extreme) {
	low = slices.Repeat([]extreme{{value: math.Inf(1), next: math.Inf(1)}}, x.Cols)
	high = slices.Clone(low)
	const span = 32
	parallel.For((x.Cols+span-1)/span, func(part int) {
		from, to := part*span, min(x.Cols, (part+1)*span)
		low, high := low[from:to], high[from:to]
		for i := range x.Rows {
			for j, v := range x.Row(i)[from:to] {
				if v < low[j].next {
					low[j].lower(v, i)
				}
				if -v < high[j].next {
					high[j].lower(-v, i)
				}
			}
		}
	})
	return low, high
}

// warnOfOddValues tells of codes for missing values, such as −999, and of cells that dwarf the rest of their column.
func (b *builder) warnOfOddValues(x dense.Matrix, blocks []block, wanted bool) {
	const fewestRows, mostWarnings = 20, 5
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(k block) bool { return k.Coding != schemas.CodingNumber })
	if !wanted || x.Rows < fewestRows || len(blocks) == 0 {
		return
	}
	low, high := extremes(x)
	for _, k := range blocks {
		if b.oddColumns < mostWarnings && b.warnOfOddValue(b.slots[k.slot], x.View(0, k.at, x.Rows, 1), low[k.at], high[k.at]) {
			b.oddColumns++
		}
	}
}

// nines matches the usual codes for a missing value, such as 999 and −99.9.
var nines = regexp.MustCompile(`^-?99+(\.9+)?$`)

// isCode reports whether one end of a column is a likely code for a missing value, given the other end.
func (e extreme) isCode(other extreme, text string) bool {
	gap, rest := math.Abs(e.value-e.next), math.Abs(e.next-other.value)
	if nines.MatchString(text) && (e.count > 1 || e.value < 0) && gap > rest {
		return true
	}
	// A power of ten is more often the end of a logarithmic grid.
	return e.count > 1 && whole(e.value) && e.value != 0 && (gap > 5*rest && strings.TrimRight(text, "0") != "1" || e.value <= -9 && e.next >= 0)
}

func (b *builder) warnOfOddValue(s *slot, column dense.Matrix, low, high extreme) bool {
	high.value, high.next = -high.value, -high.next
	for _, ends := range [][2]extreme{{low, high}, {high, low}} {
		e := ends[0]
		if text := strconv.FormatFloat(e.value, 'f', -1, 64); low.next < high.next && e.isCode(ends[1], text) {
			b.step.Warnf("%s is %s on %s, far from its other values; if that means missing, give `NA`=%s", s.title(), text, phrase.Count(e.count, "row"), text)
			return true
		}
	}
	// The bulk is the middle 90% of a sample, about 3 standard deviations wide. A cell 5√n widths away makes that 0.2.
	sample := make([]float64, min(column.Rows, 100))
	for i := range sample {
		sample[i] = column.At(i*column.Rows/len(sample), 0)
	}
	slices.Sort(sample)
	from, to := sample[len(sample)/20], sample[len(sample)-1-len(sample)/20]
	if from-low.value > high.value-to {
		high = low
	}
	if to == from || 20*high.count > column.Rows || math.Abs(high.value-from) < 5*(to-from)*math.Sqrt(float64(column.Rows)/float64(high.count)) || isRounding(to-from, to) {
		return false
	}
	b.step.Warnf("row %d: %s is %g, and most of it lies from %.4g to %.4g, so that cell drowns the others; if it is a mistake, mend it or make it empty",
		b.seq[high.row]+1, s.title(), high.value, from, to)
	return true
}

// warnOfLeaks tells of a feature that numbers the rows class by class.
func (b *builder) warnOfLeaks(labels schemas.Column) {
	order := make([]int, min(labels.Len(), 500))
	for _, k := range b.blocks {
		if k.Coding != schemas.CodingNumber || len(order) < counterRows || b.slots[k.slot].named || b.slots[k.slot].text {
			continue
		}
		if first, _ := b.pieces[0].columns[k.slot].Slice(0, min(b.pieces[0].len(), counterRows)).Numbers(); !serial(first) {
			continue
		}
		for i := range order {
			order[i] = i * labels.Len() / len(order)
		}
		values, _ := b.pieces.column(k.slot).Numbers()
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
		codes := labels.Take(order).Codes()
		runs := slices.Compact(codes)
		if serial(values) && len(runs) > 1 && 5*len(runs) < len(order) && distinct(runs) {
			b.step.Warnf("%s has a different whole number on each row, in order of class, so it gives the class away; if it only numbers the rows, name it in `Drop`", b.slots[k.slot].title())
		}
	}
}

// serial reports whether the values are whole and all different.
func serial(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !whole(v) }) && distinct(values)
}

func distinct[T cmp.Ordered](values []T) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(values)))) == len(values)
}
