package cli

import (
	"slices"

	"github.com/krr-toolkit/krr/solve"
)

// useDevice puts the device that was asked for in the shell's context. A GPU that is missing is found before any input is read.
func (s *shell) useDevice() (err error) {
	if s.Device == "cuda" && !slices.Contains([]string{"krr eigen", "krr run", "krr fit", "krr optimize"}, s.name) {
		return usagef("only eigen, run, fit and optimize have a use for --device %s; leave it out here", s.Device)
	}
	s.ctx, err = solve.WithDevice(s.ctx, s.Device)
	return err
}
