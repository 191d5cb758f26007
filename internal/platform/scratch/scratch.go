// Package scratch holds bytes that are needed again soon and may be too many for memory.
package scratch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// inMemory is how many bytes a Buffer gathers before it writes them to its file.
const inMemory = 1 << 20

// ErrDisk marks a failure of the temporary folder, which is no fault of what was being kept.
var ErrDisk = errors.New("use a temporary file; make room in the temporary folder, or name another in TMPDIR")

// Buffer is written once and then read any number of times. Its file is readable by this user
// alone and has no name, so that nothing is left behind however the program ends. The zero value is ready.
type Buffer struct {
	pending []byte
	file    *os.File
	size    int64
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.pending, b.size = append(b.pending, p...), b.size+int64(len(p))
	if len(b.pending) < inMemory {
		return len(p), nil
	}
	return len(p), b.flush()
}

func (b *Buffer) flush() (err error) {
	if b.file == nil {
		if b.file, err = os.CreateTemp("", "callvault-"); err == nil {
			err = os.Remove(b.file.Name())
		}
	}
	if err == nil {
		_, err = b.file.Write(b.pending)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDisk, err)
	}
	b.pending = b.pending[:0]
	return nil
}

// Size is the number of bytes written.
func (b *Buffer) Size() int64 { return b.size }

// ReadAt implements io.ReaderAt.
func (b *Buffer) ReadAt(p []byte, offset int64) (n int, err error) {
	inFile := b.size - int64(len(b.pending))
	if offset >= 0 && offset < inFile {
		if n, err = b.file.ReadAt(p[:min(int64(len(p)), inFile-offset)], offset); err != nil {
			return n, fmt.Errorf("%w: %w", ErrDisk, err)
		}
	}
	if n == len(p) {
		return n, nil
	}
	more, err := bytes.NewReader(b.pending).ReadAt(p[n:], offset+int64(n)-inFile)
	return n + more, err
}

// Reader reads what has been written so far, from its start.
func (b *Buffer) Reader() *io.SectionReader { return io.NewSectionReader(b, 0, b.size) }

// Close gives the space back, and leaves the buffer empty.
func (b *Buffer) Close() {
	if b.file != nil {
		_ = b.file.Close() // Nothing in it is wanted.
	}
	*b = Buffer{}
}
