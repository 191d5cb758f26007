package calllog

import (
	"slices"
	"strings"
)

// mark is a word of the marks column, and the field that it stands for.
type mark struct {
	word string
	set  *bool
}

func (r *Row) marks() []mark {
	return []mark{{"blocked", &r.Blocked}, {"stranded", &r.Stranded}, {"machine", &r.Machine}}
}

func (r *Row) marksCell() string {
	var words []string
	for _, m := range r.marks() {
		if *m.set {
			words = append(words, m.word)
		}
	}
	return strings.Join(words, " ")
}

// readMarks passes over other words, since another system's log may have a column of this name.
func (r *Row) readMarks(cell string) {
	words := strings.Fields(strings.ToLower(cell))
	for _, m := range r.marks() {
		*m.set = slices.Contains(words, m.word)
	}
}
