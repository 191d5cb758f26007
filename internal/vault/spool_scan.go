package vault

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"callvault/internal/platform/installation"
)

// rescan brings the list of files up to date with the folder, where another process may
// have left or drained some. It returns this installation's, oldest first.
func (s *Spool) rescan() []string {
	s.writing.Lock()
	defer s.writing.Unlock()
	entries, trouble := os.ReadDir(s.dir)
	if errors.Is(trouble, fs.ErrNotExist) {
		trouble = nil // It is made when it is first needed.
	}
	found, damaged := map[string]spoolSize{}, 0
	for _, entry := range entries {
		// An extent without its file is a file that went missing.
		path := filepath.Join(s.dir, strings.TrimSuffix(entry.Name(), extentSuffix))
		if strings.HasSuffix(path, damagedSuffix) {
			damaged++
		}
		if _, seen := found[path]; !seen && strings.HasSuffix(path, segmentSuffix) {
			size, err := s.measure(path)
			found[path], trouble = size, cmp.Or(trouble, err)
		}
	}
	unreadable := ""
	if trouble != nil {
		unreadable = fmt.Sprintf("%v; give %s and its files to the account that runs Callvault", trouble, s.dir)
	}
	paths := slices.Sorted(maps.Keys(found))
	if len(paths) > 0 {
		binding, err := installation.Read(filepath.Dir(s.dir))
		ours := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !binding.Owns(installationOf(path)) })
		switch {
		case err != nil:
			unreadable = err.Error()
		case len(ours) < len(paths):
			unreadable = fmt.Sprintf(`%s has files of another installation; move them to that one's data folder, or run "callvault adopt" to store them here`, s.dir)
		}
		paths = ours
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files, s.damaged, s.unreadable = found, damaged, unreadable
	return paths
}

// measure reads a file only if its size has changed, but opens it every time to see that it can.
func (s *Spool) measure(path string) (spoolSize, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return spoolSize{}, nil
	}
	if err != nil {
		return spoolSize{}, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return spoolSize{}, err
	}
	s.mu.Lock()
	size := s.files[path]
	s.mu.Unlock()
	if size.bytes == info.Size() && size.events > 0 {
		return size, nil
	}
	size = spoolSize{bytes: info.Size()}
	if _, err := readFrames(f, func(Event) error { size.events++; return nil }); err != nil {
		return spoolSize{bytes: info.Size()}, err
	}
	return size, nil
}

// Installations lists those whose ids the spool's files carry.
func (s *Spool) Installations() []uuid.UUID {
	s.mu.Lock()
	defer s.mu.Unlock()
	var ids []uuid.UUID
	for path := range s.files {
		ids = append(ids, installationOf(path))
	}
	return ids
}
