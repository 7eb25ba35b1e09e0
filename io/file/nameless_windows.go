package file

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createNameless returns a temporary file that goes when it is closed or the process ends.
func createNameless() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "krr-spool-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
