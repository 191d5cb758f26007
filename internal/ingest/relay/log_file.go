package relay

import (
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// logFile is a log, or a file that it was rotated into.
type logFile struct {
	path           string
	size, modified int64
	inUse          bool // it has the log's own name
}

// rotatedSuffix is a number or a date, as in queue_log.1 and queue_log-20260302.gz.
var rotatedSuffix = regexp.MustCompile(`^[._-][0-9][0-9._-]*(\.gz)?$`)

// listLog returns those of a log's files that hold anything, oldest first.
func listLog(path string) ([]logFile, error) {
	dir, name := filepath.Split(path)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var rotated, inUse []logFile
	for _, entry := range entries {
		suffix, related := strings.CutPrefix(entry.Name(), name)
		if !related || suffix != "" && !rotatedSuffix.MatchString(suffix) {
			continue
		}
		file := logFile{path: path + suffix, inUse: suffix == ""}
		info, err := os.Stat(file.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		// While a file is being compressed, its plain form is the whole one, and is listed first.
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || slices.ContainsFunc(rotated, func(f logFile) bool { return f.path+".gz" == file.path }) {
			continue
		}
		if file.size, file.modified = info.Size(), info.ModTime().UnixNano(); file.inUse {
			inUse = append(inUse, file)
		} else {
			rotated = append(rotated, file)
		}
	}
	slices.SortFunc(rotated, func(a, b logFile) int {
		return cmp.Or(cmp.Compare(a.modified, b.modified), cmp.Compare(b.path, a.path))
	})
	return append(rotated, inUse...), nil
}

func (f logFile) isCompressed() bool { return strings.HasSuffix(f.path, ".gz") }

// read returns up to size bytes from an offset. A compressed file ends where it is damaged.
func (f logFile) read(offset, size int64) ([]byte, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if !f.isCompressed() {
		return io.ReadAll(io.NewSectionReader(file, offset, size))
	}
	var text []byte
	if plain, err := gzip.NewReader(file); err == nil {
		_, _ = io.CopyN(io.Discard, plain, offset) // The next read fails too.
		text, _ = io.ReadAll(io.LimitReader(plain, size))
	}
	return text, nil
}
