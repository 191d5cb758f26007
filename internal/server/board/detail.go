package board

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/web/templates"
	pages "callvault/web/templates/board"
)

// listed is how many callers of a queue, and how many conversations, a site's page names.
const listed = 40

// siteView returns one site's own page, read no earlier than this call.
func (b *Board) siteView(ctx context.Context, site practice.Site) (pages.SitePageView, error) {
	talks, err := b.deps.Calls.Talks(ctx, []practice.Site{site})
	if err != nil {
		return pages.SitePageView{}, err
	}
	queues, err := b.deps.Calls.QueuesToday(ctx, []practice.Site{site})
	if err != nil {
		return pages.SitePageView{}, err
	}
	board, err := b.View(ctx, siteAudience(site))
	if err != nil {
		return pages.SitePageView{}, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	v := pages.SitePageView{View: board, Name: site.Name, Warns: warnsWhen(site, board.Now)}
	if t := b.snapshot.byID[site.ID]; t != nil {
		v.Staff = t.state.staffList()
		v.Queues, v.Talks = t.state.queues(queues[site.ID]), t.state.talks(talks[site.ID])
	}
	return v, nil
}

// siteAudience is everyone who has one site's own page open.
func siteAudience(site practice.Site) Audience {
	return Audience{Scope: practice.Scope{Sites: []int32{site.ID}}, Detail: true}
}

// detailed lists the sites whose own page is open.
func (b *Board) detailed() []practice.Site {
	open := map[int32]bool{}
	b.mu.Lock()
	for _, a := range b.audiences {
		if a.Detail {
			open[a.Scope.Sites[0]] = true
		}
	}
	b.mu.Unlock()
	if len(open) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(b.deps.Sites()), func(s practice.Site) bool { return !open[s.ID] })
}

func warnsWhen(site practice.Site, now time.Time) string {
	text := fmt.Sprintf("Warns when a wait passes %d s", site.WarnAfterS(now))
	if site.WarnCallers > 0 {
		text += fmt.Sprintf(", or when %d or more are waiting", site.WarnCallers)
	}
	return text + "."
}

// queues goes by name, so that a row stays where its reader left it. day is nil if it is not known.
func (s siteState) queues(day map[string]report.QueueDay) pages.QueuesView {
	names := s.queueNames().Among(slices.Collect(maps.Keys(day)))
	waiting, totals := map[string][]report.Caller{}, map[string]report.QueueDay{}
	for id, d := range day {
		name := names.Of(id)
		waiting[name], totals[name] = nil, report.QueueDay{Answered: totals[name].Answered + d.Answered, Abandoned: totals[name].Abandoned + d.Abandoned}
	}
	for _, c := range s.Waiting {
		name := names.Of(c.Queue)
		waiting[name] = append(waiting[name], c)
	}
	v := pages.QueuesView{Stale: s.stale()}
	for _, name := range slices.Sorted(maps.Keys(waiting)) {
		callers := waiting[name]
		row := pages.QueueRow{Name: cmp.Or(name, "Straight to a phone"), More: max(len(callers)-listed, 0)}
		if s.counted() {
			row.Waiting = templates.Count(len(callers))
		}
		if day != nil {
			row.Answered, row.Abandoned = templates.Count(totals[name].Answered), templates.Count(totals[name].Abandoned)
		}
		for _, c := range callers[:len(callers)-row.More] {
			row.Callers = append(row.Callers, s.caller(c))
		}
		v.Rows = append(v.Rows, row)
	}
	return v
}

func (s siteState) talks(talks []report.Talk) pages.TalksView {
	v := pages.TalksView{Stale: s.stale()}
	switch {
	case !s.counted():
		v.Note = "Not known: nothing reports this site’s calls while they go on."
		return v
	case s.TalkingUnknown:
		v.Note = "Not known for callers taken from a queue: the provider tells who is waiting there, but not who was answered."
	case len(talks) == 0 && s.stale():
		v.Note = "Not known while this site is not current."
	case len(talks) == 0:
		v.Note = "Nobody is on a call."
	}
	v.More = max(len(talks)-listed, 0)
	agents := make([]string, len(talks))
	for i, t := range talks {
		agents[i] = t.Agent
	}
	staff := s.directory.Names(practice.StaffNames).Among(agents)
	for _, t := range talks[:len(talks)-v.More] {
		row := pages.TalkRow{Agent: staff.Of(t.Agent), Via: cmp.Or(s.directory.QueueName(t.Queue), "Direct"), Length: pages.Timer{Since: t.Since, StoppedAt: s.staleSince}}
		switch t.Direction {
		case call.Inbound:
			row.LastDigits, row.Label = mask(report.Caller{From: t.From, To: t.To})
		case call.Outbound:
			row.Via = "Calling out"
			row.LastDigits, row.Label = mask(report.Caller{From: t.To})
		case call.Internal:
			row.Via, row.Label = "Internal", "A colleague"
		}
		v.Rows = append(v.Rows, row)
	}
	return v
}
