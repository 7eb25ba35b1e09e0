package ingest

import (
	"math"
	"math/rand/v2"
	"slices"
)

// sample gathers rows from a stream: all of them, the first, or a random few.
//
// A random sample gives each row a random key and keeps the smallest keys, so it
// holds at most a few times its size however long the stream. When repeats are
// dropped the key is a hash of the row, which draws evenly among distinct rows
// without remembering them all.
type sample struct {
	head, size int
	unique     bool
	random     *rand.Rand
	salt       uint64

	pile  pile
	keys  []uint64 // of the rows held
	bar   uint64   // a row with a greater key is out
	seen  map[fingerprint]bool
	held  int
	bytes float64
	// repeats counts the rows dropped as such, which only a sample of every row can know.
	repeats int
}

func newSample(o Options, head, size int, stream uint64) *sample {
	random := rand.New(rand.NewPCG(o.Seed, stream))
	return &sample{head: head, size: size, unique: o.Unique, random: random, salt: random.Uint64(),
		bar: math.MaxUint64, seen: map[fingerprint]bool{}}
}

func (s *sample) full() bool { return s.head > 0 && s.held == s.head }

// wants reports whether the next row is to be held, for now, and counts it if so.
func (s *sample) wants(f fingerprint) bool {
	var key uint64
	switch {
	case s.full():
		return false
	case s.size > 0 && s.unique:
		key = f.with(s.salt).with(0).a
	case s.size > 0:
		key = s.random.Uint64()
	}
	if key > s.bar {
		return false
	}
	if s.unique {
		if s.seen[f] {
			s.repeats++
			return false
		}
		s.seen[f] = true
	}
	if s.size > 0 {
		s.keys = append(s.keys, key)
	}
	s.held++
	return true
}

// hold stores the rows of a batch that were wanted.
func (s *sample) hold(b rows, picks []int) {
	if len(picks) == 0 {
		return
	}
	piece := b.take(picks)
	s.pile, s.bytes = append(s.pile, piece), s.bytes+piece.size()
}

// maxPieces bounds the pieces of a sample, each of which has some bytes for every column however few its rows.
const maxPieces = 64

// crowded reports whether it is time to thin the sample.
func (s *sample) crowded() bool { return s.held-s.size > s.size/2 || len(s.pile) > maxPieces }

// thin keeps the rows with the smallest keys, in their order.
func (s *sample) thin() {
	if s.size == 0 || s.held <= s.size {
		return
	}
	s.bar = slices.Sorted(slices.Values(s.keys))[s.size-1]
	keys := s.keys
	s.keys, s.bytes = nil, 0
	for i, piece := range s.pile {
		var picks []int
		for row, key := range keys[:piece.len()] {
			if key <= s.bar {
				s.keys, picks = append(s.keys, key), append(picks, row)
			}
		}
		keys, s.pile[i] = keys[piece.len():], piece.take(picks)
		s.bytes += s.pile[i].size()
	}
	s.pile, s.held = slices.DeleteFunc(s.pile, func(piece rows) bool { return piece.len() == 0 }), len(s.keys)
	if len(s.pile) > maxPieces/2 {
		s.pile = pile{s.pile.joined()}
	}
}
