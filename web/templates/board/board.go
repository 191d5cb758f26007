// Package board draws the live board, a site's page and the wallboard, whole and in fragments.
package board

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/web/static"
	"callvault/web/templates"
)

// The ids of the board's fragments that do not belong to one site.
const (
	SummaryID = "summary"
	DemoID    = "demo"
	TargetsID = "targets"
	GridID    = "tiles"
)

// TileID is the id of a site's Tile.
func TileID(siteID int32) string { return "site-" + strconv.Itoa(int(siteID)) }

// TodayID is the id of a site's Today.
func TodayID(siteID int32) string { return "today-" + strconv.Itoa(int(siteID)) }

// CallersID is the id of a site's Callers.
func CallersID(siteID int32) string { return "callers-" + strconv.Itoa(int(siteID)) }

// View is the whole board as one viewer sees it.
type View struct {
	Frame       templates.Frame
	Socket      string // the path of the socket that keeps it current
	Address     string // the page's own, if reloading might send a form again
	Now         time.Time
	Region      templates.Choice
	Summary     SummaryView
	Demo        DemoView
	Targets     string // says so if the sites' targets differ
	Sites       []SiteView
	Definitions []templates.Definition
}

// Hidden is the figures that a display link leaves out. Nothing of them is drawn.
type Hidden struct {
	Waiting, Longest, Owed, Staff, Talking, Answered, ServiceLevel, Abandoned, Chart bool
}

// SummaryView adds up the sites whose live counts are known and current.
type SummaryView struct {
	Sites          int
	Counted        int // sites in the totals
	Waiting        int
	Talking        int
	TalkingPartial bool // some counted site cannot tell who is on a call
	Troubled       int  // sites that are stale or past a threshold
	Stale          bool
	Hidden         Hidden
}

func (v SummaryView) talking() string {
	switch {
	case !v.TalkingPartial:
		return strconv.Itoa(v.Talking)
	case v.Talking > 0:
		return strconv.Itoa(v.Talking) + "+"
	default:
		return ""
	}
}

// Title is the browser tab's, which staff read while they work in another.
func (v SummaryView) Title() string {
	switch {
	case v.Stale && v.Waiting > 0:
		return fmt.Sprintf("(%d) Not current", v.Waiting)
	case v.Stale:
		return staleTitle
	case v.Counted == 0, v.Hidden.Waiting:
		return "Board"
	default:
		return fmt.Sprintf("(%d) Board", v.Waiting)
	}
}

const staleTitle = "(!) Not current"

// DemoView is the demo's control. Outside the demo it is the zero value.
type DemoView struct {
	Sites   []templates.Option // those whose feed can be cut
	CutSlug string             // the site whose feed is cut, if any
	CutName string
}

// SiteView is one site. Its parts change at different rates, so each is a
// fragment of its own.
type SiteView struct {
	Tile    TileView
	Today   TodayView
	Chart   ChartView
	Callers CallersView
}

// TileView is a site's state and live counts.
type TileView struct {
	Zone     string // the site's time zone, for times that the script words
	SiteID   int32
	Slug     string
	Name     string
	Badge    templates.Badge
	Note     string
	Stale    bool
	Counted  bool // whether Waiting, Talking and Longest are known
	Waiting  int
	Doubtful int // how many of those may have gone
	Talking  int
	Longest  Timer
	Late     bool // the longest wait is past the site's threshold
	Crowded  bool // and the number waiting

	Staff  StaffCounts
	Owed   string // empty if it is not known
	Hidden Hidden

	TalkingUnknown bool // even though the others are known
	Linked         bool // to the site's own page
}

// Warns reports whether the site is past either of its thresholds, or has callers whom nobody is answering.
func (v TileView) Warns() bool { return v.Late || v.Crowded || v.Staff.Warning != "" }

// Rank sorts the worst sites first. To the script, 0 and 1 are trouble.
func (v TileView) Rank() int {
	switch {
	case v.Stale:
		return 0
	case v.Warns():
		return 1
	case !v.nobodyWaits():
		return 2
	case v.Counted:
		return 3
	default:
		return 4
	}
}

// nobodyWaits holds for a tile that shows only one of the count and the longest wait, too.
func (v TileView) nobodyWaits() bool { return v.Waiting == 0 && v.Longest.Since.IsZero() }

func (v TileView) talking() string {
	if v.TalkingUnknown {
		return ""
	}
	return v.count(v.Talking)
}

func (v TileView) count(n int) string {
	if !v.Counted {
		return ""
	}
	return strconv.Itoa(n)
}

// Timer counts up from Since. It stands still once StoppedAt is set.
type Timer struct {
	Since     time.Time
	StoppedAt time.Time
	Doubtful  bool // the wait may be over, so it has no reading
}

// unmeasured reports whether the timers had stopped before this one could run, when 0:00 would be false.
func (t Timer) unmeasured() bool {
	return !t.StoppedAt.IsZero() && t.StoppedAt.Sub(t.Since) < time.Second
}

// nameEndRunes is the most of a long name's end that a tile keeps whatever else it cuts.
const nameEndRunes = 12

// splitName parts a name that may not fit its line before its last words. A shorter one is all start.
func splitName(name string) (start, end string) {
	runes := []rune(name)
	if len(runes) <= nameEndRunes*3/2 {
		return name, ""
	}
	at := len(runes) - nameEndRunes
	if space := slices.Index(runes[at-1:len(runes)-1], ' '); space >= 0 {
		at += space
	}
	return string(runes[:at]), string(runes[at:])
}

// reading must agree with the script, which takes over in the browser.
func (t Timer) reading(now time.Time) string {
	if !t.StoppedAt.IsZero() {
		now = t.StoppedAt
	}
	return templates.Stopwatch(now.Sub(t.Since))
}

// TodayView is a site's day so far. Empty strings are unknown.
type TodayView struct {
	SiteID       int32
	Answered     string
	Abandoned    string
	ServiceLevel string
	Target       string // of the service level, such as "1 min"
	Hidden       Hidden
}

// CallersView is who is waiting at a site.
type CallersView struct {
	SiteID int32
	Queues []QueueView
	More   int // waiting, but left off the list
	Nobody bool
}

// QueueView is one queue's callers, oldest first.
type QueueView struct {
	Name    string
	Waiting int
	Callers []CallerView
}

// CallerView is one waiting caller. It never holds a whole number.
type CallerView struct {
	LastDigits string
	Label      string // stands in when there are no digits
	Wait       Timer
	Late       bool
}

// gridClass picks the columns and rows that fill a wide screen with the fewest places left over.
func gridClass(sites int) string {
	switch {
	case sites <= 3:
		return "across-1"
	case sites == 4:
		return "across-2"
	case sites <= 6, sites == 9:
		return "across-3"
	case sites <= 12:
		return "across-4"
	case sites == 16:
		return "across-4 many"
	case sites <= mostOnAScreen:
		return "across-5 many"
	default:
		return "across-5 many overflowing"
	}
}

// mostOnAScreen is how many tiles fit without scrolling. The wall's stylesheet and script count on it too.
const mostOnAScreen = 25

// assets names the stylesheet and scripts that this markup was written for.
func assets() string {
	return strings.Join([]string{static.Path("app.css"), static.Path("reply.js"), static.Path("socket.js"), static.Path("board.js"), static.Path("board_order.js"), static.Path("sound.js"), static.Path("idle.js")}, " ")
}
