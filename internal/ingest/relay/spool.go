package relay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"callvault/internal/platform/disk"
)

const (
	// batchBytes is the most in one file or one post, unless a single item is larger.
	batchBytes = 128 << 10
	// blockBytes is what the smallest file takes on disk.
	blockBytes = 4 << 10

	checkpointFile = "checkpoint.json"
	batchSuffix    = ".batch"
)

var errSpoolFull = errors.New("the spool is full")

// checkpoint is where a relay had got to. It is written after the items that led there,
// so a crash between the two repeats lines of a log, and skips none.
type checkpoint struct {
	HeardAt time.Time           `json:"heard_at,omitzero"`
	Memory  json.RawMessage     `json:"memory,omitempty"`
	Logs    map[string]position `json:"logs,omitempty"`
	// Next is the number of the first file that is not yet part of the spool.
	Next uint64 `json:"next"`
}

// spool is a folder of numbered files, with one item on each line. One goroutine saves while another delivers.
// The vault's own spool does not serve: it is tied to an installation, and drains whole files into a database.
type spool struct {
	dir   string
	limit int64
	lock  *os.File
	log   *slog.Logger
	next  uint64

	mu    sync.Mutex
	files []spoolFile // oldest first
	used  int64
}

type spoolFile struct {
	path    string
	size    int64
	savedAt time.Time
}

func (f spoolFile) onDisk() int64 { return (f.size/blockBytes + 1) * blockBytes }

func openSpool(dataDir string, limit int64, log *slog.Logger) (*spool, checkpoint, error) {
	s := &spool{dir: filepath.Join(dataDir, "relay"), limit: limit, log: log}
	err := os.MkdirAll(s.dir, 0o700)
	if err == nil {
		s.lock, err = os.Open(s.dir)
	}
	if err != nil {
		return nil, checkpoint{}, fmt.Errorf("cannot use the data folder; give --data one that this account can write: %w", err)
	}
	var last checkpoint
	if err = syscall.Flock(int(s.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		err = fmt.Errorf("another relay is using %s; stop it, or give this one its own --data: %w", dataDir, err)
	} else if last, err = s.load(); err != nil {
		err = fmt.Errorf("cannot read the spool; run the relay as the account that owns %s: %w", s.dir, err)
	}
	if err != nil {
		s.close()
		return nil, checkpoint{}, err
	}
	return s, last, nil
}

func (s *spool) close() {
	_ = syscall.Flock(int(s.lock.Fd()), syscall.LOCK_UN)
	_ = s.lock.Close()
}

func (s *spool) load() (last checkpoint, err error) {
	text, err := os.ReadFile(filepath.Join(s.dir, checkpointFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return last, err
	}
	known := err == nil && json.Unmarshal(text, &last) == nil
	if !known && err == nil {
		last = checkpoint{}
		s.log.Error("the checkpoint is damaged, so the logs are followed from their ends; import them for the time that the relay was away")
	}
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return last, err
	}
	s.next = last.Next
	for _, entry := range entries {
		path := filepath.Join(s.dir, entry.Name())
		number, notBatch := strconv.ParseUint(strings.TrimSuffix(entry.Name(), batchSuffix), 10, 64)
		switch {
		// The checkpoint does not know of calls that began in such a file, which would then never be seen to have gone.
		case notBatch == nil && known && number >= last.Next, strings.HasSuffix(path, ".new"):
			err = os.Remove(path)
		case notBatch == nil:
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				s.add(spoolFile{path, info.Size(), info.ModTime()})
				s.next = max(s.next, number+1)
			}
		}
		if err != nil {
			return last, err
		}
	}
	return last, nil
}

func (s *spool) add(files ...spoolFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range files {
		s.files, s.used = append(s.files, f), s.used+f.onDisk()
	}
}

// save puts items and the checkpoint that follows them on disk. After an error it can be called again with the same.
func (s *spool) save(items []json.RawMessage, after checkpoint) error {
	s.mu.Lock()
	full := s.used >= s.limit
	s.mu.Unlock()
	if full && len(items) > 0 {
		return errSpoolFull
	}
	var files []spoolFile
	for after.Next = s.next; len(items) > 0; after.Next++ {
		var text []byte
		for ; len(items) > 0 && (text == nil || len(text)+len(items[0]) < batchBytes); items = items[1:] {
			text = append(append(text, items[0]...), '\n')
		}
		f := spoolFile{filepath.Join(s.dir, fmt.Sprintf("%016d%s", after.Next, batchSuffix)), int64(len(text)), time.Now()}
		if err := disk.Replace(f.path, text); err != nil {
			return err
		}
		files = append(files, f)
	}
	text, err := json.Marshal(after)
	if err == nil {
		err = disk.Replace(filepath.Join(s.dir, checkpointFile), text)
	}
	if err == nil {
		s.next = after.Next
		s.add(files...)
	}
	return err
}

// oldestAt is when the oldest item was saved, or zero if there is none.
func (s *spool) oldestAt() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.files) == 0 {
		return time.Time{}
	}
	return s.files[0].savedAt
}

// oldest joins as many of the oldest files as fit in one batch. body is nil if they hold nothing.
func (s *spool) oldest() (body []byte, files int, err error) {
	s.mu.Lock()
	waiting := s.files
	s.mu.Unlock()
	for _, f := range waiting {
		if files > 0 && int64(len(body))+f.size > batchBytes {
			break
		}
		text, err := os.ReadFile(f.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, err
		}
		files++
		for line := range bytes.Lines(text) {
			// One damaged line would make the whole batch unreadable.
			if line = bytes.TrimSpace(line); json.Valid(line) {
				body = append(append(body, ','), line...)
			} else {
				s.log.Error("a damaged event in the spool is left out", "file", f.path)
			}
		}
	}
	if body != nil {
		body = append(body, ']')
		body[0] = '['
	}
	return body, files, nil
}

// remove deletes the oldest files. One that a power cut brings back is only sent again.
func (s *spool) remove(files int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for range files {
		if err := os.Remove(s.files[0].path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.files, s.used = s.files[1:], s.used-s.files[0].onDisk()
	}
	return nil
}
