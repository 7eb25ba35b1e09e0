package source

import (
	"bytes"
	"strings"
)

// spellings are the ways to write a missing value. An empty cell always is one.
type spellings struct {
	// everywhere are missing in any column, and amongNumbers could be a category elsewhere.
	everywhere, amongNumbers map[string]bool
	// numeric says that some spelling is a number, such as -999.
	numeric bool
}

var usualMissing = spellings{
	everywhere:   setOf(strings.Fields("NA na N/A n/a N/a NaN nan NAN -nan -NaN NULL null Null <NA> NaT #N/A #NA ? \\N")),
	amongNumbers: setOf(strings.Fields("na n/a n.a. n.a nan null none nil missing - -- --- – — . .. #div/0! #value! #ref! #num! #name? #null!")),
}

func setOf(words []string) map[string]bool {
	set := map[string]bool{}
	for _, word := range words {
		set[strings.TrimSpace(word)] = true
	}
	return set
}

// spellingsOf returns the user's spellings, or without any the usual ones.
func spellingsOf(words []string) spellings {
	if words == nil {
		return usualMissing
	}
	s := spellings{everywhere: setOf(words)}
	for word := range s.everywhere {
		s.numeric = s.numeric || isNumber([]byte(word))
	}
	return s
}

// certain reports whether a cell is missing whatever its column holds.
func (s spellings) certain(cell []byte) bool {
	return len(cell) == 0 || s.everywhere[string(cell)] || s.numeric && s.everywhere[string(withoutZeros(cell))]
}

// any reports whether a cell is missing if its column holds numbers.
func (s spellings) any(cell []byte) bool {
	return s.certain(cell) || len(cell) < 10 && cell[0]-'0' >= 10 && s.amongNumbers[strings.ToLower(view(cell))]
}

// withoutZeros turns -999.00 into -999.
func withoutZeros(cell []byte) []byte {
	if short := bytes.TrimRight(cell, "0"); bytes.HasSuffix(short, []byte(".")) || bytes.HasSuffix(short, []byte(",")) {
		return short[:len(short)-1]
	}
	return cell
}

// isNumber reports whether a cell is a number with either decimal mark.
func isNumber(cell []byte) bool {
	_, _, ok := number(cell, '.')
	if !ok {
		_, _, ok = number(cell, ',')
	}
	return ok
}
