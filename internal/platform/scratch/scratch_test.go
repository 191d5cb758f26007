package scratch_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/iotest"

	"callvault/internal/platform/scratch"
)

func TestWhatIsWrittenReadsBackAndLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	var b scratch.Buffer
	defer b.Close()
	want := bytes.Repeat([]byte("0123456"), 200_000)
	for _, part := range [][]byte{want[:5], want[5:1_200_000], want[1_200_000:]} {
		if _, err := b.Write(part); err != nil {
			t.Fatal(err)
		}
	}
	got := make([]byte, len(want)+1)
	if n, _ := b.ReadAt(got, 0); !bytes.Equal(got[:n], want) {
		t.Errorf("read %d bytes that differ from the %d written", n, len(want))
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("the temporary folder holds %v, %v", left, err)
	}
}

func TestOnlyALargeBufferNeedsTheDisk(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	var b scratch.Buffer
	defer b.Close()
	if _, err := b.Write([]byte("small")); err != nil {
		t.Fatal(err)
	}
	if err := iotest.TestReader(b.Reader(), []byte("small")); err != nil {
		t.Error(err)
	}
	if _, err := b.Write(make([]byte, 2<<20)); !errors.Is(err, scratch.ErrDisk) {
		t.Errorf("got %v", err)
	}
}
