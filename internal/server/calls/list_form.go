package calls

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

// filterLists are the filters that are one choice from a list, whose first option is no filter.
func (q listQuery) filterLists() []pages.FilterList {
	directions := templates.Options(call.Directions, func(d call.Direction) string { return format.DirectionWords[d] })
	var weekdays, slots []templates.Option
	for i, day := range FilterWeekdays {
		weekdays = append(weekdays, templates.Option{Value: day, Label: time.Weekday((i+1)%7).String() + "s"})
	}
	for at := time.Duration(0); at < 24*time.Hour; at += 30 * time.Minute {
		slots = append(slots, templates.Option{Value: spellSlot(at), Label: spellSlot(at) + " to " + spellSlot(at+30*time.Minute)})
	}
	list := func(label, name string, options ...templates.Option) pages.FilterList {
		choice := templates.Choice{Chosen: q.address.get(name), Options: append([]templates.Option{{Label: "Any"}}, options...)}
		if name == "slot" && q.Slot != nil {
			choice.Chosen = spellSlot(*q.Slot)
		}
		return pages.FilterList{Label: label, Name: name, Choice: choice}
	}
	return []pages.FilterList{
		list("Direction", "direction", directions...),
		list("Service target", "service",
			templates.Option{Value: "met", Label: "Met the target"}, templates.Option{Value: "missed", Label: "Missed the target"}),
		list("Opening hours", "hours",
			templates.Option{Value: "open", Label: "While open"}, templates.Option{Value: "closed", Label: "While closed"}),
		list("Weekday", "weekday", weekdays...),
		list("Half hour", "slot", slots...),
		list("Callers", "unreached", templates.Option{Value: "1", Label: "Never got through"}),
		list("Not patients", leftOutParam,
			templates.Option{Value: leftOutNone, Label: "Counted in the figures"}, templates.Option{Value: leftOutOnly, Label: "Left out as not patients"}),
	}
}

func spellSlot(at time.Duration) string {
	return fmt.Sprintf("%02d:%02d", at/time.Hour, at%time.Hour/time.Minute)
}

func (q listQuery) form(inScope []practice.Site, names listNames) pages.FilterView {
	f := pages.FilterView{
		Number: q.typed, NumberBad: q.typedBadly, NumberLength: searchLength, OrName: q.name.offered, Region: q.region,
		Sites:    pages.Ticks{Label: "Site", Name: "site", None: "All your sites", Several: "sites", Chosen: q.address["site"]},
		Outcomes: pages.Ticks{Label: "Outcome", Name: "outcome", None: "Any", Several: "outcomes", Chosen: q.address["outcome"]},
		Dated:    !q.TodayOnly, From: q.From.String(), To: q.To.String(), DatesAssumed: q.datesAssumed,
		Queue: q.Queue, Agent: q.Agent, WaitMin: q.address.get("wait_min"), WaitMax: q.address.get("wait_max"),
		TalkMin: q.address.get("talk_min"),
		Lists:   q.filterLists(),
		Queues:  names.queues.choice(q.QueueGroup.Key, noQueue), Agents: names.staff.choice(q.AgentGroup.Key, noPerson),
	}
	f.Sites.Options = format.SiteOptions(inScope)
	f.Outcomes.Options = templates.Options(FilterOutcomes, func(o call.Outcome) string { return format.OutcomeBadge(o).Text })
	if f.Dated {
		var open practice.Date
		yesterday := q.today.AddDays(-1)
		f.Periods = []templates.Period{
			q.period("Today", q.today, q.today),
			q.period("Yesterday", yesterday, yesterday),
			q.period("7 days", q.today.AddDays(-6), open),
			q.period("30 days", q.today.AddDays(-29), open),
			q.period("All", open, open),
		}
	}
	return f
}

func (q listQuery) period(label string, from, to practice.Date) templates.Period {
	return templates.Period{Label: label, URL: q.address.Between(from, to).page(), Current: q.From == from && q.To == to}
}

// chips names every filter in force, each with the address of the same list without it.
func (q listQuery) chips(names listNames) []pages.Chip {
	var chips []pages.Chip
	add := func(label string, without Address) {
		chips = append(chips, pages.Chip{Label: label, URL: without.page()})
	}
	a := q.address
	if q.Parties != nil {
		add("Patient: "+q.typed, a.With("search"))
	} else if q.typed != "" {
		add("Number: "+q.typed, a.With("search"))
	}
	if !q.From.IsZero() || !q.To.IsZero() {
		add(q.dates(), a.Between(practice.Date{}, practice.Date{}))
	}
	if q.region.Chosen != "" {
		add("Region: "+q.region.Chosen, a.With("group"))
	}
	for _, site := range q.Sites {
		if slug := site.SlugOrUnassigned(); slices.Contains(a["site"], slug) {
			add(site.Name, a.without("site", slug))
		}
	}
	for _, outcome := range q.Outcomes {
		add(format.OutcomeBadge(outcome).Text, a.without("outcome", string(outcome)))
	}
	if q.Queue != "" {
		add(namedChip("Queue: ", names.queues.Of(q.Queue), noQueue), a.With("queue"))
	}
	if key := q.QueueGroup.Key; key != "" {
		add(namedChip("Queue: ", names.queues.Label(key), noQueue), a.With("queue_name"))
	}
	if q.Agent != "" {
		add(namedChip("Taken by ", names.staff.Of(q.Agent), noPerson), a.With("agent"))
	}
	if key := q.AgentGroup.Key; key != "" {
		add(namedChip("Taken by ", names.staff.Label(key), noPerson), a.With("agent_name"))
	}
	if q.WaitMin != nil {
		add("Waited at least "+format.Seconds(q.WaitMin), a.With("wait_min"))
	}
	if q.WaitMax != nil {
		add("Waited at most "+format.Seconds(q.WaitMax), a.With("wait_max"))
	}
	if q.TalkMin != nil {
		add("Talked at least "+format.Seconds(q.TalkMin), a.With("talk_min"))
	}
	for _, list := range q.filterLists() {
		for _, option := range list.Options[1:] {
			if option.Value == list.Chosen {
				add(option.Label, a.With(list.Name))
			}
		}
	}
	return chips
}

func namedChip(prefix, name, unnamed string) string {
	if name == report.Unnamed {
		return unnamed
	}
	return prefix + name
}

// narrowed reports whether the list is less than all the inbound calls that the figures of its sites and dates count.
func (q listQuery) narrowed() bool {
	return len(q.address.With("site").With("group").With("from").With("to").without("direction", string(call.Inbound)).without(leftOutParam, leftOutNone)) > 0
}

func (q listQuery) title() string {
	if q.DaysBefore > 0 {
		return "One caller’s last seven days"
	}
	if q.TodayOnly {
		return "Today’s calls"
	}
	return "Call history"
}

func (q listQuery) lede() string {
	switch {
	case q.region.Chosen != "" && q.address["site"] == nil:
		return "Your sites in " + q.region.Chosen + " · " + q.dates()
	case len(q.Sites) == 1 && (q.address["site"] != nil || q.Sites[0].ID != call.Unassigned):
		return q.Sites[0].Name + " · " + q.dates()
	case q.address["site"] != nil:
		return fmt.Sprintf("%d sites · %s", len(q.Sites), q.dates())
	default:
		return "All your sites · " + q.dates()
	}
}

func (q listQuery) dates() string {
	switch {
	case q.DaysBefore > 0:
		return format.Date(q.today.AddDays(-q.DaysBefore)) + " to " + format.Date(q.today)
	case q.TodayOnly:
		return format.Date(q.today)
	case q.From.IsZero() && q.To.IsZero():
		return "All dates"
	case q.From.IsZero():
		return "Up to " + format.Date(q.To)
	case q.To.IsZero():
		return "Since " + format.Date(q.From)
	case q.From == q.To:
		return format.Date(q.From)
	default:
		return format.Date(q.From) + " to " + format.Date(q.To)
	}
}

// advice is what to say when no call matches.
func (q listQuery) advice() templates.Empty {
	none := templates.Empty{Title: "No calls match", LinkText: "Clear the filters", LinkURL: "/calls"}
	switch {
	case q.Parties != nil:
		none.Advice = q.nameAdvice()
	case q.typedBadly:
		none.Title, none.Advice = "That is not a number to search for", "Type one whole phone number, or at least its last four digits."
	case q.DaysBefore > 0:
		none.Advice = "The last seven days were searched. Ask whether they rang from another phone, or ask a manager to look at earlier days."
	case q.typed != "" && q.TodayOnly:
		none.Advice = "Only today’s calls were searched. Type the whole number, with its area code, to see that caller’s last seven days."
	case q.typed != "":
		none.Advice = "Try just the last four digits. A caller who withheld their number can be found only by the time of the call."
	case len(q.chips(listNames{})) > 0 || !q.cursor.IsZero():
		none.Advice = "Remove a filter above, or choose other dates."
	case q.TodayOnly:
		return templates.Empty{Title: "No calls yet today", Advice: "Calls are listed here as soon as they begin. For earlier days, search for the caller’s number or ask a manager."}
	default:
		return templates.Empty{Title: "No calls yet", Advice: "Ring one of your sites, then reload this page. If the call is not here, an administrator can see why under Status."}
	}
	return none
}
