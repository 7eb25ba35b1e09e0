//go:build !linux

package file

import "os"

func widenPipe(*os.File) {}
