package disk

import (
	"errors"
	"fmt"
	"path/filepath"
	"syscall"
)

// FreeBytes measures the disk that a folder is on, or would be on once made. Nil is not known.
func FreeBytes(dir string) *int64 {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	if parent := filepath.Dir(dir); errors.Is(err, syscall.ENOENT) && parent != dir {
		return FreeBytes(parent)
	}
	if err != nil || stat.Blocks == 0 {
		return nil
	}
	return new(int64(stat.Bavail * uint64(stat.Bsize)))
}

// Same reports whether two paths are known to be on one file system.
func Same(a, b string) bool {
	var first, second syscall.Stat_t
	return syscall.Stat(a, &first) == nil && syscall.Stat(b, &second) == nil && first.Dev == second.Dev
}

// Size writes a number of bytes for people.
func Size(bytes int64) string {
	switch {
	case bytes > 0 && bytes < 1<<20:
		return fmt.Sprintf("%d KiB", (bytes+1023)>>10)
	case bytes < 1<<30:
		return fmt.Sprintf("%d MiB", bytes>>20)
	default:
		return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
	}
}
