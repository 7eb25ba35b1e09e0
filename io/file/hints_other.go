//go:build !linux

package file

import "os"

func widenPipe(*os.File) {}

func reserve(*os.File, int64, int64) {}
