package cli

import (
	"cmp"
	"path/filepath"
)

// checkSecondOutput is checkOutput for the file that a flag names beside the main result. An empty path asks for none.
func (s *shell) checkSecondOutput(flag, path string) error {
	if path == "" {
		return nil
	}
	second, _ := filepath.Abs(path)
	if first, _ := filepath.Abs(cmp.Or(s.Output, "-")); first == second {
		return usagef("--%s and the result would go to the same file, %s; give each its own", flag, path)
	}
	return checkOutput(path, "")
}
