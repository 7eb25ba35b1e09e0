package cli

import (
	"slices"
	"testing"

	"github.com/alecthomas/kong"
)

func TestDescribeCommands(t *testing.T) {
	commands := describeCommands(kong.Must(&root{}, kong.Vars{"version": ""}).Model.Node)
	run := commands[slices.IndexFunc(commands, func(c describedCommand) bool { return c.Name == "run" })]
	flags := map[string]describedValue{}
	for _, flag := range run.Flags {
		flags[flag.Name] = flag
	}
	for name, want := range map[string]string{"test": "input", "output": "output", "center": "bool", "trials": "int",
		"noise": "float", "label": "string", "ridge": "other", "help": "", "help-json": ""} {
		if got := flags[name].Type; got != want {
			t.Errorf("--%s has the type %q, want %q", name, got, want)
		}
	}
	if test := flags["test"]; !test.Repeated || test.Split || !flags["drop"].Split || !flags["center"].Negatable {
		t.Errorf("--test is repeated and not split, --drop is split, and --center has --no-center; got %+v", run.Flags)
	}
}
