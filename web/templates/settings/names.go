package settings

import (
	"slices"

	"callvault/web/templates"
)

// NamesView is the phones and queues that calls hold, with a form to name each.
type NamesView struct {
	SetupFrame
	Action        string
	Site          templates.Choice // empty for someone with one site
	Staff, Queues NameList
}

// NameList is the phones, or the queues.
type NameList struct {
	Rows []NameRow
	More int
}

// NameRow is one phone or queue.
type NameRow struct {
	Kind, ID    string
	Name, Hint  string // what pages call it, and its id if that differs
	Own, Listed string // the practice's name for it, and the phone system's
	Sites, Last string
	Unnamed     bool
	Shared      bool // with a site that is not the viewer's, so they cannot name it
}

// taken lists the names in use, so that a second phone can be given the same one.
func (l NameList) taken() []string {
	var names []string
	for _, row := range l.Rows {
		if !row.Unnamed {
			names = append(names, row.Name)
		}
	}
	return slices.Compact(names)
}
