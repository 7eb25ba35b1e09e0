package cli

import (
	"fmt"
	"os"

	"github.com/krr-toolkit/krr/io/file"
)

// pipes holds the inputs that could be read only once, by path, for a command that reads them again.
type pipes map[string]*file.Input

// hold copies each path that is stdin or a pipe to a temporary file.
func (p pipes) hold(paths ...string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); p[path] != nil || path != "-" && (err != nil || isRegular(path)) {
			continue
		}
		in, err := file.Open(path)
		if err != nil {
			return err
		}
		p[path] = in
		if _, err := in.Random(); err != nil {
			return fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	return nil
}

// open returns a held input from its start, or nil.
func (p pipes) open(path string) *file.Input {
	in := p[path]
	if in == nil {
		return nil
	}
	content, _ := in.Random() // only its first call can fail
	return file.Wrap(in.Name, content)
}

func (p pipes) close() {
	for _, in := range p {
		in.Close()
	}
}
