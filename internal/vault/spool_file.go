package vault

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"

	"callvault/internal/platform/disk"
)

// A spool file is named
//
//	first receipt in Unix nanoseconds - 8 random letters . installation id .spool
//
// Names sort by age, so that the first body under a key is still the one kept.
// A folder that is not bound to a database yet leaves the id out. Beside the file lies its
// extent, without which a file that was cut short could pass for a whole one.
const (
	segmentSuffix = ".spool"
	extentSuffix  = ".extent"
	draftSuffix   = ".draft"
	damagedSuffix = ".damaged"
)

// extent is how much of a file has been acknowledged. It is written after each flush
// and not flushed itself, so a power cut may leave it behind the file, but never ahead.
type extent struct {
	bytes  int64
	lastAt time.Time // the latest receipt
}

const extentFormat = "%020d %020d\n"

func readExtent(segment string) (e extent, ok bool) {
	text, err := os.ReadFile(segment + extentSuffix)
	var nanos int64
	if _, scanErr := fmt.Sscanf(string(text), extentFormat, &e.bytes, &nanos); err != nil || scanErr != nil {
		return extent{}, false
	}
	e.lastAt = time.Unix(0, nanos)
	return e, true
}

func firstReceipt(path string) time.Time {
	digits, _, _ := strings.Cut(filepath.Base(path), "-")
	nanos, _ := strconv.ParseInt(digits, 10, 64)
	return time.Unix(0, nanos)
}

// installationOf is uuid.Nil for a file whose name has no id.
func installationOf(segment string) uuid.UUID {
	_, text, _ := strings.Cut(strings.TrimSuffix(filepath.Base(segment), segmentSuffix), ".")
	id, _ := uuid.Parse(text)
	return id
}

// segment is the spool file that is being written, and is locked.
type segment struct {
	path             string
	file, extentFile *os.File
	extent
}

func createSegment(dir string, installation uuid.UUID, firstAt time.Time) (_ *segment, err error) {
	name := fmt.Sprintf("%019d-%s", firstAt.UnixNano(), rand.Text()[:8])
	if installation != uuid.Nil {
		name += "." + installation.String()
	}
	s := &segment{path: filepath.Join(dir, name+segmentSuffix), extent: extent{lastAt: firstAt}}
	defer func() {
		if err != nil {
			_ = os.Remove(s.path + draftSuffix)
			s.close()
		}
	}()
	if err := disk.MakeDir(dir); err != nil {
		return nil, err
	}
	// It gets its name last, so that no other process meets it unlocked or without its extent.
	if s.file, err = disk.Create(s.path + draftSuffix); err != nil {
		return nil, err
	}
	if s.extentFile, err = disk.Create(s.path + extentSuffix); err != nil {
		return nil, err
	}
	if err := errors.Join(syscall.Flock(int(s.file.Fd()), syscall.LOCK_EX), s.writeExtent()); err != nil {
		return nil, err
	}
	if err := os.Rename(s.path+draftSuffix, s.path); err != nil {
		return nil, err
	}
	if err := errors.Join(disk.SyncDir(dir), disk.SyncDir(filepath.Dir(dir))); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *segment) writeExtent() error {
	_, err := s.extentFile.WriteAt(fmt.Appendf(nil, extentFormat, s.bytes, s.lastAt.UnixNano()), 0)
	return err
}

// append returns nil once the frames are on disk. After a failure the segment must be closed:
// nothing may follow a part-written frame, and after a failed flush the file's state is unknown.
func (s *segment) append(frames []byte, lastAt time.Time) error {
	_, err := s.file.Write(frames)
	if err == nil {
		err = s.file.Sync()
	}
	if err == nil {
		_, err = os.Stat(s.path) // A file that was deleted under us still takes writes.
	}
	if err != nil {
		_ = s.file.Truncate(s.bytes)
		return err
	}
	if s.bytes += int64(len(frames)); lastAt.After(s.lastAt) {
		s.lastAt = lastAt
	}
	_ = s.writeExtent() // The webhooks are safe, and an extent may lag.
	return nil
}

func (s *segment) close() {
	if s.bytes == 0 {
		// A full disk must not fill the folder with empty files.
		_, _ = os.Remove(s.path), os.Remove(s.path+extentSuffix)
	}
	_, _ = s.extentFile.Close(), s.file.Close() // All that counts in them was flushed.
}

// RemoveSetAside deletes the damaged spool files that may hold a webhook from before
// a time. All that could be read from them is in the database.
func RemoveSetAside(dataDir string, before time.Time) error {
	dir := filepath.Join(dataDir, "spool")
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), damagedSuffix) && !firstReceipt(entry.Name()).After(before) {
			if removeErr := os.Remove(filepath.Join(dir, entry.Name())); !errors.Is(removeErr, fs.ErrNotExist) {
				err = errors.Join(err, removeErr)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("delete the spool files that were set aside: %w", err)
	}
	return nil
}
