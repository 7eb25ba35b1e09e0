package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

type completionCmd struct {
	Shell string `arg:"" optional:"" help:"bash, zsh or fish (default: that of $SHELL)."`
}

// completions has each shell ask krr itself, which answers when COMP_LINE is set.
var completions = map[string]string{
	"bash": "complete -o default -C krr krr",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C krr krr",
	"fish": "complete -c krr -a '(env COMP_LINE=(commandline -cp) krr)'",
}

func (*completionCmd) Help() string {
	return `Add the lines to your shell's start-up file. They need krr on the PATH.

    krr completion bash >> ~/.bashrc`
}

func (c *completionCmd) Run() error {
	name := cmp.Or(c.Shell, filepath.Base(os.Getenv("SHELL")))
	if completions[name] == "" {
		return usagef("there is no completion for the shell %q; name bash, zsh or fish", name)
	}
	_, err := fmt.Println(completions[name])
	return err
}
