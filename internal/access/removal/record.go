// Package removal makes erasures and removals of access outlast a restore. Each data
// folder has a record of them, and whatever the database lacks of it is applied again.
package removal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"callvault/internal/platform/disk"
)

// FileName is the record's name in the data folder.
const FileName = "removals.json"

// touchEvery is how far the file's time may fall behind the last comparison.
const touchEvery = 30 * time.Second

// record is a stored format. It names no caller, person or token but by a hash, except that it has a changed address.
type record struct {
	// Since is when this folder began to keep it.
	Since time.Time `json:"since"`
	// Erasures are by alias, and Access by the database's name for an account, a rule or a setting.
	Erasures map[string]erasure `json:"erasures"`
	Access   map[string]access  `json:"access"`

	// comparedAt is when it was last compared with the database, and is kept as the file's time.
	comparedAt time.Time
}

type erasure struct {
	Digests   [][]byte  `json:"digests"`
	SealedKey []byte    `json:"sealed_key"`
	ErasedAt  time.Time `json:"erased_at"`
	ErasedBy  string    `json:"erased_by"`
}

// access is the latest change to one account.
type access struct {
	Version int64 `json:"version"`
	// Left is what the account was left with, or nothing if it was removed.
	Left json.RawMessage `json:"left,omitempty"`
}

func newRecord() record {
	return record{Erasures: map[string]erasure{}, Access: map[string]access{}}
}

// add takes in what another record has that is new or newer, and reports whether there was any.
func (r record) add(other record) bool {
	more := other.without(r)
	maps.Copy(r.Erasures, more.Erasures)
	maps.Copy(r.Access, more.Access)
	return !more.empty()
}

// without returns what r has that is new or newer than another's.
func (r record) without(other record) record {
	more := newRecord()
	for alias, e := range r.Erasures {
		if e.ErasedAt.After(other.Erasures[alias].ErasedAt) {
			more.Erasures[alias] = e
		}
	}
	for account, a := range r.Access {
		if a.Version > other.Access[account].Version {
			more.Access[account] = a
		}
	}
	return more
}

func (r record) empty() bool { return len(r.Erasures)+len(r.Access) == 0 }

func (s *Syncer) path() string { return filepath.Join(s.Keyring.DataDir, FileName) }

// fileVersion changes whenever the file is written.
func (s *Syncer) fileVersion() string {
	info, err := os.Stat(s.path())
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// read returns an empty record, with no Since, if there is none.
func (s *Syncer) read() (record, error) {
	r := newRecord()
	encoded, err := os.ReadFile(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err != nil {
		return r, fmt.Errorf("read the record of erasures and removals: %w", err)
	}
	if json.Unmarshal(encoded, &r) != nil || r.Erasures == nil || r.Access == nil {
		s.Log.Error("the record of erasures and removals is damaged, and is begun again from the database", "file", s.path())
		return newRecord(), nil //nolint:nilerr // It has been logged, and must not lock everyone out.
	}
	if info, err := os.Stat(s.path()); err == nil {
		r.comparedAt = info.ModTime()
	}
	return r, nil
}

// change rewrites the record if edit reports a change. A server and commands may share the folder, so they take turns.
func (s *Syncer) change(edit func(record) bool) error {
	unlock, err := lockFolder(s.Keyring.DataDir)
	if err != nil {
		return fmt.Errorf("lock the record of erasures and removals: %w", err)
	}
	defer unlock()
	r, err := s.read()
	if err != nil {
		return err
	}
	if changed := edit(r); changed || r.Since.IsZero() {
		if r.Since.IsZero() {
			r.Since = time.Now()
		}
		encoded, _ := json.Marshal(r) // It was all just decoded.
		err = disk.Replace(s.path(), encoded)
	} else if time.Since(r.comparedAt).Abs() > touchEvery {
		err = os.Chtimes(s.path(), time.Time{}, time.Now())
	}
	if err != nil {
		return fmt.Errorf("write the record of erasures and removals: %w", err)
	}
	return nil
}

// lockFolder locks the folder itself, since a lock file that root made could shut the service out.
func lockFolder(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return func() { _ = f.Close() }, nil
}
