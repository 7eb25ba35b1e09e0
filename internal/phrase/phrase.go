// Package phrase writes the phrases that the stages' messages share.
package phrase

import (
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Count writes a count with its noun: "1 row", "1,797 rows".
func Count[N int | int64](n N, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

// Word writes a value as one word of a command line.
func Word(value string) string {
	if value == "" || strings.ContainsAny(value, " \t\n\"'$;&|<>()*#") {
		return strconv.Quote(value)
	}
	return value
}
