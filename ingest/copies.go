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
	switch first := p.slots[slots[0]]; {
	case len(slots) > 5*few && p.alikeIn(slots[len(slots)/2:][:few], all) == nil:
		return nil
	case first.width > 5*few && !first.Sparse && p.alikeIn(slots[:1], all.narrowed(slots[0], few)) == nil:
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

// byChance reports whether the repeats among the first n rows are chance meetings of a few
// discrete values: whether at least a third as many remain when each column is shuffled on its own.
func (p *plan) byChance(all pieces, n, repeats int) bool {
	slots := p.compared(feature)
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
	// Shuffling cannot part the values of a lone column, so its resolution must tell.
	lone := p.slots[slots[0]]
	return len(slots) > 1 || lone.width > 1 || lone.text || lone.categorical || coarse(all.column(slots[0]).Slice(0, n), repeats)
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

// coarse reports whether the numbers of a column are rounded enough to repeat by chance, or repeat only in a few values.
func coarse(c schemas.Column, repeats int) bool {
	if c.Type == schemas.List {
		c = unlisted(c)
	}
	values, _ := c.Numbers()
	values = slices.Sorted(slices.Values(values))
	var gaps []float64
	repeated := 0
	for i := 1; i < len(values); i++ {
		if gap := values[i] - values[i-1]; gap > 0 {
			gaps = append(gaps, gap)
		} else if !math.IsNaN(gap) && (i == 1 || values[i-2] < values[i]) {
			repeated++
		}
	}
	slices.Sort(gaps)
	return len(gaps) < 20 || 20*repeated < repeats || gaps[len(gaps)/2] < 20*gaps[0]
}
