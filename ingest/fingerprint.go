package ingest

import (
	"math"
	"math/bits"
	"slices"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/schemas"
)

// fingerprint is a 128-bit hash of a row, the same in every run. Rows with the
// same fingerprint are taken to be equal.
type fingerprint struct{ a, b uint64 }

func (f fingerprint) with(word uint64) fingerprint {
	return fingerprint{fold(f.a^word, 0x9e3779b97f4a7c15) + f.b, fold(f.b+word+1, 0xd1b54a32d192ed03)}
}

// fold multiplies, and combines the halves of the product.
func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func (f fingerprint) withNumber(v float64) fingerprint {
	return f.with(math.Float64bits(v + 0)) // adding 0 turns −0 into 0
}

func (f fingerprint) withText(text string) fingerprint {
	for i := range len(text) {
		f = f.with(uint64(text[i]))
	}
	return f.with(1 << 8)
}

// compared returns the slots in which a repeated row is the same: the features and the answers.
func (p *plan) compared() (slots []int) {
	for i, s := range p.slots {
		if s.role >= feature && s.role <= label && !p.numbersRows(s) {
			slots = append(slots, i)
		}
	}
	return slots
}

// fingerprints hashes some slots of each row.
func (p *plan) fingerprints(b rows, slots []int) []fingerprint {
	const tile = 512
	prints := make([]fingerprint, b.len())
	parallel.For((b.len()+tile-1)/tile, func(t int) {
		from, to := t*tile, min(b.len(), (t+1)*tile)
		for _, i := range slots {
			p.slots[i].hash(prints[from:to], b.columns[i].Slice(from, to))
		}
	})
	return prints
}

func (s *slot) hash(prints []fingerprint, c schemas.Column) {
	switch {
	case s.role == label || s.categorical || c.Type == schemas.Text:
		for i := range prints {
			if c.IsNull(i) {
				prints[i] = prints[i].withNumber(nan)
			} else {
				prints[i] = prints[i].withText(category(c, i))
			}
		}
	case c.Type == schemas.List:
		for i, f := range prints {
			row := c.Lists.Row(i)
			for len(row) > 0 && row[len(row)-1] == 0 { // sparse rows may or may not be filled out
				row = row[:len(row)-1]
			}
			for _, v := range row {
				f = f.withNumber(v)
			}
			prints[i] = f.with(uint64(len(row)))
		}
	default:
		values, _ := c.Numbers()
		for i, v := range values {
			prints[i] = prints[i].withNumber(v)
		}
	}
}

// repeats counts the rows that repeat an earlier one.
func (p *plan) repeats(all pile, n int) int {
	// Rows that differ in a few of many numbers need no closer look.
	const few = 6
	slots := p.compared()
	if len(slots) > 5*few && p.repeatsIn(slots[len(slots)/2:][:few], all, n) == 0 {
		return 0
	}
	if i := p.one(feature); p.slots[i].width > 5*few && !p.slots[i].Sparse && p.repeatsIn([]int{i}, all.narrowed(i, few), n) == 0 {
		return 0
	}
	return p.repeatsIn(slots, all, n)
}

// narrowed returns the pile with only the first entries of a slot's lists.
func (p pile) narrowed(slot, width int) pile {
	p = slices.Clone(p)
	for i := range p {
		p[i].columns = slices.Clone(p[i].columns)
		lists := &p[i].columns[slot].Lists
		*lists = lists.View(0, 0, lists.Rows, min(width, lists.Cols))
	}
	return p
}

func (p *plan) repeatsIn(slots []int, all pile, n int) int {
	prints := make([][]fingerprint, len(all))
	parallel.For(len(all), func(i int) { prints[i] = p.fingerprints(all[i], slots) })
	// An open table, in which an odd first word marks a place as taken, is several times quicker than a map.
	table, repeats := make([]fingerprint, 2*n), 0
	for _, piece := range prints {
		for _, f := range piece {
			f = f.with(0)
			at, _ := bits.Mul64(f.b, uint64(len(table)))
			for f.a |= 1; table[at].a != 0 && table[at] != f; {
				at = (at + 1) % uint64(len(table))
			}
			if table[at] == f {
				repeats++
			}
			table[at] = f
		}
	}
	return repeats
}
