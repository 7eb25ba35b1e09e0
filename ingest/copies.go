package ingest

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/schemas"
)

// firstAlike groups the rows that have one fingerprint.
func firstAlike(prints []fingerprint) partition {
	// An open table of row numbers from 1 is several times quicker than a map.
	first, table := singletons(len(prints)), make([]int32, 2*len(prints))
	for i, f := range prints {
		at, _ := bits.Mul64(f.with(0).a, uint64(len(table)))
		for table[at] != 0 && prints[table[at]-1] != f {
			if at++; at == uint64(len(table)) {
				at = 0
			}
		}
		if table[at] == 0 {
			table[at] = int32(i + 1)
		}
		first[i] = table[at] - 1
	}
	return first
}

// copies groups the rows whose features are the same, or returns nil if there are none.
func (p *plan) copies(all pieces) partition {
	// Rows that differ in a few of many numbers need no closer look.
	const few = 6
	slots := p.compared(feature)
	switch {
	case len(slots) == 0:
		return nil
	case len(slots) > 5*few && p.alikeIn(slots[len(slots)/2:][:few], all) == nil:
		return nil
	case p.slots[slots[0]].width > 5*few && !p.slots[slots[0]].Sparse && p.alikeIn(slots[:1], all.narrowed(slots[0], few)) == nil:
		return nil
	}
	return p.alikeIn(slots, all)
}

// narrowed returns the rows with only the first entries of a slot's lists.
func (p pieces) narrowed(slot, width int) pieces {
	p = slices.Clone(p)
	for i := range p {
		p[i].columns = slices.Clone(p[i].columns)
		lists := &p[i].columns[slot].Lists
		*lists = lists.View(0, 0, lists.Rows, min(width, lists.Cols))
	}
	return p
}

func (p *plan) alikeIn(slots []int, all pieces) partition {
	starts := all.starts()
	prints := make([]fingerprint, starts[len(all)])
	parallel.For(len(all), func(i int) { p.fingerprint(prints[starts[i]:starts[i+1]], all[i], slots) })
	if first := firstAlike(prints); first.count() < len(first) {
		return first
	}
	return nil
}

// byChance reports whether the copies among the first rows are chance meetings of a few discrete
// values: whether at least a third as many remain when each column is shuffled on its own.
func (p *plan) byChance(all pieces, copies partition) bool {
	const enoughRows, enoughRepeats = 50_000, 500
	if n := min(enoughRows, len(copies)); n-copies[:n].count() >= enoughRepeats {
		copies = copies[:n]
	}
	slots, n := p.compared(feature), len(copies)
	repeats := n - copies.count()
	random, starts := rand.New(rand.NewPCG(0, 0)), all.starts()
	// Only the rows that are still alike after one column need a value from the next.
	order, prints := singletons(n), make([]fingerprint, n)
	for _, i := range slots {
		s := p.slots[i]
		for entry := range max(1, s.width) {
			for k := range prints {
				j := k + random.IntN(n-k)
				order[k], order[j] = order[j], order[k]
				piece, _ := slices.BinarySearch(starts, int(order[k])+1)
				prints[k] = s.hashCell(prints[k], &all[piece-1].columns[i], int(order[k])-starts[piece-1], entry)
			}
			var left int
			if prints, left = stillAlike(prints); 3*left < repeats {
				return false
			}
		}
	}
	// Shuffling cannot part the values of a lone measurement, so the sizes of the groups must tell.
	return !replicated(copies) || !slices.ContainsFunc(slots, func(i int) bool { return measured(all.column(i).Slice(0, n), n-repeats) })
}

// stillAlike keeps the fingerprints that occur more than once, and counts the repeats.
func stillAlike(prints []fingerprint) (alike []fingerprint, repeats int) {
	first, shared := firstAlike(prints), make([]bool, len(prints))
	for i, j := range first {
		if int(j) != i {
			shared[i], shared[j] = true, true
			repeats++
		}
	}
	alike = prints[:0]
	for i, f := range prints {
		if shared[i] {
			alike = append(alike, f)
		}
	}
	return alike, repeats
}

// replicated reports whether groups of one size are far commoner than chance allows. If rows are
// drawn independently and fₖ groups have k rows, then k fₖ² ≤ (k + 1) fₖ₋₁ fₖ₊₁ on average (Good, 1953).
func replicated(copies partition) bool {
	f := map[int32]float64{}
	for _, size := range copies.sizes() {
		f[size]++
	}
	for k := range f {
		if k > 1 && f[k] >= 20 && 10*float64(k)*f[k] >= float64(len(copies)) && float64(k)*f[k]*f[k] > 6*float64(k+1)*(f[k-1]+1)*(f[k+1]+1) {
			return true
		}
	}
	return false
}

// measured reports whether a column holds fractions that tell most of some groups apart.
func measured(c schemas.Column, groups int) bool {
	if c.Lists.Cols == 1 {
		c = unlisted(c)
	}
	values := slices.Compact(slices.Sorted(slices.Values(c.Floats)))
	return 2*len(values) > groups && slices.ContainsFunc(values, func(v float64) bool { return v > math.Floor(v) })
}
