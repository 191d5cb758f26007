package templates

import (
	"strconv"
	"time"
)

// Idle is what a signed-in page needs to know when to go. It is zero on any other page.
type Idle struct {
	Limit  time.Duration // zero if the page never locks
	Left   time.Duration
	Access string // the role and sites that the page was drawn for
	Proof  string // lets a page that stayed in use through an outage say so
}

// refresh has a browser without scripts ask for the page again just after it has locked.
func (i Idle) refresh() string { return strconv.Itoa(int(i.Left/time.Second) + 2) }
