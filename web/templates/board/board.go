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
	Sites       []SiteView
	Definitions []templates.Definition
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
	case v.Counted == 0:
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

	Staff StaffCounts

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
	case v.Waiting > 0:
		return 2
	case v.Counted:
		return 3
	default:
		return 4
	}
}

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

// nameLineRunes is about what one line of a small tile's heading holds.
const nameLineRunes = 14

// splitName parts a name that may not fit two lines before its last words. A shorter one is all start.
func splitName(name string) (start, end string) {
	runes := []rune(name)
	if len(runes) <= nameLineRunes*3/2 {
		return name, ""
	}
	at := len(runes) - nameLineRunes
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
	Spark        Spark
}

// Spark is a small chart of calls in equal periods, the last of which is now.
type Spark struct {
	Counts []int64
	From   string // when the first period began
	Unit   string // the length of a period, such as "half-hour"
}

// The sparkline's own coordinates. The stylesheet stretches it to fit.
const (
	sparkHeight = 40
	sparkStep   = 10
	sparkBar    = 7
	sparkSlots  = 24 // at least, so that an early morning's bars are not huge
)

func (s Spark) slots() int { return max(len(s.Counts), sparkSlots) }

func (s Spark) peak() int64 {
	if len(s.Counts) == 0 {
		return 0
	}
	return slices.Max(s.Counts)
}

func (s Spark) viewBox() string {
	return fmt.Sprintf("0 0 %d %d", s.slots()*sparkStep-(sparkStep-sparkBar), sparkHeight)
}

// bars draws the periods from index first up to end, ranged right.
func (s Spark) bars(first, end int) string {
	var path strings.Builder
	peak, indent := max(s.peak(), 1), s.slots()-len(s.Counts)
	for i := first; i < end; i++ {
		height := 1 + s.Counts[i]*(sparkHeight-1)/peak
		fmt.Fprintf(&path, "M%d %dv-%dh%dv%dz", (indent+i)*sparkStep, sparkHeight, height, sparkBar, height)
	}
	return path.String()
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

// gridClass picks the number of columns that fills a wide screen without running off it.
func gridClass(sites int) string {
	if sites > 12 {
		return "many"
	}
	switch sites {
	case 0, 1:
		return "across-1"
	case 2:
		return "across-2"
	case 3, 5, 6, 9:
		return "across-3"
	default:
		return "across-4"
	}
}

// assets names the stylesheet and scripts that this markup was written for.
func assets() string {
	return strings.Join([]string{static.Path("app.css"), static.Path("socket.js"), static.Path("board.js"), static.Path("board_order.js"), static.Path("sound.js"), static.Path("idle.js")}, " ")
}
