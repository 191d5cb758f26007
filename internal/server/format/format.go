// Package format words calls, numbers and times alike for every area.
package format

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/nyaruka/phonenumbers"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/report"
	"callvault/internal/platform/spell"
	"callvault/internal/practice"
	"callvault/web/templates"
)

// OutcomeBadges words how calls end.
var OutcomeBadges = map[call.Outcome]templates.Badge{
	call.Answered:  {Text: "Answered", Tone: templates.Good},
	call.Abandoned: {Text: "Abandoned", Tone: templates.Bad},
	call.Voicemail: {Text: "Voicemail", Tone: templates.Held},
	call.Missed:    {Text: "Missed", Tone: templates.Warn},
	call.Menu:      {Text: "Left in menu", Tone: templates.Plain},
	call.Unknown:   {Text: "Unknown", Tone: templates.Vague},
}

// InProgressBadge stands for anything that has not ended.
var InProgressBadge = templates.Badge{Text: "In progress", Tone: templates.Busy}

// DirectionWords names the directions of calls.
var DirectionWords = map[call.Direction]string{
	call.Inbound: "Inbound", call.Outbound: "Outbound", call.Internal: "Internal",
}

// CallBadge says how a call ended, or where it is now.
func CallBadge(c call.Call) templates.Badge {
	switch c.State {
	case call.StateWaiting:
		return templates.Badge{Text: "Waiting", Tone: templates.Busy}
	case call.StateTalking:
		return templates.Badge{Text: "On a call", Tone: templates.Busy}
	case call.StateMenu:
		return InProgressBadge
	default:
		return OutcomeBadges[c.Outcome]
	}
}

// PracticeLine is a number at our end of the call, which tells what country is home.
func PracticeLine(c call.Call, directory *practice.Directory) string {
	if numbers := directory.Mapped(c.SiteID, call.PlaceNumber); len(numbers) > 0 {
		return numbers[0]
	}
	if c.Direction == call.Outbound {
		return c.From
	}
	return c.To
}

// OtherParty is whoever rang the practice, or whom the practice rang.
func OtherParty(c call.Call, line string) string {
	switch {
	case c.Direction == call.Outbound && c.To == "":
		return "Not known"
	case c.Direction == call.Outbound:
		return Number(c.To, line)
	case c.From == "" && c.To == "" && c.State != call.StateEnded:
		// Whatever names the number dialled names the caller too, so nothing has yet.
		return "Not yet known"
	case c.From == "" && c.To == "":
		return "Not known"
	case c.From == "":
		return "Withheld"
	default:
		return Number(c.From, line)
	}
}

// Number writes a number as someone at the line `home` would dial it.
func Number(number, home string) string {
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

// Seconds writes a length of time as on the board, or nothing when it is unknown.
func Seconds[N int32 | float64](seconds *N) string { return spell.Seconds(seconds) }

// Day leaves the year out while it goes without saying. Both times are in one zone.
func Day(t, now time.Time) string {
	if t.Year() == now.Year() {
		return t.Format("Mon 2 Jan")
	}
	return t.Format("2 Jan 2006")
}

// Date writes a date in full.
func Date(d practice.Date) string { return d.Start(time.UTC).Format("2 January 2006") }

// FirstFew is spell.FirstFew, for pages.
func FirstFew(items []string, shown int, rest string) []string {
	return spell.FirstFew(items, shown, rest)
}

// OutcomeBadge also words report.InProgress, by which calls are filtered and counted.
func OutcomeBadge(outcome call.Outcome) templates.Badge {
	if outcome == report.InProgress {
		return InProgressBadge
	}
	return OutcomeBadges[outcome]
}

// Definitions explains the named figures in the report's own words, and states the sites' targets.
func Definitions(in report.Range, now time.Time, names ...string) []templates.Definition {
	var list []templates.Definition
	for _, d := range report.Definitions {
		if slices.Contains(names, d.Name) {
			list = append(list, templates.Definition{Term: d.Name, Meaning: d.Text})
		}
	}
	if text := in.Targets(now); text != "" {
		list = append(list, templates.Definition{Term: "Target", Meaning: text})
	}
	return list
}

// Sentence gives text a capital and a full stop.
func Sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

// SiteOptions offers sites in a list, after any options that come first.
func SiteOptions(sites []practice.Site, first ...templates.Option) []templates.Option {
	for _, site := range sites {
		first = append(first, templates.Option{Value: site.SlugOrUnassigned(), Label: site.Name})
	}
	return first
}

// Minute writes a time in full, on a site's clock.
func Minute(t time.Time, site practice.Site) string {
	return t.In(site.Zone).Format("2 Jan 2006 15:04")
}
