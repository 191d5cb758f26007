package backup

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"callvault/db"
)

// manifestLimit is hundreds of times the size of a real manifest.
const manifestLimit = 4 << 20

// File is a backup, open for reading.
type File struct {
	Manifest
	archive *zip.ReadCloser
}

// Open opens a backup and reads its manifest.
func Open(path string) (*File, error) {
	archive, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, fmt.Errorf("open the backup: %w", err)
	}
	errForeign := fmt.Errorf(`%s is not a whole backup; give a file that "callvault backup" wrote`, path)
	if err != nil {
		return nil, errForeign
	}
	f := &File{archive: archive}
	switch err := f.readManifest(); {
	case err != nil, len(f.Tables) == 0:
		return nil, errors.Join(errForeign, f.Close())
	case f.Format > format, f.Schema > db.Newest():
		return nil, errors.Join(errors.New("the backup was written by a newer Callvault; install that release to restore it"), f.Close())
	}
	return f, nil
}

func (f *File) readManifest() error {
	entry, err := f.archive.Open(manifestName)
	if err != nil {
		return err
	}
	defer func() { _ = entry.Close() }()
	encoded, err := io.ReadAll(io.LimitReader(entry, manifestLimit))
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, &f.Manifest)
}

// Close closes the file.
func (f *File) Close() error { return f.archive.Close() }
