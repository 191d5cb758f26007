package relay

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// readBytes is the most of a log that is read at once.
	readBytes = 1 << 20
	// longestLine is far beyond any real one.
	longestLine = 16 << 10
	tailBytes   = 512
)

// position is a place in a log. It knows its file by the bytes before it, since rotation
// may rename, copy or compress that file while the relay is not running.
type position struct {
	Offset   int64  `json:"offset"`
	Tail     uint32 `json:"tail"`     // the checksum of up to tailBytes before Offset
	Modified int64  `json:"modified"` // the file's time when it was read, in Unix nanoseconds
}

// follower reads each line of one log once, through rotations. It keeps no file open.
type follower struct {
	dir, name string
	at        position
	unread    bool      // more is known to be waiting
	seen      []logFile // the files as they were when all had been read
}

// followLogs begins a log that has no position at its end: history is for an import.
// A folder that was read before may fail without stopping the relay, which then reports it.
func followLogs(dir string, names []string, positions map[string]position) (followers []*follower, err error) {
	if dir == "" {
		return nil, nil
	}
	if _, err := os.ReadDir(dir); err != nil && len(positions) == 0 {
		return nil, fmt.Errorf("cannot read the log folder; check --logs, and that this account may read it: %w", err)
	}
	for _, name := range names {
		at, known := positions[name]
		f := &follower{dir: dir, name: name, at: at}
		if !known {
			if err := f.skipToEnd(); err != nil {
				return nil, fmt.Errorf("cannot read a log; let this account read it: %w", err)
			}
		}
		followers = append(followers, f)
	}
	return followers, nil
}

func (f *follower) skipToEnd() error {
	files, err := listLog(filepath.Join(f.dir, f.name))
	if err != nil || len(files) == 0 {
		return err
	}
	newest := files[len(files)-1]
	if f.at.Modified = newest.modified; newest.isCompressed() {
		return nil
	}
	// The last line may be half written.
	from := max(0, newest.size-longestLine-tailBytes)
	text, err := newest.read(from, newest.size-from)
	f.advance(newest, from, text[:bytes.LastIndexByte(text, '\n')+1])
	return err
}

// advance moves to the end of text, which begins at an offset in a file.
func (f *follower) advance(in logFile, offset int64, text []byte) {
	f.at = position{Offset: offset + int64(len(text)), Tail: crc32.ChecksumIEEE(text[max(0, len(text)-tailBytes):]), Modified: in.modified}
}

// read returns the next whole lines.
func (f *follower) read() (lines []string, err error) {
	f.unread = false
	files, err := listLog(filepath.Join(f.dir, f.name))
	if err != nil || slices.Equal(files, f.seen) {
		return nil, err
	}
	if lines, err = f.readFrom(files); errors.Is(err, fs.ErrNotExist) {
		return nil, nil // It is being rotated.
	}
	if f.seen = nil; err == nil && !f.unread {
		f.seen = files
	}
	return lines, err
}

func (f *follower) readFrom(files []logFile) ([]string, error) {
	i, offset, err := f.find(files)
	// The position leaves a rotated file only when a later one has a line, since its writer may not have let go of it yet.
	for ; err == nil && i < len(files); i, offset = i+1, 0 {
		tail := min(offset, tailBytes)
		var text []byte
		if text, err = files[i].read(offset-tail, tail+readBytes); err != nil || int64(len(text)) <= tail {
			continue
		}
		if offset > 0 && crc32.ChecksumIEEE(text[:tail]) != f.at.Tail {
			return nil, fs.ErrNotExist
		}
		filled, end := int64(len(text)) == tail+readBytes, bytes.LastIndexByte(text[tail:], '\n')+1
		if end == 0 && filled {
			end = readBytes
		}
		if end > 0 {
			f.advance(files[i], offset-tail, text[:tail+int64(end)])
			f.unread = filled || i < len(files)-1
			return splitLines(text[tail : tail+int64(end)]), nil
		}
	}
	return nil, err
}

// find returns the file that the position is in, and the offset. If that file is gone, it returns the start of the next.
func (f *follower) find(files []logFile) (i int, offset int64, err error) {
	// Some file systems and compressors keep only whole seconds.
	const rounding = int64(2 * time.Second)
	tail := min(f.at.Offset, tailBytes)
	for i, file := range slices.Backward(files) {
		if tail == 0 || i < len(files)-1 && file.modified < f.at.Modified-rounding {
			break
		}
		text, err := file.read(f.at.Offset-tail, tail)
		if err != nil || int64(len(text)) == tail && crc32.ChecksumIEEE(text) == f.at.Tail {
			return i, f.at.Offset, err
		}
	}
	return slices.IndexFunc(append(slices.Clip(files), logFile{inUse: true}), func(file logFile) bool { return file.inUse || file.modified > f.at.Modified }), 0, nil
}

func splitLines(text []byte) (lines []string) {
	for line := range bytes.Lines(text) {
		// A file that was cut to nothing under a writer that does not append begins with zero bytes.
		if line = bytes.Trim(line, "\x00\r\n"); len(line) > 0 && len(line) <= longestLine {
			lines = append(lines, string(line))
		}
	}
	return lines
}
