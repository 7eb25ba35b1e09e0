// Package cli is the krr command line. Each command has a file, and does three
// things: read, call its stage, write.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/text"
)

// usageError is a mistake on the command line, as opposed to one in the input.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs a command line and returns the exit status: 0 on success, 1 on bad
// input or a failed write, and 2 on wrong usage.
func Main(args []string) int {
	limitGarbage(1)
	exitOnSignals()
	name, err := execute(args)
	var usage usageError
	switch {
	case err == nil, isClosedPipe(err): // the reader has all that it wants
		return 0
	case errors.As(err, &usage):
		say(name, fmt.Sprintf("%v; see \"%s --help\"", err, name))
		return 2
	}
	say(name, err.Error())
	return 1
}

// say writes a line on stderr, as all but the progress bar do. Its text may come from data, so it is escaped.
func say(name, message string) {
	fmt.Fprintf(os.Stderr, "%s: %s\n", name, text.Escape(asFlags(message)))
}

// execute returns the name of the command that it ran, with the command's error.
func execute(args []string) (string, error) {
	var commands root
	parser := kong.Must(&commands, kong.Name("krr"), kong.Description(description), kong.Vars{"version": version()},
		kong.WithHyphenPrefixedParameters(true), helpOptions, kong.Help(printHelp), kong.Embed(&helpFlags{}))
	kongplete.Complete(parser)
	parsed, err := parser.Parse(args)
	if mistake, ok := errors.AsType[*kong.ParseError](err); ok {
		return commandName(mistake.Context), usageError{err}
	} else if err != nil {
		return "krr", err
	}
	s, err := newShell(commandName(parsed), commands.Common, inputsOf(parsed))
	if err != nil {
		return commandName(parsed), err
	}
	defer s.progress.clear()
	return s.name, s.conclude(parsed.Run(s))
}

func commandName(parsed *kong.Context) string {
	name := "krr"
	for _, step := range parsed.Path {
		if step.Command != nil {
			name += " " + step.Command.Name
		}
	}
	return name
}

// exitOnSignals makes an interrupt end the process at once and leave no unfinished file.
func exitOnSignals() {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is then an error like any other
	interrupts := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup is obeyed
			signal.Notify(interrupts, s)
		}
	}
	go func() {
		received := <-interrupts
		file.Abandon()
		// A shell stops its loop only if the signal itself ends us. Windows cannot send one.
		signal.Reset(received)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
			time.Sleep(100 * time.Millisecond)
		}
		os.Exit(128 + int(received.(syscall.Signal)))
	}()
}
