package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// SyncUncached makes a file durable and has the kernel forget its pages, so that reading it back asks the disk.
func SyncUncached(f *os.File) error {
	err := f.Sync()
	_ = unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED) // Only advice, which some file systems refuse.
	return err
}
