package backup

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"filippo.io/age"

	"callvault/db"
)

const (
	// manifestLimit is hundreds of times the size of a real manifest.
	manifestLimit = 4 << 20
	// bufferSize is large because each read of an encrypted file allocates a whole chunk.
	bufferSize = 256 << 10
)

// File is a backup, open for reading.
type File struct {
	Manifest
	file    *os.File
	archive *zip.Reader
}

// Open opens a backup and reads its manifest. An encrypted one needs its identity among those given.
func Open(path string, identities ...age.Identity) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("open the backup: %w", err)
	}
	f := &File{file: file}
	err = f.openArchive(identities)
	if err == nil {
		err = f.readManifest()
	}
	_, unreadable := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, ErrNoIdentity), errors.Is(err, ErrWrongIdentity):
		err = fmt.Errorf("%s %w", path, err)
	case unreadable && f.archive == nil:
		err = fmt.Errorf("open the backup: %w", err)
	case err != nil, len(f.Tables) == 0:
		err = fmt.Errorf(`%s is not a whole backup, so nothing was changed; give a file as Callvault wrote it, not cut short or altered`, path)
	case f.Format > format, f.Schema > db.Newest():
		err = errors.New("the backup was written by a newer Callvault; install that release to restore it")
	default:
		return f, nil
	}
	return nil, errors.Join(err, f.Close())
}

func (f *File) openArchive(identities []age.Identity) error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	content, size, err := decrypted(f.file, info.Size(), identities)
	if err != nil {
		return err
	}
	if f.archive, err = zip.NewReader(content, size); err != nil {
		return err
	}
	f.archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return flate.NewReader(bufio.NewReaderSize(r, bufferSize)) })
	return nil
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

// Verify reads every table to its end. That tries the encryption's seals and the zip's
// checksums, and each table must have the rows that the manifest gives it.
func (f *File) Verify(ctx context.Context) error {
	for _, t := range f.Tables {
		rows, err := f.countRows(ctx, t.Name)
		if err == nil && rows != t.Rows {
			err = fmt.Errorf("it has %d rows of %d", rows, t.Rows)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("the backup is damaged or altered in its table %s: %w", t.Name, err)
		}
	}
	return nil
}

// countRows counts lines, since COPY escapes every line break inside a row.
func (f *File) countRows(ctx context.Context, table string) (rows int64, err error) {
	entry, err := f.archive.Open(table + ".copy")
	if err != nil {
		return 0, err
	}
	defer func() { _ = entry.Close() }()
	buffer := make([]byte, 32<<10)
	for err == nil && ctx.Err() == nil {
		var n int
		n, err = entry.Read(buffer)
		rows += int64(bytes.Count(buffer[:n], []byte{'\n'}))
	}
	if errors.Is(err, io.EOF) {
		return rows, nil
	}
	return rows, err
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }
