package source

import (
	"bytes"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/schemas"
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
	codes := 0
	for word := range s.everywhere {
		if isNumber([]byte(word)) {
			codes++
		}
	}
	if s.numeric = codes > 0; codes == len(s.everywhere) && s.numeric {
		s.amongNumbers = maps.Clone(usualMissing.amongNumbers)
		for word := range usualMissing.everywhere {
			s.amongNumbers[strings.ToLower(word)] = true
		}
	}
	return s
}

// inTyped returns a reader that finds these spellings in the columns that have types.
func (s spellings) inTyped(fields []ingest.Field, read reader) reader {
	var codes []float64
	for word := range s.everywhere {
		if v, _, ok := number([]byte(word), '.'); ok {
			codes = append(codes, v, float64(float32(v)))
		}
	}
	return func(ctx context.Context, uses []ingest.Use) (ingest.Batch, error) {
		batch, err := read(ctx, uses)
		batch.Columns = slices.Clone(batch.Columns)
		for j, c := range batch.Columns {
			if !fields[j].Untyped && uses[j] > ingest.AsWritten {
				batch.Columns[j] = s.mask(c, codes)
			}
		}
		return batch, err
	}
}

// mask returns a column in which the spellings, and the numbers that they stand for, are null.
func (s spellings) mask(c schemas.Column, codes []float64) schemas.Column {
	null := make([]bool, c.Len())
	c.Floats, c.Texts = slices.Clone(c.Floats), slices.Clone(c.Texts)
	for row := range null {
		switch {
		case c.IsNull(row), c.Type == schemas.Int && slices.Contains(codes, float64(c.Ints[row])):
			null[row] = true
		case c.Type == schemas.Float && slices.Contains(codes, c.Floats[row]):
			null[row], c.Floats[row] = true, math.NaN()
		case c.Type == schemas.Text && s.everywhere[c.Texts[row]]:
			null[row], c.Texts[row] = true, ""
		}
	}
	if slices.Contains(null, true) {
		c.Null = null
	}
	return c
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
