package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// maxLevels is the most classes or categories that are coded one-hot.
const maxLevels = 1000

// category returns a value as the name of a category. Accents, booleans and whole numbers have one spelling: +1 and 1.0 are 1.
func category(c schemas.Column, row int) string {
	switch {
	case c.Type == schemas.Text:
		return canonical(c.Texts[row])
	case c.Type == schemas.Float && whole(c.Floats[row]):
		return strconv.FormatInt(int64(c.Floats[row]), 10)
	}
	return c.Text(row)
}

func canonical(text string) string {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return strings.ToLower(text)
	}
	// A code such as 1E3 is no number, but 1.0e+03 is.
	if !strings.ContainsAny(text, ".+") || zeroPadded(text) {
		return norm.NFC.String(text)
	}
	if v, ok := parseNumber(text); ok && whole(v) && math.Abs(v) < 1<<53 {
		return strconv.FormatInt(int64(v), 10)
	}
	return norm.NFC.String(text)
}

func categorySet(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[canonical(strings.TrimSpace(name))] = true
	}
	return set
}

// levelsOf returns the categories of a column in order, and how many rows have
// one. With weights, it looks only at the rows that have some.
func levelsOf(c schemas.Column, weights []float64) (levels []string, filled int) {
	set := map[string]bool{}
	for row := range c.Len() {
		if !c.IsNull(row) && (weights == nil || weights[row] > 0) {
			if c.Type != schemas.Text || !set[c.Texts[row]] {
				set[strings.Clone(category(c, row))] = true
			}
			filled++
		}
	}
	return sortedLevels(set), filled
}

// sortedLevels orders categories by value if they are all numbers, and otherwise as text.
func sortedLevels(set map[string]bool) []string {
	levels, value := slices.Sorted(maps.Keys(set)), map[string]float64{}
	for _, level := range levels {
		v, ok := parseNumber(level)
		if !ok {
			return levels
		}
		value[level] = v
	}
	slices.SortStableFunc(levels, func(a, b string) int { return cmp.Compare(value[a], value[b]) })
	return levels
}

// Codes of rows that have no level.
const (
	codeMissing = -1
	codeUnseen  = -2
)

// codesOf returns each row's place among the levels.
func codesOf(c schemas.Column, levels []string) []int32 {
	place := make(map[string]int32, len(levels))
	for i, level := range levels {
		place[level] = int32(i)
	}
	codes := make([]int32, c.Len())
	for row := range codes {
		var ok bool
		if c.IsNull(row) {
			codes[row] = codeMissing
			continue
		}
		if c.Type == schemas.Text { // most text is its own canonical spelling
			codes[row], ok = place[c.Texts[row]]
		}
		if !ok {
			if codes[row], ok = place[category(c, row)]; !ok {
				codes[row] = codeUnseen
			}
		}
	}
	return codes
}

// spellingOf returns what a level has in common with other ways to type it. The case of a single letter counts.
func spellingOf(level string) string {
	key := strings.TrimSuffix(folded(level), ".")
	if v, number := parseNumber(key); number && math.Abs(v) < 1<<53 {
		return fmt.Sprintf("%b", v) // 3.1 and 3.10 may be one number or two versions
	} else if utf8.RuneCountInString(key) <= 1 {
		return level
	}
	return key
}

// matchSpellings gives each unseen category the one level that is spelt nearly as it is, if there is one.
func matchSpellings(c schemas.Column, levels []string, codes []int32) {
	place := map[string]int32{}
	for i, level := range levels {
		key, code := spellingOf(level), int32(i)
		if _, again := place[key]; again {
			code = codeUnseen
		}
		place[key] = code
	}
	for row, code := range codes {
		if code != codeUnseen {
			continue
		}
		if code, ok := place[spellingOf(category(c, row))]; ok {
			codes[row] = code
		}
	}
}

// checkSpellings refuses levels that are probably one word typed in two ways.
func checkSpellings(s *slot, levels []string) error {
	first := map[string]string{}
	for _, level := range levels {
		key := spellingOf(level)
		if other, ok := first[key]; ok && !s.categorical {
			return fmt.Errorf("%s has both %q and %q; spell them alike, or name it in `Categorical` if they differ", s.title(), other, level)
		}
		first[key] = level
	}
	return nil
}

// checkStrays refuses a lone word among classes that are numbers.
func checkStrays(s *slot, levels []string, codes []int32, seq []int64) error {
	if s.categorical || len(codes) < 20 || !numberLike(levels) {
		return nil
	}
	counts := make([]int, len(levels))
	for _, code := range codes {
		counts[code]++
	}
	for row, code := range codes {
		if _, number := parseNumber(levels[code]); !number && counts[code] == 1 {
			return fmt.Errorf("row %d: %s is %.40q, and its other classes are numbers; mend it, or name the column in `Categorical`", seq[row]+1, s.title(), levels[code])
		}
	}
	return nil
}

// quantity matches a number with a currency before it or a unit after it, and captures those.
var quantity = regexp.MustCompile(`^[-+−]?(\p{Sc}?) ?[-+−]?[.,]?\d[\d.,'\x{a0} ]*(?:[eE][-+]?\d+)?(\D{0,12})$`)

// numberLike reports whether most levels are numbers, bare or all in one unit.
func numberLike(levels []string) bool {
	inUnit := map[string]int{}
	for _, level := range levels {
		if m := quantity.FindStringSubmatch(level); m != nil {
			inUnit[m[1]+m[2]]++
		}
	}
	for unit, n := range inUnit {
		// One-hot columns lose nothing of two values, such as "36 months" and "60 months".
		if 2*n > len(levels) && (unit == "" || n > 2) {
			return true
		}
	}
	return false
}

// fractional reports whether some level is a number with a fraction.
func fractional(levels []string) bool {
	return slices.ContainsFunc(levels, func(level string) bool {
		v, number := parseNumber(level)
		return number && v != math.Trunc(v)
	})
}

// spellsNumbers reports whether a feature's text is to be read as numbers. Where the file has
// types, text is categories, unless it is plainly measurements.
func (s *slot) spellsNumbers(levels []string) bool {
	return numberLike(levels) && (s.Untyped || len(levels) > 20 && fractional(levels))
}

// shortestBits is the length from which text of 0 and 1 is no category.
const shortestBits = 16

// bitsOf reads strings of 0 and 1, all of one length, as lists. It reports whether they are such.
func bitsOf(c schemas.Column, shortest int) (schemas.Column, bool) {
	out := schemas.Column{Name: c.Name, Type: schemas.List, Null: c.Null}
	for row, text := range c.Texts {
		if c.IsNull(row) {
			continue
		}
		if len(text) < shortest || strings.Trim(text, "01") != "" || out.Lists.Cols > 0 && len(text) != out.Lists.Cols {
			return c, false
		}
		if out.Lists.Cols == 0 {
			out.Lists = dense.New(c.Len(), len(text))
		}
		for j := range len(text) {
			out.Lists.Set(row, j, float64(text[j]-'0'))
		}
	}
	return out, true
}

// numbersOf reads a column as numbers, whether stored as such or as text. place numbers the rows from 0, for a message.
func numbersOf(s *slot, c schemas.Column, place func(row int) int64, remedy string) ([]float64, error) {
	if c.Type != schemas.Text {
		return c.Numbers()
	}
	values := make([]float64, c.Len())
	for row, text := range c.Texts {
		var ok bool
		if c.IsNull(row) {
			values[row] = nan
		} else if values[row], ok = parseNumber(strings.TrimSpace(text)); !ok {
			return nil, fmt.Errorf("row %d: %s is %.40q, which is not a plain number; %s", place(row)+1, s.title(), text, remedy)
		}
	}
	return values, nil
}
