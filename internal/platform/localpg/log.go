package localpg

import (
	"io"
	"os"
	"strings"
)

const (
	logName  = "server.log"
	logLimit = 1 << 20
)

func (f folder) logSize() int64 {
	info, err := os.Stat(f.file(logName))
	if err != nil {
		return 0
	}
	return info.Size()
}

// trimLog moves the end of an overlong log to server.log.1. It copies and
// truncates because the server keeps the file open. Failures are ignored: the
// log is never a reason to keep the database down.
func (f folder) trimLog() {
	size := f.logSize()
	if size <= logLimit {
		return
	}
	log, err := f.open(logName, 0)
	if err != nil {
		return
	}
	defer func() { _ = log.Close() }()
	if older, err := f.open(logName+".1", os.O_TRUNC); err == nil {
		_, _ = io.Copy(older, io.NewSectionReader(log, size-logLimit, logLimit))
		_ = older.Close()
	}
	_ = log.Truncate(0)
}

// logSince returns the last few lines written after offset, for an error message.
func (f folder) logSince(offset int64) string {
	text, err := os.ReadFile(f.file(logName))
	if err != nil || int64(len(text)) <= offset {
		return "it wrote nothing, so it may have been killed for lack of memory"
	}
	return oneLine(string(text[offset:]))
}

// oneLine fits the end of a program's output into a one-line error.
func oneLine(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(strings.Fields(strings.Join(lines[max(0, len(lines)-4):], " | ")), " ")
}
