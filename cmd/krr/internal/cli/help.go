package cli

import (
	"cmp"
	"fmt"
	"go/doc/comment"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// mainFlags are those that --help describes, for the commands that have too many for a screen. A test holds them to the real ones.
var mainFlags = map[string]string{
	"run":    "label target group test metric kernel ridge samples by output",
	"plan":   "score error label target group test metric kernel ridge output",
	"select": "samples pool label target keep kernel ridge ignore-labels output",
	"fit":    "label target features drop kernel bandwidth ridge output",
	"ingest": "label target features drop keep group test missing subsample output",
}

// helpFlags stand beside kong's own --help.
type helpFlags struct {
	HelpAll helpAll `help:"Describe every flag."`
}

type helpAll bool

func (helpAll) BeforeReset(parsed *kong.Context) error {
	if err := kong.DefaultHelpPrinter(helpOptions, parsed); err != nil {
		return err
	}
	parsed.Exit(0)
	return nil
}

var helpOptions = kong.HelpOptions{Compact: true, WrapUpperBound: 110, NoExpandSubcommands: true, ValueFormatter: kong.DefaultHelpValueFormatter}

// printHelp describes a command's main flags, or else its own and --output, and only names the rest.
func printHelp(options kong.HelpOptions, parsed *kong.Context) error {
	command := parsed.Selected()
	if command == nil {
		return kong.DefaultHelpPrinter(options, parsed)
	}
	main := strings.Fields(mainFlags[command.Path()])
	inherited := parsed.Model.Flags
	var described []*kong.Flag
	var groups []string
	named := map[string][]string{}
	for _, flags := range slices.Backward(command.AllFlags(true)) {
		for _, flag := range flags {
			switch {
			case slices.Contains(main, flag.Name) || flag.Name == "output":
				flag.Group = nil
				fallthrough
			case len(main) == 0 && !slices.Contains(inherited, flag):
				described = append(described, flag)
			case flag.Group != nil || !slices.Contains(inherited, flag):
				group := cmp.Or(flag.Group, &kong.Group{Title: "Others"}).Title
				if named[group] == nil {
					groups = append(groups, group)
				}
				name := "--" + flag.Name
				if flag.Tag.Negatable != "" {
					name = "--[no-]" + flag.Name
				}
				named[group] = append(named[group], name)
			}
		}
	}
	slices.SortStableFunc(described, func(a, b *kong.Flag) int { return slices.Index(main, a.Name) - slices.Index(main, b.Name) })
	for node := command; node != nil; node = node.Parent { // kong exits after the help, so the model is ours to change
		node.Flags = nil
	}
	command.Flags = described
	if err := kong.DefaultHelpPrinter(options, parsed); err != nil {
		return err
	}
	more := fmt.Appendf(nil, "\nMore flags, which \"%s --help-all\" describes:\n", command.FullPath())
	for _, group := range groups {
		line := comment.Paragraph{Text: []comment.Text{comment.Plain(group + ": " + strings.Join(named[group], " "))}}
		wrapped := (&comment.Printer{TextWidth: 76}).Text(&comment.Doc{Content: []comment.Block{&line}})
		more = fmt.Appendf(more, "  %s\n", strings.ReplaceAll(strings.TrimSpace(string(wrapped)), "\n", "\n    "))
	}
	_, err := parsed.Stdout.Write(more)
	return err
}
