package source

import (
	"bytes"
	"slices"
)

// kind is what a column of text holds.
type kind int

const (
	unknown kind = iota // every cell so far is missing
	numbers
	booleans
	lists
	bitStrings // such as 0110, all of one length
	words
)

// column is what is known of a column of text. A survey only ever adds to it.
type column struct {
	name string
	kind kind
	// mark is the decimal mark. It is noMark until a cell needs one, and stays so if ambiguous.
	mark      byte
	ambiguous bool
	// overlong says that most cells are whole numbers with more digits than a float64 holds.
	overlong bool
}

func (c column) settled() bool {
	return c.kind != unknown && (c.kind != numbers || c.mark != noMark || c.ambiguous)
}

// tally counts the cells of a column by what they could be.
type tally struct {
	of [words + 1]int
	// point and comma count the numbers that can only be read with that decimal mark.
	point, comma int
	// either is the mark in a number that can be read in both ways, such as 1,234.
	either byte
	// bits counts the strings of 0s and 1s that are as long as the first, and padded those that start with 0.
	bits, bitLength, padded int
	overlong                int
	codes                   int // words with digits in them, such as "PC 17599"
}

// exactDigits is the most digits in a whole number that a float64 may hold exactly.
const exactDigits = 16

// addWhole counts a cell that is a number with no decimal mark.
func (t *tally) addWhole(cell []byte) {
	if len(cell) > exactDigits && len(bytes.Trim(cell, "0123456789")) == 0 {
		t.overlong++
	}
	if t.of[numbers] == 0 {
		t.bitLength = len(cell)
	}
	if t.of[numbers]++; len(cell) == t.bitLength && len(bytes.Trim(cell, "01")) == 0 {
		if t.bits++; cell[0] == '0' {
			t.padded++
		}
	}
}

// allBits reports whether the numbers are bit strings. Short ones, such as 100 and 110, need a leading zero to show it.
func (t *tally) allBits() bool {
	return t.bits == t.of[numbers] && (t.bitLength > exactDigits || t.bitLength >= 3 && t.padded > 0 && t.bits > 1)
}

func (t *tally) add(cell []byte, missing spellings) {
	if _, end := plainNumber(cell, 0, noMark); end == len(cell) && !missing.certain(cell) {
		t.addWhole(cell)
		return
	}
	if missing.any(cell) {
		if !missing.certain(cell) {
			t.of[unknown]++
		}
		return
	}
	_, _, byPoint := number(cell, '.')
	// The second reading is slow, and can only succeed too if three digits follow the point.
	byComma := false
	if point := bytes.LastIndexByte(cell, '.'); !byPoint || point < 0 || len(cell)-point <= 5 {
		_, _, byComma = number(cell, ',')
	}
	at := bytes.IndexAny(cell, ".,")
	switch _, isBoolean := boolean(cell); {
	case isBoolean:
		t.of[booleans]++
		return
	case !byPoint && !byComma && isList(cell):
		t.of[lists]++
		return
	case !byPoint && !byComma:
		if t.of[words]++; bytes.ContainsAny(cell, "0123456789") && slices.ContainsFunc(cell, isLetter) {
			t.codes++
		}
		return
	case at < 0:
	case !byComma:
		t.point++
	case !byPoint && cell[0] != '(': // (1,2) may be a pair
		t.comma++
	default:
		t.either = cell[at]
	}
	t.of[numbers]++
}

// kind returns what most cells are. A few words among numbers are faults, not categories,
// but whole numbers among codes are codes too.
func (t *tally) kind() kind {
	best := words
	for _, k := range []kind{lists, numbers} {
		if t.of[k] > 0 && t.of[k] >= t.of[best] {
			best = k
		}
	}
	switch others := t.of[numbers] + t.of[lists] + t.of[words]; {
	case t.of[booleans] > 0 && others == 0:
		return booleans
	case others == 0 && t.of[unknown] == 0:
		return unknown
	case t.of[booleans] > t.of[best], best == numbers && t.codes > 1 && t.point+t.comma == 0 && t.either == 0:
		return words
	case best == numbers && t.allBits():
		return bitStrings
	}
	return best
}

// survey settles what a chunk shows of the columns that are not settled yet.
func (t *delimited) survey(chunk []byte) {
	tallies := make([]tally, len(t.columns))
	var cells [][]byte
	for i := 0; i < len(chunk); {
		var err error
		if cells, i, err = t.delimiter.record(cells[:0], chunk, i); err != nil || len(cells) < len(t.columns) {
			continue
		}
		for j, c := range t.columns {
			if !c.settled() {
				tallies[j].add(cells[j], t.missing)
			}
		}
	}
	for j := range t.columns {
		c := &t.columns[j]
		if c.kind == unknown {
			c.kind = tallies[j].kind()
			c.overlong = c.kind == numbers && 2*tallies[j].overlong > tallies[j].of[numbers]
		}
		if c.kind == numbers {
			t.points, t.commas = t.points+tallies[j].point, t.commas+tallies[j].comma
		}
	}
	for j := range t.columns {
		if c := &t.columns[j]; c.kind == numbers && !c.settled() {
			t.settleMark(c, tallies[j])
		}
	}
}

// settleMark goes by the column's own numbers, then by the other columns', then by the delimiter.
func (t *delimited) settleMark(c *column, own tally) {
	switch {
	case own.point+own.comma > 0:
		c.mark = likelier(own.point, own.comma)
	case (t.points > 0) != (t.commas > 0):
		c.mark = likelier(t.points, t.commas)
	case own.either == 0:
	case t.commas == 0 && (t.delimiter == ',' || own.either == '.' && t.delimiter != ';'):
		c.mark = '.'
	default:
		c.ambiguous = true
	}
}

func likelier(points, commas int) byte {
	if commas > points {
		return ','
	}
	return '.'
}
