package ingest

import (
	"math"
	"math/bits"
	"strconv"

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
	if math.IsNaN(v) {
		v = nan
	}
	return f.with(math.Float64bits(v + 0)) // adding 0 turns −0 into 0
}

func (f fingerprint) withText(text string) fingerprint {
	for i := range len(text) {
		f = f.with(uint64(text[i]))
	}
	return f.with(1 << 8)
}

// compared returns the slots in which a repeated row is the same: the features, and the roles after them up to last.
func (p *plan) compared(last role) (slots []int) {
	for i, s := range p.slots {
		if s.role >= feature && s.role <= last && !p.numbersRows(s) {
			slots = append(slots, i)
		}
	}
	return slots
}

// fingerprint hashes some slots of each row into prints.
func (p *plan) fingerprint(prints []fingerprint, b rows, slots []int) {
	const tile = 512
	parallel.For((b.len()+tile-1)/tile, func(t int) {
		from, to := t*tile, min(b.len(), (t+1)*tile)
		for _, i := range slots {
			p.slots[i].hash(prints[from:to], b.columns[i].Slice(from, to))
		}
	})
}

// hashCell adds one cell to a fingerprint, or one entry if the cell is a list.
func (s *slot) hashCell(f fingerprint, c *schemas.Column, row, entry int) fingerprint {
	switch {
	case c.IsNull(row):
		return f.withNumber(nan)
	case c.Type != schemas.List:
		one := [1]fingerprint{f}
		s.hash(one[:], c.Slice(row, row+1))
		return one[0]
	case entry >= c.Lists.Cols:
		return f.withNumber(0)
	}
	return f.withNumber(c.Lists.At(row, entry))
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

// keysOf replaces the values of a column by their hashes, which are the same for 7, 7.0 and "7".
func keysOf(c schemas.Column) schemas.Column {
	keys := schemas.Ints(c.Name, make([]int64, c.Len()))
	for row := range keys.Ints {
		var f fingerprint
		switch {
		case c.IsNull(row):
			if keys.Null == nil {
				keys.Null = make([]bool, c.Len())
			}
			keys.Null[row] = true
		case c.Type == schemas.Int:
			f = f.with(uint64(c.Ints[row]))
		case c.Type == schemas.Float && whole(c.Floats[row]):
			f = f.with(uint64(int64(c.Floats[row])))
		default:
			f = keyOfText(category(c, row))
		}
		keys.Ints[row] = int64(f.with(0).a)
	}
	return keys
}

func keyOfText(text string) (f fingerprint) {
	if text != "" && text[0] <= '9' {
		if v, err := strconv.ParseInt(text, 10, 64); err == nil {
			return f.with(uint64(v))
		}
	}
	return f.withText(text)
}
