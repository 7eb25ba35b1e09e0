package cli

import (
	"maps"
	"strings"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// adviseLabelling gives the command that picks rows to label from the test files, if a result had no forecast for want of those.
// It is the command that read the data, with the test rows as the pool.
func (f *ingestFlags) adviseLabelling(s *shell, result schemas.Table, ingested schemas.Step) {
	uncovered, _ := result.Numbers("uncovered")
	if len(uncovered) == 0 || !solve.Unknowable(uncovered[0]) || len(f.Test) == 0 {
		return
	}
	step := schemas.Step{Command: "select", Options: maps.Clone(ingested.Options)}
	maps.DeleteFunc(step.Options, func(flag, _ string) bool { return strings.HasPrefix(flag, "test") })
	for flag, path := range map[string]string{"label-file": f.LabelFile, "target-file": f.TargetFile, "pool": f.Test[0], "samples": "100"} {
		if path != "" {
			step.Set(flag, path)
		}
	}
	for _, path := range f.Files {
		step.Command += " " + phrase.Word(path)
	}
	say(s.name, "to choose them: "+step.String())
}
