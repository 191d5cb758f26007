package callback

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"

	"github.com/google/uuid"
)

// Cursor is a place in the list, which stays good after its row has left. The zero value comes before every row.
type Cursor struct {
	sinceMicros int64
	id          uuid.UUID
}

func (c Case) place() Cursor { return Cursor{sinceMicros: c.Since().UnixMicro(), id: c.ID()} }

func (c Cursor) compare(other Cursor) int {
	return cmp.Or(cmp.Compare(c.sinceMicros, other.sinceMicros), bytes.Compare(c.id[:], other.id[:]))
}

func (c Cursor) String() string { return fmt.Sprintf("%018d-%x", c.sinceMicros, c.id[:]) }

var cursorForm = regexp.MustCompile(`^([0-9]{18})-([0-9a-f]{32})$`)

// ParseCursor reads what String wrote, and takes an empty text for the zero value.
func ParseCursor(text string) (c Cursor, ok bool) {
	parts := cursorForm.FindStringSubmatch(text)
	if parts == nil {
		return c, text == ""
	}
	// The form leaves neither room to fail.
	c.sinceMicros, _ = strconv.ParseInt(parts[1], 10, 64)
	_, _ = hex.Decode(c.id[:], []byte(parts[2]))
	return c, true
}
