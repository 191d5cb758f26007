package report

import (
	"context"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/callstore"
	"callvault/internal/practice"
)

// Filter picks calls. An empty field picks them all.
type Filter struct {
	Range
	Outcomes       []call.Outcome // any of these, which may include InProgress
	Direction      call.Direction
	Number         phone.Number // the caller, or the number that we dialled
	Party          string       // the same, but exactly as a call has it
	Parties        []string     // any of these, exactly; nil for any, and empty for none
	ProviderCallID string
	Queue, Agent   string // exactly, or Unnamed
	// QueueGroup and AgentGroup pick the calls of every id that goes by one name.
	QueueGroup, AgentGroup Group
	// WaitMin and WaitMax are inclusive. Either leaves out calls whose wait is not known.
	WaitMin, WaitMax *int32
	// TalkMin leaves out calls whose talk is shorter, or not known.
	TalkMin *int32
	// InTarget picks the calls that the service level counts for it, or those that it counts against.
	InTarget *bool
	// Open picks calls that began in their site's opening hours, or outside them.
	Open *bool
	// Weekday and Slot go by each site's own clock. Slot is the time of day at which a half hour begins.
	Weekday *time.Weekday
	Slot    *time.Duration
	// Unreached picks the inbound calls of known callers who have no answered one in the Range.
	Unreached bool
	// Ignored picks the inbound calls of numbers that are marked as not a patient, or all the other calls.
	Ignored *bool
	// PatientsFor picks nothing. It has each call come with the patients whom that scope may see.
	PatientsFor *practice.Scope

	whole []practice.Site // the sites of the filter that an export split this one from
}

const (
	// InProgress stands for the outcome that a live call does not have yet.
	InProgress call.Outcome = "in_progress"
	// Unnamed, as a filter's queue or agent, picks the calls that have none.
	Unnamed = "-"
)

// Group is a person's phones, or the queues that share a name. The zero value picks every call.
type Group struct {
	Key string // as practice.Names has it, or Unnamed
	ids []string
}

// GroupOf finds a group by its name, or by any of its ids.
func GroupOf(names practice.Names, nameOrID string) Group {
	switch nameOrID {
	case "":
		return Group{}
	case Unnamed:
		return Group{Unnamed, []string{""}}
	}
	key := names.Group(nameOrID)
	return Group{key, names.IDs(key)}
}

// keyed reports whether an index leads straight to the filter's few calls.
func (f Filter) keyed() bool {
	return f.Number != "" || f.Party != "" || f.Parties != nil || f.ProviderCallID != ""
}

func (r *Reader) pick(ctx context.Context, f Filter, now time.Time) (p Pick, err error) {
	p = Pick{
		Now: now, Sites: boundsOf(f.Range, now), NumberEnding: string(f.Number), NumberWhole: f.Party, Parties: f.Parties, Direction: string(f.Direction),
		Queue: wantedName(f.Queue), Agent: wantedName(f.Agent), WaitMin: f.WaitMin, WaitMax: f.WaitMax, TalkMin: f.TalkMin, InTarget: f.InTarget,
		Queues: f.QueueGroup.ids, Agents: f.AgentGroup.ids, Ignored: f.Ignored,
	}
	p.kept = f.keptTargets(now)
	for _, site := range f.Sites {
		p.Targets = append(p.Targets, targetsOf(site))
	}
	for _, outcome := range f.Outcomes {
		if outcome == InProgress {
			outcome = ""
		}
		p.Outcomes = append(p.Outcomes, string(outcome))
	}
	if f.Unreached {
		in := f.Range
		if f.whole != nil {
			in.Sites = f.whole
		}
		p.UnreachedIn = new(boundsOf(in, now))
	}
	if f.ProviderCallID != "" {
		if p.IDs, err = callstore.IDsOf(ctx, r.q, f.ProviderCallID); err != nil {
			return p, err
		}
	}
	if f.Open != nil || f.Weekday != nil || f.Slot != nil {
		p.Windows, err = r.filterWindows(ctx, f, p.Sites)
	}
	return p, err
}

func boundsOf(in Range, now time.Time) (b Bounds) {
	b.IDs, b.Froms, b.Tos = in.bounds(now)
	return b
}

func wantedName(name string) *string {
	switch name {
	case "":
		return nil
	case Unnamed:
		return new("")
	default:
		return &name
	}
}
