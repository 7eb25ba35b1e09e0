package file

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe raises a pipe's buffer from 64 KiB, so that its two ends take turns less often.
// On any other file it fails, harmlessly.
func widenPipe(f *os.File) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, bufferSize) })
	}
}

// reserve sets aside the disk for part of a file, which makes writing it a fifth faster. If it fails, the writes will tell why.
func reserve(f *os.File, at, size int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, at, size)
}
