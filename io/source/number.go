package source

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/text/unicode/norm"
)

// noMark stands for the decimal mark of a column that has none yet. Being a digit, it never follows the digits.
const noMark = '0'

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// plainNumber reads a number such as -12.5e3 from data[start:], correctly
// rounded, and returns where it ends. That is start if there is none.
func plainNumber(data []byte, start int, mark byte) (v float64, end int) {
	i := start
	if i < len(data) && (data[i] == '-' || data[i] == '+') {
		i++
	}
	var mantissa uint64
	first, exponent := i, 0
	for ; i < len(data) && data[i]-'0' < 10; i++ {
		mantissa = 10*mantissa + uint64(data[i]-'0')
	}
	digits := i - first
	if i < len(data) && data[i] == mark {
		for i, first = i+1, i+1; i < len(data) && data[i]-'0' < 10; i++ {
			mantissa = 10*mantissa + uint64(data[i]-'0')
		}
		digits, exponent = digits+i-first, first-i
	}
	if digits == 0 {
		return 0, start
	}
	if i < len(data) && data[i]|0x20 == 'e' {
		var power int
		power, i = plainExponent(data, i)
		exponent += power
	}
	// One operation on two exact values rounds correctly (Clinger 1990).
	switch {
	case digits > 19 || mantissa > 1<<53 || exponent < -22 || exponent > 22:
		return longNumber(data[start:i], mark), i
	case exponent < 0:
		v = float64(int64(mantissa)) / exactPowers[-exponent]
	default:
		v = float64(int64(mantissa)) * exactPowers[exponent]
	}
	if data[start] == '-' {
		v = -v
	}
	return v, i
}

// plainExponent reads the exponent whose letter is at data[start], if there is one.
func plainExponent(data []byte, start int) (power, end int) {
	i := start + 1
	if i < len(data) && (data[i] == '-' || data[i] == '+') {
		i++
	}
	first := i
	for ; i < len(data) && data[i]-'0' < 10; i++ {
		power = min(10*power+int(data[i]-'0'), 1<<27)
	}
	switch {
	case i == first:
		return 0, start
	case data[start+1] == '-':
		return -power, i
	}
	return power, i
}

func longNumber(token []byte, mark byte) float64 {
	if mark == ',' {
		token = bytes.Replace(token, []byte{','}, []byte{'.'}, 1)
	}
	v, _ := strconv.ParseFloat(view(token), 64) // the only error left is overflow, to an infinity
	return v
}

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

var errNotList = errors.New("is not a list of numbers such as [1, 2.5]")

// appendList reads a cell such as [1, 2.5] or [1 2.5]. Inner brackets are flattened.
func appendList(values []float64, cell []byte) ([]float64, error) {
	if len(cell) < 2 || cell[0] != '[' || cell[len(cell)-1] != ']' {
		return values, errNotList
	}
	const gaps = "[], \t\r\n"
	for i := 0; i < len(cell); {
		if strings.IndexByte(gaps, cell[i]) >= 0 {
			i++
			continue
		}
		v, end := plainNumber(cell, i, '.')
		if strings.IndexByte(gaps, cell[end]) < 0 {
			end = i + bytes.IndexAny(cell[i:], gaps)
			if v = math.NaN(); !usualMissing.any(cell[i:end]) {
				return values, errNotList
			}
		}
		values, i = append(values, v), end
	}
	return values, nil
}
