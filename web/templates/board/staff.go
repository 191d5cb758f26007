package board

import (
	"strconv"

	"callvault/web/templates"
)

// StaffID is the id of the Staff on a site's own page.
const StaffID = "staff"

// StaffCounts is a tile's line about staff. It reaches wallboards, so it never holds a name or an id.
type StaffCounts struct {
	Hidden, Known    bool
	Free, Busy, Away int
	Warning          string
}

func (c StaffCounts) free() string {
	if !c.Known {
		return ""
	}
	return strconv.Itoa(c.Free)
}

// StaffView is a site's people by what they are doing. With no Groups, the phone system does not tell.
type StaffView struct {
	Stale            bool
	Warning          string
	Groups           []StaffGroup
	Offline, Unknown []string
}

// StaffGroup is the people in one state, longest first.
type StaffGroup struct {
	Badge  templates.Badge
	People []StaffRow
	More   int
}

// StaffRow is one person.
type StaffRow struct {
	Name, Reason string
	For          Timer
}
