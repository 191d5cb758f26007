package callback

import (
	"fmt"
	"regexp"
	"sort"
)

var cursorForm = regexp.MustCompile(`^[0-9]{18}-[0-9a-f]{32}$`)

// Cursor is the case's place in the list, which stays good after the case has left it.
// Cursors sort as their cases do.
func (c Case) Cursor() string {
	id := c.ID()
	return fmt.Sprintf("%018d-%x", c.Since().UnixMicro(), id[:])
}

// After returns the rows that follow a cursor, and all of them for an empty one.
// It reports false for anything else.
func (l List) After(cursor string) ([]Row, bool) {
	first := sort.Search(len(l.Rows), func(i int) bool { return l.Rows[i].Cursor() > cursor })
	return l.Rows[first:], cursor == "" || cursorForm.MatchString(cursor)
}
