package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

// helpOf returns what a command line prints before it exits, and the flags that it could have taken.
func helpOf(t *testing.T, args ...string) (help string, flags []string) {
	t.Helper()
	var out strings.Builder
	parser := kong.Must(&root{}, kong.Name("krr"), kong.Vars{"version": ""}, helpOptions, kong.Help(printHelp), kong.Embed(&helpFlags{}),
		kong.Writers(&out, &out), kong.Exit(func(int) {}))
	traced, err := kong.Trace(parser, args[:len(args)-1])
	if err != nil {
		t.Fatal(err)
	}
	for _, flag := range traced.Flags() {
		if !flag.Hidden && !slices.Contains([]string{"help", "help-all", "version"}, flag.Name) {
			flags = append(flags, flag.Name)
		}
	}
	_, _ = parser.Parse(args) // it goes on after the help only because this Exit returns
	return out.String(), flags
}

func TestHelpIsShortAndNamesEveryFlag(t *testing.T) {
	for _, command := range kong.Must(&root{}, kong.Vars{"version": ""}).Model.Leaves(true) {
		path := strings.Fields(command.Path())
		help, flags := helpOf(t, append(slices.Clone(path), "--help")...)
		all, _ := helpOf(t, append(path, "--help-all")...)
		for _, name := range flags {
			if flag := regexp.MustCompile(`--(\[no-\])?` + name + `[=\s]`); !flag.MatchString(help) || !flag.MatchString(all) {
				t.Errorf("the help of %s leaves out --%s", path, name)
			}
		}
		if lines := strings.Count(help, "\n"); lines > 75 {
			t.Errorf("the help of %s takes %d lines; list its mainFlags", path, lines)
		}
	}
}

func TestHelpLeadsWithTheMainFlags(t *testing.T) {
	for command, want := range mainFlags {
		help, _ := helpOf(t, command, "--help")
		_, help, _ = strings.Cut(help, "\nFlags:\n")
		help, _, _ = strings.Cut(help, "\n\n")
		var got []string
		for _, match := range regexp.MustCompile(`(?m)^ {2}(?:-., | {4})--([\w-]+)`).FindAllStringSubmatch(help, -1) {
			got = append(got, match[1])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s describes %q, want %q", command, got, want)
		}
	}
}
