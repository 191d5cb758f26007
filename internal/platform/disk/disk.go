// Package disk writes files so that they survive a power cut.
package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Replace makes path hold data, readable by its owner only. A crash leaves the
// old content or the new, never a part. What root writes goes to the folder's
// owner, so a command under sudo cannot lock the service out of its own files.
func Replace(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, filepath.Base(path)+".*.new")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.Write(data)
	if uid, gid, foreign := OwnerFor(dir); foreign && err == nil {
		err = f.Chown(uid, gid)
	}
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	return SyncDir(dir)
}

// OwnerFor returns a folder's owner, and whether we are root in another account's folder.
func OwnerFor(dir string) (uid, gid int, foreign bool) {
	var stat syscall.Stat_t
	err := syscall.Stat(dir, &stat)
	return int(stat.Uid), int(stat.Gid), err == nil && os.Geteuid() == 0 && stat.Uid != 0
}

// SyncDir makes the names in a folder durable.
func SyncDir(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// MakeDir makes a folder that only its owner can enter. What root makes goes to the parent's owner, as in Replace.
func MakeDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if uid, gid, foreign := OwnerFor(filepath.Dir(dir)); foreign {
		return os.Lchown(dir, uid, gid)
	}
	return nil
}

// Create makes a new file for writing. What root makes goes to the folder's owner, as in Replace.
func Create(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if uid, gid, foreign := OwnerFor(filepath.Dir(path)); foreign && err == nil {
		if err := f.Chown(uid, gid); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, err
}
