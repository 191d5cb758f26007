package callbacks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/web/templates"
)

// unreached words the practice's calls that did not reach the caller.
var unreached = []struct {
	result callback.Result
	words  string
}{
	{callback.Unanswered, "went unanswered"},
	{callback.TooShort, "ended within " + templates.Span(callback.ShortestConversation) + " of the pick-up"},
	{callback.Machine, "reached an answering machine"},
}

// hints is what to know before ringing.
func (q Query) hints(row callback.Row, now time.Time) (hints []string) {
	if row.Number == "" {
		return []string{"Listen to the message. It may give a number."}
	}
	if row.Last().Outcome == call.Unknown {
		hints = append(hints, "Callvault did not hear how this call ended, so they may have been answered.")
	}
	count, latest := map[callback.Result]int{}, map[callback.Result]callback.Contact{}
	for _, c := range row.Contacts {
		count[c.Result]++
		latest[c.Result] = c
	}
	when := func(c callback.Contact) string { return spellOnSiteClock(c.At, now, q.Directory.Site(row.SiteID)) }
	for _, u := range unreached {
		if c, ok := latest[u.result]; ok {
			hints = append(hints, fmt.Sprintf("%s to this number %s, the latest at %s.", templates.CountOf(count[u.result], "call"), u.words, when(c)))
		}
	}
	if c, ok := latest[callback.SpokeElsewhere]; ok {
		hints = append(hints, fmt.Sprintf("%s rang them at %s, perhaps about something else.", q.Directory.Site(c.SiteID).Name, when(c)))
	}
	if c, ok := latest[callback.RangElsewhere]; ok {
		hints = append(hints, fmt.Sprintf("They got through to %s at %s, but their message was left here.", q.Directory.Site(c.SiteID).Name, when(c)))
	}
	var others []string
	for _, other := range row.Elsewhere {
		name := q.Directory.Site(other.SiteID).Name
		if other.ClaimedBy != "" {
			name += " (claimed by " + q.people.Of(other.ClaimedBy) + ")"
		}
		others = append(others, name)
	}
	if len(others) > 0 {
		slices.Sort(others)
		hints = append(hints, "Also on the list at "+strings.Join(others, ", ")+".")
	}
	return hints
}
