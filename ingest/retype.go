package ingest

import (
	"math"
	"strconv"
	"strings"

	"github.com/krr-toolkit/krr/schemas"
)

// Retyped returns a column of text as whole numbers, numbers or booleans when
// that loses nothing. Codes such as 007 and integers too long to be exact stay text.
func Retyped(c schemas.Column) schemas.Column {
	if c.Type != schemas.Text {
		return c
	}
	if values, ok := parseAll(c, func(s string) (int64, bool) {
		v, err := strconv.ParseInt(s, 10, 64)
		return v, err == nil && !zeroPadded(s)
	}); ok && c.HasValues() {
		return schemas.Column{Name: c.Name, Type: schemas.Int, Ints: values, Null: c.Null}
	}
	if values, ok := parseAll(c, func(s string) (float64, bool) {
		if v, err := strconv.ParseFloat(s, 64); math.IsInf(v, 0) && (err == nil || strings.TrimPrefix(s, "-") == "1e999") {
			return v, true
		}
		v, ok := parseNumber(s)
		return v, ok && !zeroPadded(s) && (math.Abs(v) <= 1<<53 || strings.ContainsAny(s, ".eE"))
	}); ok {
		for i, null := range c.Null {
			if null {
				values[i] = math.NaN()
			}
		}
		return schemas.Floats(c.Name, values)
	}
	if values, ok := parseAll(c, func(s string) (bool, bool) { return s == "true", s == "true" || s == "false" }); ok {
		return schemas.Column{Name: c.Name, Type: schemas.Bool, Bools: values, Null: c.Null}
	}
	return c
}

func parseAll[T any](c schemas.Column, parse func(string) (T, bool)) ([]T, bool) {
	values := make([]T, len(c.Texts))
	for i, text := range c.Texts {
		var ok bool
		if values[i], ok = parse(text); !ok && !c.IsNull(i) {
			return nil, false
		}
	}
	return values, true
}

// parseNumber reads a finite decimal number.
func parseNumber(text string) (float64, bool) {
	if text == "" || strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	v, err := strconv.ParseFloat(text, 64)
	return v, err == nil
}

func zeroPadded(text string) bool {
	return len(text) > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9'
}
