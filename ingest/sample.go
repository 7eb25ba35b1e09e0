package ingest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// sample gathers rows from a stream: all of them, the first, or a random few.
//
// A random sample gives each row a random priority and keeps the smallest, so it holds at
// most a few times its size however long the stream. Rows that share a hash as their
// priority are kept or dropped together, which draws whole groups, or draws evenly among
// distinct rows, without remembering them all.
type sample struct {
	head, size int
	// capped says that the size is MaxRows, which need only be met roughly.
	capped bool
	random *rand.Rand
	salt   uint64

	pieces     pieces
	priorities []priority // of the rows held
	bar        priority   // a row above it in either part is out
	seen       map[fingerprint]bool
	held       int
	bytes      float64
	// offered counts the usable rows, looked those of them that were under the bar, and repeats those then dropped as such.
	offered, looked, repeats int64
}

// priority orders groups, and the rows within one.
type priority struct{ group, row uint64 }

func newSample(o Options, head, size int, stream uint64) *sample {
	random := rand.New(rand.NewPCG(o.Seed, stream))
	s := &sample{head: head, size: size, random: random, salt: random.Uint64(),
		bar: priority{math.MaxUint64, math.MaxUint64}, seen: map[fingerprint]bool{}}
	if head+size == 0 && o.MaxRows > 0 {
		s.size, s.capped = o.MaxRows, true
	}
	return s
}

func (s *sample) full() bool { return s.head > 0 && s.held == s.head }

// sampleKeys is the hashes of the rows of a batch. Either may be nil.
type sampleKeys struct {
	whole  []fingerprint // of the features and answers, to drop repeats
	groups []fingerprint // of what rows are drawn together by, or zero for a row that is drawn alone
}

// chooseSampling finds in the first rows what a capped sample must keep together.
func (p *plan) chooseSampling(first pieces, total int64) {
	p.sampleBy = p.one(group)
	if p.MaxRows == 0 || p.Group != "" || p.sampleBy >= 0 || len(first) == 0 {
		return
	}
	for _, i := range p.identifiers() {
		if subjectName.MatchString(p.slots[i].Name) || !distinct(keysOf(first.column(i)).Ints) {
			p.sampleBy = i
			return
		}
	}
	if total > 0 && total <= int64(p.MaxRows) && !p.testApart || p.one(feature) < 0 {
		return
	}
	// Rows that meet by chance are drawn one by one, or whole categories would be lost.
	copies := p.copies(first)
	p.sampleCopies = copies == nil || 100*copies.largest() <= max(len(copies), 1000) && !p.byChance(first, copies)
}

func (p *plan) sampleKeys(b rows) (keys sampleKeys) {
	if p.Unique {
		keys.whole = make([]fingerprint, b.len())
		p.fingerprint(keys.whole, b, p.compared(label))
	}
	switch {
	case p.MaxRows == 0:
	case p.sampleBy >= 0:
		keys.groups = make([]fingerprint, b.len())
		for row, key := range b.columns[p.sampleBy].Ints {
			if !b.columns[p.sampleBy].IsNull(row) {
				keys.groups[row] = fingerprint{uint64(key), 1}
			}
		}
	case p.sampleCopies:
		keys.groups = make([]fingerprint, b.len())
		p.fingerprint(keys.groups, b, p.compared(feature))
	}
	return keys
}

// wants reports whether a row is to be held, for now, and counts it if so.
func (s *sample) wants(keys *sampleKeys, row int) bool {
	if s.full() {
		return false
	}
	var p priority
	switch {
	case s.size == 0:
	case keys.whole != nil:
		p.group = keys.whole[row].with(s.salt).with(0).a
	default:
		p.group = s.random.Uint64()
	}
	if s.capped && keys.groups != nil && keys.groups[row] != (fingerprint{}) {
		p = priority{group: keys.groups[row].with(s.salt).with(0).a, row: p.group}
	}
	if s.offered++; p.group > s.bar.group || p.row > s.bar.row {
		return false
	}
	if s.looked++; keys.whole != nil {
		if s.seen[keys.whole[row]] {
			s.repeats++
			return false
		}
		s.seen[keys.whole[row]] = true
	}
	if s.size > 0 {
		s.priorities = append(s.priorities, p)
	}
	s.held++
	return true
}

// usable returns how many rows there were to draw from. The repeats among those not drawn are estimated.
func (s *sample) usable() int64 {
	return s.offered - int64(math.Round(float64(s.repeats)*float64(s.offered)/float64(max(1, s.looked))))
}

// hold stores the rows of a batch that were wanted.
func (s *sample) hold(b rows, picks []int) {
	if len(picks) == 0 {
		return
	}
	piece := b.take(picks)
	s.pieces, s.bytes = append(s.pieces, piece), s.bytes+piece.size()
}

// maxPieces bounds the pieces of a sample, each of which has some bytes for every column however few its rows.
const maxPieces = 64

// crowded reports whether it is time to thin the sample.
func (s *sample) crowded() bool { return s.held-s.size > s.size/2 || len(s.pieces) > maxPieces }

// lowerBar sets the bar so that the rows under it are as many as the sample's size, or the fewest whole groups that
// reach it. Where those would be too few to hold out, it keeps more groups, and if need be a share of each one's rows.
func (s *sample) lowerBar() {
	sorted := slices.SortedFunc(slices.Values(s.priorities), func(a, b priority) int { return cmp.Compare(a.group, b.group) })
	fewest, n := 0, 0
	if s.capped {
		fewest = min(s.size, max(2*fewestGroups, s.size/500))
	}
	for groups := 0; n < len(sorted) && (n < s.size || groups < fewest); groups++ {
		for first := sorted[n].group; n < len(sorted) && sorted[n].group == first; {
			n++
		}
	}
	if n < len(sorted) {
		s.bar.group = sorted[n-1].group
	}
	if n-s.size > s.size/2 {
		slices.SortFunc(sorted[:n], func(a, b priority) int { return cmp.Compare(a.row, b.row) })
		s.bar.row = sorted[s.size-1].row
	}
}

// thin keeps the rows of least priority, in their order.
func (s *sample) thin() {
	if s.size == 0 || s.held <= s.size {
		return
	}
	s.lowerBar()
	priorities := s.priorities
	s.priorities, s.bytes = nil, 0
	for i, piece := range s.pieces {
		var picks []int
		for row, p := range priorities[:piece.len()] {
			if p.group <= s.bar.group && p.row <= s.bar.row {
				s.priorities, picks = append(s.priorities, p), append(picks, row)
			}
		}
		priorities, s.pieces[i] = priorities[piece.len():], piece.take(picks)
		s.bytes += s.pieces[i].size()
	}
	s.pieces, s.held = slices.DeleteFunc(s.pieces, func(piece rows) bool { return piece.len() == 0 }), len(s.priorities)
	if len(s.pieces) > maxPieces/2 {
		s.pieces = pieces{s.pieces.joined()}
	}
}
