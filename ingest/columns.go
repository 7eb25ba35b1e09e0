package ingest

import (
	"strings"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// rows is some rows, with a column for each slot of the plan.
type rows struct {
	columns    []schemas.Column
	seq        []int64 // each row's place among all the rows read, from 0
	source     string  // where they came from
	start      int64   // the place of that source's first row
	testSource bool
}

func (b rows) len() int { return len(b.seq) }

// take returns the given rows, sharing no memory with the others.
func (b rows) take(picks []int) rows {
	if len(picks) == b.len() {
		return b
	}
	out := rows{columns: make([]schemas.Column, len(b.columns)), seq: schemas.Ints("", b.seq).Take(picks).Ints}
	for i, c := range b.columns {
		if c.Len() == 0 {
			continue
		}
		out.columns[i] = c.Take(picks)
		for j, text := range out.columns[i].Texts {
			out.columns[i].Texts[j] = strings.Clone(text)
		}
	}
	return out
}

// size returns about how many bytes the rows hold.
func (b rows) size() float64 {
	size := 8 * len(b.seq)
	for _, c := range b.columns {
		size += 8*(len(c.Floats)+len(c.Ints)+len(c.Lists.Data)) + 16*len(c.Texts)
		for _, text := range c.Texts {
			size += len(text)
		}
	}
	return float64(size)
}

// pieces is rows in batches.
type pieces []rows

func (p pieces) column(slot int) schemas.Column {
	parts := make([]schemas.Column, len(p))
	for i, b := range p {
		parts[i] = b.columns[slot]
	}
	return Concat(parts)
}

func (p pieces) seq() []int64 {
	seq := make([]int64, 0, p.starts()[len(p)])
	for _, b := range p {
		seq = append(seq, b.seq...)
	}
	return seq
}

// starts returns the number of rows before each piece, and then the number of all.
func (p pieces) starts() []int {
	starts := make([]int, len(p)+1)
	for i, piece := range p {
		starts[i+1] = starts[i] + piece.len()
	}
	return starts
}

func (p pieces) place(row int) int64 { return p.seq()[row] }

// joined returns the rows in one piece.
func (p pieces) joined() rows {
	all := rows{columns: make([]schemas.Column, len(p[0].columns)), seq: p.seq()}
	for slot := range all.columns {
		all.columns[slot] = p.column(slot)
	}
	return all
}

func hasValues(c schemas.Column) bool {
	for i := range c.Len() {
		if !c.IsNull(i) {
			return true
		}
	}
	return false
}

// commonType returns the narrowest type that holds the values of all the parts.
func commonType(parts []schemas.Column) schemas.Type {
	common, seen := parts[0].Type, false
	for _, c := range parts {
		switch {
		case !hasValues(c):
		case !seen || c.Type == common:
			common, seen = c.Type, true
		case c.Type >= schemas.Text || common >= schemas.Text:
			common = schemas.Text
		default:
			common = schemas.Float
		}
	}
	return common
}

// Concat joins the parts of a column end to end, in the narrowest type that
// holds them all. Short lists are filled with zeros.
func Concat(parts []schemas.Column) schemas.Column {
	if len(parts) == 1 {
		return parts[0]
	}
	n, width := 0, 0
	for _, c := range parts {
		n, width = n+c.Len(), max(width, c.Lists.Cols)
	}
	out := blank(parts[0].Name, commonType(parts), n, width)
	at := 0
	for _, c := range parts {
		if c.Type == out.Type && c.Null == nil && c.Type != schemas.List && c.Len() > 0 {
			copyTo(out.Slice(at, n), c)
		} else {
			convertTo(&out, at, c)
		}
		at += c.Len()
	}
	return out
}

func blank(name string, t schemas.Type, n, width int) schemas.Column {
	switch t {
	case schemas.Float:
		return schemas.Floats(name, make([]float64, n))
	case schemas.Int:
		return schemas.Ints(name, make([]int64, n))
	case schemas.Bool:
		return schemas.Bools(name, make([]bool, n))
	case schemas.Text:
		return schemas.Texts(name, make([]string, n))
	}
	return schemas.Lists(name, dense.New(n, width))
}

func copyTo(dst, src schemas.Column) {
	copy(dst.Floats, src.Floats)
	copy(dst.Ints, src.Ints)
	copy(dst.Bools, src.Bools)
	copy(dst.Texts, src.Texts)
}

// convertTo writes c into out from row at, one value at a time.
func convertTo(out *schemas.Column, at int, c schemas.Column) {
	if out.Type == schemas.Float {
		values, _ := c.Numbers()
		copy(out.Floats[at:], values)
		return
	}
	for i := range c.Len() {
		switch {
		case c.IsNull(i):
			if out.Null == nil {
				out.Null = make([]bool, out.Len())
			}
			out.Null[at+i] = true
		case out.Type == schemas.Int:
			out.Ints[at+i] = c.Ints[i]
		case out.Type == schemas.Bool:
			out.Bools[at+i] = c.Bools[i]
		case out.Type == schemas.Text:
			out.Texts[at+i] = c.Text(i)
		default:
			copy(out.Lists.Row(at+i), c.Lists.Row(i))
		}
	}
}
