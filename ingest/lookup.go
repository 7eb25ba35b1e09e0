package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/schemas"
)

// lookup matches the answers in a source of their own to the rows, by columns that both have.
type lookup struct {
	side               *cursor
	mainKeys, sideKeys []int // slots. Those after the first count only if it repeats
	answers            rows
	keys               []int64
	rowOf              map[int64]int // nil if a key repeats: the answers must then be in the order of the rows
	done               int
}

// sharedColumn is the field of one name in the rows and in their answers.
type sharedColumn struct{ main, side, rank int }

// sharedColumns returns the first few columns that could name the rows in both headers, identifiers first.
func sharedColumns(main, side Header, answers []int) (shared []sharedColumn) {
	const most = 4
	if main.Nameless || side.Nameless || main.Arrays || side.Arrays || len(side.Fields) < 2 {
		return nil
	}
	d := directoryOf(main)
	for i, f := range side.Fields {
		found := d.matches(f.Name)
		if len(found) != 1 || slices.Contains(answers, i) || f.List || f.Unreadable || main.Fields[found[0]].List || main.Fields[found[0]].Unreadable {
			continue
		}
		rank := slices.Index([]bool{bare(f.Name) == "id", groupingName(f.Name), indexName.MatchString(f.Name), true}, true)
		shared = append(shared, sharedColumn{found[0], i, rank})
	}
	slices.SortStableFunc(shared, func(a, b sharedColumn) int { return a.rank - b.rank })
	return shared[:min(most, len(shared))]
}

// lookUp has a side matched by a key, and reports whether there is one.
func (s *stream) lookUp(p *plan, side *cursor) bool {
	shared := sharedColumns(s.main.header, side.header, side.fields)
	if side.sameFile(s.main) {
		return false
	} else if len(shared) == 0 {
		s.warnOfUnusedKey(p, side)
		return false
	}
	l := &lookup{side: side}
	for _, c := range shared {
		mainKey, sideKey := len(p.slots), len(p.slots)+1
		p.add(s.main.header, joinKey, c.main)
		p.add(side.header, joinKey, c.side)
		l.mainKeys, l.sideKeys = append(l.mainKeys, mainKey), append(l.sideKeys, sideKey)
		s.main.slots, side.slots, side.fields = append(s.main.slots, mainKey), append(side.slots, sideKey), append(side.fields, c.side)
		side.uses[c.side] = p.slots[sideKey].use()
	}
	s.lookups = append(s.lookups, l)
	return true
}

// warnOfUnusedKey tells of an identifier among the answers that the rows may have under another name.
func (s *stream) warnOfUnusedKey(p *plan, side *cursor) {
	for i, f := range side.header.Fields {
		if groupingName(f.Name) && !slices.Contains(side.fields, i) && !s.main.header.Nameless && !s.main.header.Arrays {
			p.step.Warnf("the answers in %s are matched by order, since %s has no column %q; to match by it, give it that name in both", side.name(), s.main.name(), f.Name)
			return
		}
	}
}

// joinedKeys combines the hashes that some slots hold.
func joinedKeys(columns []schemas.Column, slots []int) []int64 {
	keys := make([]int64, columns[slots[0]].Len())
	for _, slot := range slots {
		for row, key := range columns[slot].Ints {
			keys[row] = int64(fingerprint{uint64(keys[row]), 1}.with(uint64(key)).a)
		}
	}
	return keys
}

// index finds each answer by the first n key columns, and reports whether they tell all apart.
func (l *lookup) index(n int) bool {
	l.keys = joinedKeys(l.answers.columns, l.sideKeys[:n])
	l.rowOf = make(map[int64]int, len(l.keys))
	for row, key := range l.keys {
		l.rowOf[key] = row
	}
	return len(l.rowOf) == len(l.keys)
}

// load reads all the answers.
func (l *lookup) load(ctx context.Context, p *plan) error {
	var all pieces
	for {
		if err := l.side.fill(ctx, p); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		b := rows{columns: make([]schemas.Column, len(p.slots))}
		l.side.hand(p, b, l.side.left)
		for _, slot := range l.sideKeys { // a hash has one type in every batch
			b.columns[slot] = keysOf(b.columns[slot])
		}
		all = append(all, b)
	}
	if all == nil {
		return l.side.blame(errors.New("it has no rows"))
	}
	l.answers = all.joined()
	var titles []string
	for n, slot := range l.sideKeys {
		if titles = append(titles, p.slots[slot].title()); l.index(n + 1) {
			l.mainKeys = l.mainKeys[:n+1]
			p.note("answers matched by " + strings.Join(titles, " and "))
			return nil
		}
	}
	l.rowOf = nil
	return nil
}

// match puts each row's answers beside it.
func (l *lookup) match(ctx context.Context, p *plan, b rows) error {
	if l.keys == nil {
		if err := l.load(ctx, p); err != nil {
			return err
		}
	}
	picks, hashed := make([]int, b.len()), slices.Clone(b.columns)
	for _, slot := range l.mainKeys {
		hashed[slot] = keysOf(b.columns[slot])
	}
	for row, key := range joinedKeys(hashed, l.mainKeys) {
		at, ok := l.rowOf[key]
		problem := "which %s lacks; give it a row there, with the answer empty if there is none"
		if l.rowOf == nil {
			at = l.done + row
			ok, problem = at < len(l.keys) && l.keys[at] == key, "and %s has another there; since that column repeats, both files need their rows in one order"
		}
		if !ok {
			var cells []string
			for _, slot := range l.mainKeys {
				cells = append(cells, fmt.Sprintf("%s is %.40q", p.slots[slot].title(), b.columns[slot].Text(row)))
			}
			return fmt.Errorf("%s: row %d: %s, "+problem, b.source, b.seq[row]-b.start+1, strings.Join(cells, " and "), l.side.name())
		}
		picks[row] = at
	}
	l.done += b.len()
	for _, slot := range l.side.slots {
		b.columns[slot] = l.answers.columns[slot].Take(picks)
	}
	return nil
}
