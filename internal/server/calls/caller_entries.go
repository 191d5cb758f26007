package calls

import (
	"cmp"
	"context"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/report"
	"callvault/internal/insight/voicemail"
	"callvault/internal/practice"
	"callvault/internal/provider/imported"
	"callvault/internal/server/callbacks"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

// entryWords tells calls and actions so that a patient can follow them. The page, the print and the export share it.
type entryWords struct {
	directory  *practice.Directory
	people     auth.Names
	voicemails *voicemail.Fetcher
}

func (h *CallerHandlers) entryWords(ctx context.Context, directory *practice.Directory) (entryWords, error) {
	people, err := h.Accounts.Names(ctx)
	return entryWords{directory: directory, people: people, voicemails: h.Voicemails}, err
}

// days groups entries by the day on their site's clock.
func (w entryWords) days(entries []caller.Entry) (days []pages.CallerDay) {
	zones := map[string]bool{}
	for _, e := range entries {
		zones[w.directory.Site(e.SiteID).Zone.String()] = true
	}
	for _, e := range entries {
		row, site := w.entry(e), w.directory.Site(e.SiteID)
		if len(zones) > 1 {
			row.Time += e.At.In(site.Zone).Format(" MST")
		}
		if day := spellDay(site.Day(e.At)); len(days) == 0 || days[len(days)-1].Day != day {
			days = append(days, pages.CallerDay{Day: day})
		}
		days[len(days)-1].Entries = append(days[len(days)-1].Entries, row)
	}
	return days
}

func (w entryWords) entry(e caller.Entry) (row pages.CallerEntry) {
	site := w.directory.Site(e.SiteID)
	if e.Call != nil {
		row = w.call(*e.Call)
	} else {
		row = w.action(*e.Action)
	}
	row.Time, row.Site = e.At.In(site.Zone).Format(time.TimeOnly), site.Name
	return row
}

var (
	inboundWords = map[call.Outcome]string{
		call.Answered: "Answered", call.Abandoned: "Hung up waiting", call.Voicemail: "Went to voicemail",
		call.Missed: "Not answered", call.Menu: "Hung up in the menu", call.Unknown: "Ending not known",
	}
	outboundWords = map[call.Outcome]string{call.Answered: "Picked up", call.Voicemail: "Reached voicemail", call.Unknown: "Ending not known"}
)

func (w entryWords) call(c report.Record) pages.CallerEntry {
	row := pages.CallerEntry{
		What: "Rang the practice", URL: "/calls/" + c.ID.String(), Outcome: format.CallBadge(c.Call),
		Who: w.directory.StaffName(c.Agent), Wait: format.Seconds(c.WaitS),
	}
	row.WaitUnknown = c.WaitS == nil && c.Direction == call.Inbound && c.Outcome != call.Menu
	if c.Outcome == call.Answered {
		row.Talk = format.Seconds(c.TalkS)
	}
	if w.voicemails.Offered(c) {
		row.Voicemail.Call = c.ID.String()
	}
	outcome := inboundWords[c.Outcome]
	if c.Direction == call.Outbound {
		row.What, row.Wait, outcome = "The practice rang", "", cmp.Or(outboundWords[c.Outcome], "Not answered")
	}
	if c.State == call.StateEnded {
		row.Outcome.Text = outcome
	}
	var details []string
	add := func(holds bool, sentence string) {
		if holds {
			details = append(details, sentence)
		}
	}
	add(c.Queue != "", "Queue: "+w.directory.QueueName(c.Queue)+".")
	add(c.Direction == call.Inbound && c.SiteID != call.Unassigned && !w.directory.Site(c.SiteID).OpenAt(c.StartedAt), "Outside opening hours.")
	add(c.Blocked, "The practice had blocked this number.")
	add(c.Stranded, "Then parked or transferred, and nobody picked up.")
	add(c.Machine, "A machine picked up.")
	add(c.Inferred && !c.Machine, "The phone system does not say that it was a person who picked up.")
	add(c.Source == imported.Name, "From an imported file.")
	row.Detail = strings.Join(details, " ")
	return row
}

func (w entryWords) action(a callback.Action) pages.CallerEntry {
	row := pages.CallerEntry{What: "Staff recorded", Outcome: callbacks.ActionBadge(a, w.directory, w.people), Who: w.people.Of(a.By), Note: a.Text}
	if a.Outcome == "" {
		row.What, row.Outcome, row.Minor = row.Outcome.Text, templates.Badge{}, true
	}
	if a.Closing {
		row.Detail = "This closed the call-back."
	}
	return row
}
