package templates

import (
	"strconv"
	"time"
)

// Idle is when a signed-in page locks. It is zero if the page never does.
type Idle struct {
	Limit time.Duration
	Left  time.Duration
}

// refresh has a browser without scripts ask for the page again just after it has locked.
func (i Idle) refresh() string { return strconv.Itoa(int(i.Left/time.Second) + 2) }

// UnlockView is the form on a locked screen.
type UnlockView struct {
	After time.Duration
	Next  string // where to go afterwards
	Error string
}
