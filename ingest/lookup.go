package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
)

// lookup matches the answers in a source of their own to the rows, by a column that both have.
type lookup struct {
	side             *cursor
	mainKey, sideKey int // slots
	answers          rows
	keys             []int64
	rowOf            map[int64]int // nil if a key repeats: the answers must then be in the order of the rows
	done             int
}

// sharedKey returns the field of each header that names the rows in both, or −1. An identifier comes before any other.
func sharedKey(main, side Header, answers []int) (mainField, sideField int) {
	mainField, sideField = -1, -1
	if main.Nameless || side.Nameless || main.Arrays || side.Arrays || len(side.Fields) < 2 {
		return mainField, sideField
	}
	d, best := directoryOf(main), -1
	for i, f := range side.Fields {
		found := d.matches(f.Name)
		if len(found) != 1 || slices.Contains(answers, i) || f.List || f.Unreadable || main.Fields[found[0]].List || main.Fields[found[0]].Unreadable {
			continue
		}
		rank := 0
		for level, is := range []bool{indexName.MatchString(f.Name), groupingName(f.Name), bare(f.Name) == "id"} {
			if is {
				rank = level + 1
			}
		}
		if rank > best {
			mainField, sideField, best = found[0], i, rank
		}
	}
	return mainField, sideField
}

// lookUp has a side matched by a key, and reports whether there is one.
func (s *stream) lookUp(p *plan, side *cursor) bool {
	mainField, sideField := sharedKey(s.main.header, side.header, side.fields)
	if mainField < 0 || side.sameFile(s.main) {
		return false
	}
	l := &lookup{side: side, mainKey: len(p.slots), sideKey: len(p.slots) + 1}
	p.add(s.main.header, joinKey, mainField)
	p.add(side.header, joinKey, sideField)
	s.main.slots, side.slots, side.fields = append(s.main.slots, l.mainKey), append(side.slots, l.sideKey), append(side.fields, sideField)
	side.uses[sideField] = p.slots[l.sideKey].use()
	s.lookups = append(s.lookups, l)
	return true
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
		b.columns[l.sideKey] = keysOf(b.columns[l.sideKey])
		all = append(all, b)
	}
	if all == nil {
		return l.side.blame(errors.New("it has no rows"))
	}
	l.answers = all.joined()
	l.keys = l.answers.columns[l.sideKey].Ints
	l.rowOf = make(map[int64]int, len(l.keys))
	for row, key := range l.keys {
		l.rowOf[key] = row
	}
	if len(l.rowOf) < len(l.keys) {
		l.rowOf = nil
	} else {
		p.note(fmt.Sprintf("answers matched by %s", p.slots[l.sideKey].title()))
	}
	return nil
}

// match puts each row's answers beside it.
func (l *lookup) match(ctx context.Context, p *plan, b rows) error {
	if l.keys == nil {
		if err := l.load(ctx, p); err != nil {
			return err
		}
	}
	picks, c := make([]int, b.len()), b.columns[l.mainKey]
	for row, key := range keysOf(c).Ints {
		at, ok := l.rowOf[key]
		problem := "which %s lacks; give it a row there, with the answer empty if there is none"
		if l.rowOf == nil {
			at = l.done + row
			ok, problem = at < len(l.keys) && l.keys[at] == key, "and %s has another there; since that column repeats, both files need their rows in one order"
		}
		if !ok {
			return fmt.Errorf("%s: row %d: %s is %.40q, "+problem, b.source, b.seq[row]-b.start+1, p.slots[l.mainKey].title(), c.Text(row), l.side.name())
		}
		picks[row] = at
	}
	l.done += b.len()
	for _, slot := range l.side.slots {
		b.columns[slot] = l.answers.columns[slot].Take(picks)
	}
	return nil
}
