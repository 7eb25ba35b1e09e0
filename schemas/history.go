package schemas

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/phrase"
)

// History is the steps that made a table, oldest first. It holds no time or
// machine detail, so that the same input gives the same bytes.
type History []Step

// Then returns the history with one more step, and leaves h as it is.
func (h History) Then(step Step) History { return append(slices.Clip(h), step) }

// Step records what one stage did.
type Step struct {
	Command string `json:"command"`
	// Options holds the resolved options, by flag name.
	Options map[string]string `json:"options,omitempty"`
	// Summary says in one line what the stage did and chose.
	Summary string `json:"summary,omitempty"`
	// Answer gives the result in a sentence or two, for a stage that has one.
	Answer string `json:"answer,omitempty"`
	// Warnings are what the user should hear even when they asked for quiet.
	Warnings []string `json:"warnings,omitempty"`
}

// Set records a resolved option. A slice is written as its flag takes it: 10,25,50.
func (s *Step) Set(flag string, value any) {
	if s.Options == nil {
		s.Options = map[string]string{}
	}
	text := fmt.Sprint(value)
	switch list := value.(type) {
	case []string:
		text = strings.Join(list, ",")
	case []int, []float64:
		text = strings.ReplaceAll(strings.Trim(text, "[]"), " ", ",")
	}
	s.Options[flag] = text
}

// Sayf adds a clause to the summary.
func (s *Step) Sayf(format string, args ...any) {
	if s.Summary != "" {
		s.Summary += "; "
	}
	s.Summary += fmt.Sprintf(format, args...)
}

// Warnf adds a warning.
func (s *Step) Warnf(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// SearchStep is the Command of a search for a kernel, which other commands make.
const SearchStep = "search"

// String returns the step as a command line, or as a comment if it is no command.
func (s Step) String() string {
	line := "krr " + s.Command
	if s.Command == SearchStep {
		line = "# " + s.Command
	}
	for _, flag := range slices.Sorted(maps.Keys(s.Options)) {
		if line += " --" + flag; s.Options[flag] != "true" {
			line += " " + phrase.Word(s.Options[flag])
		}
	}
	return line
}
