//go:build !windows

package file

import "os"

// createNameless returns a temporary file that goes when it is closed or the process ends.
func createNameless() (*os.File, error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	f, err := os.CreateTemp("", "krr-spool-")
	if err != nil {
		return nil, err
	}
	return f, os.Remove(f.Name())
}
