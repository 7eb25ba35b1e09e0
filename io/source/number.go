package source

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strings"
	"unsafe"

	"golang.org/x/text/unicode/norm"
)

// noMark stands for the decimal mark of a column that has none yet. Being a digit, it never follows the digits.
const noMark = '0'

// view returns bytes as a string without copying them. It must not outlive a change to them.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// number reads a whole cell as people write numbers with that decimal mark:
// 1,234.5 or 1.234,5, with spaces or apostrophes between the thousands, and with
// the sign typeset, trailing or in brackets. plain is its plain spelling, if that differs.
func number(cell []byte, mark byte) (v float64, plain string, ok bool) {
	if v, end := plainNumber(cell, 0, mark); end == len(cell) && end > 0 {
		if mark == ',' {
			plain = strings.Replace(view(cell), ",", ".", 1)
		}
		return v, plain, true
	}
	if len(cell) == 0 || len(cell) > 100 || isLetter(cell[0]) && cell[0]|0x20 != 'i' {
		return 0, "", false
	}
	sign, digits := splitSign(strings.ReplaceAll(norm.NFKC.String(string(cell)), "−", "-"))
	if strings.EqualFold(digits, "inf") || strings.EqualFold(digits, "infinity") {
		return math.Inf(1 - 2*len(sign)), sign + "Inf", true
	}
	end := strings.IndexAny(digits+"e", "eE"+strings.Trim(string(mark), "0"))
	units, ok := ungroup(digits[:end])
	spelt := []byte(sign + units + digits[end:])
	if v, end = plainNumber(spelt, 0, mark); !ok || end != len(spelt) || end == 0 {
		return 0, "", false
	}
	return v, strings.Replace(string(spelt), ",", ".", 1), true
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }

func splitSign(text string) (sign, rest string) {
	switch last := len(text) - 1; {
	case last < 1:
		return "", text
	case text[0] == '(' && text[last] == ')':
		return "-", text[1:last]
	case text[0] == '-':
		return "-", text[1:]
	case text[last] == '-':
		return "-", text[:last]
	}
	return "", strings.TrimPrefix(text, "+")
}

// ungroup removes the separators from 1,234,567 or, as India groups it, 12,34,567.
func ungroup(text string) (digits string, ok bool) {
	text = strings.ReplaceAll(text, "’", "'")
	at := strings.IndexAny(text, ",.' ")
	if at < 0 {
		return text, !strings.ContainsAny(text, "+-")
	}
	groups := strings.Split(text, text[at:at+1])
	ok = at >= 1 && at <= 3 && text[0] >= '1' && text[0] <= '9' && len(groups[len(groups)-1]) == 3
	for _, group := range groups[1:] {
		ok = ok && (len(group) == 3 || len(group) == 2 && text[at] == ',')
	}
	digits = strings.Join(groups, "")
	return digits, ok && strings.Trim(digits, "0123456789") == ""
}

// boolean reads true or false in any letter case.
func boolean(cell []byte) (v, ok bool) {
	v = bytes.EqualFold(cell, []byte("true"))
	return v, v || bytes.EqualFold(cell, []byte("false"))
}

// numberOrMissing reads a number as programs write it. A missing value is NaN.
func numberOrMissing(token []byte) (float64, bool) {
	if v, end := plainNumber(token, 0, '.'); end == len(token) {
		return v, end > 0
	}
	if usualMissing.any(token) {
		return math.NaN(), true
	}
	v, _, _ := number(token, '.')
	return v, math.IsInf(v, 0)
}

var (
	errNotList = errors.New("is not a list of numbers such as [1, 2.5]")
	errElided  = errors.New(`has "..." where numpy left numbers out in printing it; save the arrays' tolist(), or the table as Parquet, or name the column in ` + "`Drop`")

	// constructor matches what numpy and PyTorch print round their numbers, as in [np.float64(1.5)] and array([1.5], dtype=float32).
	constructor = regexp.MustCompile(`\b((np|numpy)\.\w+|array|tensor)\(|\b(dtype|device|grad_fn|requires_grad)=[^,)]*|\bshape=\([^)]*|\)`)
)

// appendList reads a cell such as [1, 2.5] or [1 2.5]. Inner brackets are flattened.
func appendList(values []float64, cell []byte) ([]float64, error) {
	if bytes.IndexByte(cell, '(') >= 0 && (cell[0] == '[' || bytes.Contains(cell, []byte("(["))) {
		cell = bytes.TrimRight(constructor.ReplaceAll(cell, nil), ", \r\n")
	}
	if len(cell) < 2 || cell[0] != '[' || cell[len(cell)-1] != ']' {
		return values, errNotList
	}
	const gaps = "[], \t\r\n"
	for i, first := 0, len(values); i < len(cell); {
		if strings.IndexByte(gaps, cell[i]) >= 0 {
			i++
			continue
		}
		v, end := plainNumber(cell, i, '.')
		if ok := false; strings.IndexByte(gaps, cell[end]) < 0 {
			end = i + bytes.IndexAny(cell[i:], gaps)
			if string(cell[i:end]) == "..." && len(values) > first {
				return values, errElided
			}
			if v, ok = numberOrMissing(cell[i:end]); !ok {
				return values, errNotList
			}
		}
		values, i = append(values, v), end
	}
	return values, nil
}

// appendBits reads a cell such as 0110.
func appendBits(values []float64, cell []byte) ([]float64, error) {
	for _, b := range cell {
		if b != '0' && b != '1' {
			return values, errors.New("is not a string of 0s and 1s, as the column's other cells are; mend it, or name the column in `Drop`")
		}
		values = append(values, float64(b-'0'))
	}
	return values, nil
}
