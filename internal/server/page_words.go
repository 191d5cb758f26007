package server

import (
	"math"
	"strings"
	"time"

	"github.com/nyaruka/phonenumbers"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/practice"
	"callvault/web/templates"
)

var outcomeBadges = map[call.Outcome]templates.Badge{
	call.Answered:  {Text: "Answered", Tone: templates.Good},
	call.Abandoned: {Text: "Abandoned", Tone: templates.Bad},
	call.Voicemail: {Text: "Voicemail", Tone: templates.Held},
	call.Missed:    {Text: "Missed", Tone: templates.Warn},
	call.Menu:      {Text: "Left in menu", Tone: templates.Plain},
	call.Unknown:   {Text: "Unknown", Tone: templates.Vague},
}

var inProgressBadge = templates.Badge{Text: "In progress", Tone: templates.Busy}

var directionWords = map[call.Direction]string{
	call.Inbound: "Inbound", call.Outbound: "Outbound", call.Internal: "Internal",
}

// callBadge says how a call ended, or where it is now.
func callBadge(c call.Call) templates.Badge {
	switch c.State {
	case call.StateWaiting:
		return templates.Badge{Text: "Waiting", Tone: templates.Busy}
	case call.StateTalking:
		return templates.Badge{Text: "On a call", Tone: templates.Busy}
	case call.StateMenu:
		return inProgressBadge
	default:
		return outcomeBadges[c.Outcome]
	}
}

// practiceLine is a number at our end of the call, which tells what country is home.
func practiceLine(c call.Call, directory *practice.Directory) string {
	if numbers := directory.Mapped(c.SiteID, call.PlaceNumber); len(numbers) > 0 {
		return numbers[0]
	}
	if c.Direction == call.Outbound {
		return c.From
	}
	return c.To
}

// otherParty is whoever rang the practice, or whom the practice rang.
func otherParty(c call.Call, line string) string {
	switch {
	case c.Direction == call.Outbound && c.To == "":
		return "Not known"
	case c.Direction == call.Outbound:
		return spellNumber(c.To, line)
	case c.From == "" && c.To == "" && c.State != call.StateEnded:
		// Whatever names the number dialled names the caller too, so nothing has yet.
		return "Not yet known"
	case c.From == "" && c.To == "":
		return "Not known"
	case c.From == "":
		return "Withheld"
	default:
		return spellNumber(c.From, line)
	}
}

// spellNumber writes a number as someone at the line `home` would dial it.
func spellNumber(number, home string) string {
	if phone.IsAlias(number) {
		return "Erased number"
	}
	if !strings.HasPrefix(number, "+") {
		return number
	}
	parsed, err := phonenumbers.Parse(number, "")
	if err != nil {
		return number
	}
	if line, err := phonenumbers.Parse(home, ""); err == nil && line.GetCountryCode() == parsed.GetCountryCode() {
		return phonenumbers.Format(parsed, phonenumbers.NATIONAL)
	}
	return phonenumbers.Format(parsed, phonenumbers.INTERNATIONAL)
}

// spellSeconds writes a length of time as on the board, or nothing when it is unknown.
func spellSeconds[N int32 | float64](seconds *N) string {
	if seconds == nil {
		return ""
	}
	return templates.Stopwatch(time.Duration(math.Round(float64(*seconds))) * time.Second)
}

// spellDay leaves the year out while it goes without saying. Both times are in one zone.
func spellDay(t, now time.Time) string {
	if t.Year() == now.Year() {
		return t.Format("Mon 2 Jan")
	}
	return t.Format("2 Jan 2006")
}
