package calls

import (
	"fmt"
	"slices"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/server/format"
	"callvault/web/templates"
)

// Set is some inbound calls: their figures, and the address that lists them.
type Set struct {
	*report.Figures
	List Address
}

// NarrowedBy adds filters, which come as name and value.
func (a Address) NarrowedBy(filter []string) Address {
	for pair := range slices.Chunk(filter, 2) {
		a = a.With(pair[0], pair[1])
	}
	return a
}

// opens links a figure to the list, which holds n calls.
func (a Address) opens(text string, n int64, which string) templates.Value {
	return templates.Opening(text, n, a.page(), fmt.Sprintf("Open %s %s", templates.CountOf(n, "call"), which))
}

// Opens links a figure to the n calls that a further filter picks.
func (c Set) Opens(text string, n int64, which string, filter ...string) templates.Value {
	return c.List.NarrowedBy(filter).opens(text, n, which)
}

// InboundLink counts and opens all of the calls.
func (c Set) InboundLink() templates.Value {
	return c.Opens(templates.Count(c.Inbound()), c.Inbound(), "in all")
}

func (c Set) offered() templates.Value {
	list := c.List.With("outcome", string(call.Answered), string(call.Abandoned), string(call.Voicemail), string(call.Missed))
	return list.opens(templates.Count(c.Offered()), c.Offered(), "that reached a queue or a phone")
}

// Outcome counts and opens the calls that ended in one way.
func (c Set) Outcome(outcome call.Outcome) templates.Value {
	return c.Opens(templates.Count(c.Count(outcome)), c.Count(outcome), "with this outcome", "outcome", string(outcome))
}

// ServiceLevelLink opens the calls that a manager would look into: those that missed, if any did.
func (c Set) ServiceLevelLink() templates.Value {
	if c.OutOfTarget() == 0 {
		return c.Opens(templates.Percent(c.ServiceLevel()), c.Timed(), "that met the target", "service", "met")
	}
	return c.Opens(templates.Percent(c.ServiceLevel()), c.OutOfTarget(), "that missed the target", "service", "missed")
}

// AbandonRateLink opens the abandoned calls.
func (c Set) AbandonRateLink() templates.Value {
	return c.Opens(templates.Percent(c.AbandonRate()), c.Abandoned, "abandoned", "outcome", string(call.Abandoned))
}

// Wait links a figure to the answered calls whose wait is known.
func (c Set) Wait(text string) templates.Value {
	return c.Opens(text, c.Timed(), "answered with a known wait", "outcome", string(call.Answered), "wait_min", "0")
}

// Talk links a length of time to the answered calls whose talk time is known.
func (c Set) Talk(seconds *float64) templates.Value {
	return c.Opens(format.Seconds(seconds), c.Talks(), "answered with a known talk time", "outcome", string(call.Answered), "talk_min", "0")
}

// StatOf labels a figure.
func StatOf(key, label string, value templates.Value) templates.Stat {
	return templates.Stat{Key: key, Label: label, Value: value}
}
