package ingest

import "slices"

// partition is rows in groups, as a forest in which each group's root is its first row.
type partition []int32

func singletons(n int) partition {
	p := make(partition, n)
	for i := range p {
		p[i] = int32(i)
	}
	return p
}

func (p partition) root(i int32) int32 {
	for p[i] != i {
		p[i] = p[p[i]]
		i = p[i]
	}
	return i
}

func (p partition) join(i, j int32) {
	i, j = p.root(i), p.root(j)
	p[max(i, j)] = min(i, j)
}

// joined returns the connected components of two partitions.
func (p partition) joined(other partition) partition {
	p = slices.Clone(p)
	for i, j := range other {
		p.join(int32(i), j)
	}
	return p
}

// count returns the number of groups.
func (p partition) count() (groups int) {
	for i, parent := range p {
		if int(parent) == i {
			groups++
		}
	}
	return groups
}

// sizes returns the size of each group at its first row, and 0 at the others.
func (p partition) sizes() []int32 {
	sizes := make([]int32, len(p))
	for i := range p {
		sizes[p.root(int32(i))]++
	}
	return sizes
}

func (p partition) largest() int { return int(slices.Max(p.sizes())) }

// usable reports whether the groups can be held out in turn: there are enough, and none has most of the rows.
func (p partition) usable() bool { return p.count() >= fewestGroups && 2*p.largest() <= len(p) }
