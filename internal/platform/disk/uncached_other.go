//go:build !linux

package disk

import "os"

// SyncUncached makes a file durable. Only Linux can be told to forget its pages too.
func SyncUncached(f *os.File) error { return f.Sync() }
