package localpg

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const (
	folderName  = "postgres"
	clusterName = "data"
)

// folder is our subfolder of Callvault's data folder.
type folder struct {
	path  string
	owner account
}

func openFolder(dataDir string) (folder, error) {
	if dataDir == "" {
		return folder{}, errors.New("no data folder was given; set CALLVAULT_DATA")
	}
	f, err := makeFolder(dataDir)
	if err != nil {
		return folder{}, fmt.Errorf("cannot use the data folder; run Callvault as its owner, or set CALLVAULT_DATA to another: %w", err)
	}
	return f, nil
}

func makeFolder(dataDir string) (folder, error) {
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return folder{}, err
	}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return folder{}, err
	}
	owner, err := ownerOf(dataDir)
	if err != nil {
		return folder{}, err
	}
	f := folder{path: filepath.Join(dataDir, folderName), owner: owner}
	switch err := os.Mkdir(f.path, 0o700); {
	case errors.Is(err, fs.ErrExist):
		return f, nil
	case err != nil:
		return folder{}, err
	case isRoot():
		return f, os.Lchown(f.path, owner.uid, owner.gid)
	}
	return f, nil
}

func (f folder) file(name string) string { return filepath.Join(f.path, name) }
func (f folder) cluster() string         { return f.file(clusterName) }
func (f folder) pidFile() string         { return filepath.Join(f.cluster(), "postmaster.pid") }

// open opens one of our own files, creating it if need be. What root creates
// goes to the data folder's owner, so one command under sudo cannot lock a
// service out of its database.
func (f folder) open(name string, flag int) (*os.File, error) {
	flag |= os.O_RDWR | syscall.O_NOFOLLOW
	file, err := os.OpenFile(f.file(name), flag|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		file, err = os.OpenFile(f.file(name), flag, 0)
	} else if err == nil && isRoot() {
		if err = file.Chown(f.owner.uid, f.owner.gid); err != nil {
			_ = file.Close()
		}
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("the private database belongs to another user; run Callvault as that user, or set CALLVAULT_DATA to another folder: %w", err)
	}
	return file, err
}
