package cli

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/krr-toolkit/krr/schemas"
)

// The library's messages name an option by its field, in backquotes: `TestSubsample`.
// Most flags are fields of the same name here. These are the others.
var otherFlags = []string{
	"`Ridges`", "--ridge", "`BestRidge`", "--ridge best", "`Errors`", "--error", "`Scores`", "--score",
	"`Header` false", "--no-header", "`Center` false", "--no-center", "`NA`", "--na", "`XScale`", "--x-scale",
	"`YScale`", "--y-scale", "`XRange`", "--x-range", "`YRange`", "--y-range",
	"`Train.Labels`", "--label-file", "`Train.Targets`", "--target-file",
	"`Test.Labels`", "--test-label-file", "`Test.Targets`", "--test-target-file",
}

// asFlags returns a message with flags in place of the library's options.
func asFlags(message string) string {
	if !strings.Contains(message, "`") {
		return message
	}
	return flagNames().Replace(message)
}

var flagNames = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(appendFlags(slices.Clone(otherFlags), reflect.TypeFor[root]())...)
})

// appendFlags appends the option and the flag of each field, in a struct of flags and those within it.
func appendFlags(pairs []string, flags reflect.Type) []string {
	for field := range flags.Fields() {
		_, embedded := field.Tag.Lookup("embed")
		if _, command := field.Tag.Lookup("cmd"); command || embedded || field.Anonymous {
			pairs = appendFlags(pairs, field.Type)
			continue
		}
		flag := "-"
		for _, r := range field.Name {
			if unicode.IsUpper(r) {
				flag += "-"
			}
			flag += string(unicode.ToLower(r))
		}
		pairs = append(pairs, "`"+field.Name+"`", flag)
	}
	return pairs
}

// historyWithFlags returns a history whose prose names flags.
func historyWithFlags(history schemas.History) schemas.History {
	history = slices.Clone(history)
	for i, step := range history {
		history[i].Summary, history[i].Answer, history[i].Warnings = asFlags(step.Summary), asFlags(step.Answer), nil
		for _, warning := range step.Warnings {
			history[i].Warnings = append(history[i].Warnings, asFlags(warning))
		}
	}
	return history
}
