package text

import (
	"bufio"
	"fmt"
	"io"

	"github.com/krr-toolkit/krr/schemas"
)

// WriteHistory writes the commands that made a table, each with what it reported.
func WriteHistory(w io.Writer, t schemas.Table) error {
	out := bufio.NewWriter(w)
	if len(t.History) == 0 {
		fmt.Fprintln(out, "# no history: another program wrote this table")
	}
	for _, step := range t.History {
		fmt.Fprintln(out, Escape(step.String()))
		if step.Summary != "" {
			fmt.Fprintln(out, "  #", Escape(step.Summary))
		}
		for _, warning := range step.Warnings {
			fmt.Fprintln(out, "  # warning:", Escape(warning))
		}
	}
	return out.Flush()
}
