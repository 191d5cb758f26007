package layout_test

import (
	"io"
	"strings"
	"testing"

	"callvault/internal/ingest/layout"
	"callvault/internal/platform/refusal"
)

type countedReads struct{ reads int }

func (c *countedReads) ReadAt([]byte, int64) (int, error) {
	c.reads++
	return 0, io.ErrUnexpectedEOF
}

func TestAFileTooLargeToHoldIsRefusedUnread(t *testing.T) {
	t.Parallel()
	for size, tooLarge := range map[int64]bool{64 << 20: false, 64<<20 + 1: true, 256 << 20: true} {
		var file countedReads
		_, err := layout.Drafts{}.Hold(t.Context(), "calls.csv", io.NewSectionReader(&file, 0, size), nil)
		refused := refusal.Is(err, refusal.KindTooLarge) && strings.Contains(err.Error(), "over 64 MiB")
		if refused != tooLarge || (file.reads == 0) != tooLarge {
			t.Errorf("%d bytes: %v, after %d reads", size, err, file.reads)
		}
	}
}
