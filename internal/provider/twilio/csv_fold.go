package twilio

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/refusal"
	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
	"callvault/internal/vault"
)

// foldLegs joins Twilio's legs into calls. They pass through Parse and the
// fold as a sweep's records do, so that a file and the API cannot judge a call
// differently. Legs whose call is not in the file are counted and left out.
func foldLegs(legs []csvLeg, sites call.Mapping) (rows []calllog.Row, notCalls int, err error) {
	facts := map[string][]call.Fact{}
	for _, leg := range legs {
		more, err := csvLegFacts(leg)
		if err != nil {
			return nil, 0, fmt.Errorf("line %d: %w: correct it, or delete the line", leg.Line, err)
		}
		sid := cmp.Or(leg.ParentSid, leg.Sid)
		facts[sid] = append(facts[sid], more...)
	}
	joinOverflows(facts, sites)
	// A call is folded once, however many lines repeat it. One that is no call has no row.
	parents := map[string]*calllog.Row{}
	for _, leg := range legs {
		if leg.ParentSid != "" {
			continue
		}
		row, met := parents[leg.Sid]
		if !met {
			if err := (call.Size{}).Check(facts[leg.Sid]); err != nil {
				return nil, 0, fmt.Errorf("line %d: %w: delete that call's lines", leg.Line, refusal.TooLarge("%v", err))
			}
			row = foldedRow(leg.Sid, facts[leg.Sid], sites)
			parents[leg.Sid] = row
		}
		if row == nil {
			notCalls++
			continue
		}
		row.Line = leg.Line
		rows = append(rows, *row)
	}
	for _, leg := range legs {
		if _, met := parents[leg.ParentSid]; leg.ParentSid != "" && !met {
			notCalls++
		}
	}
	return rows, notCalls, nil
}

// foldedRow is nil if the facts describe no call.
func foldedRow(sid string, facts []call.Fact, sites call.Mapping) *calllog.Row {
	c, ok := call.Fold(facts, sites)
	if !ok {
		return nil
	}
	if slices.ContainsFunc(facts, func(f call.Fact) bool { return f.Record != "" && !f.Settled }) {
		c.State = call.StateTalking // The fold would let an answered call end before its last leg has.
	}
	c.ProviderCallID = sid
	row := calllog.RowOf(c)
	row.Rang = rang(c, sites)
	return &row
}

// rang is a phone of ours on the call, other than its line: one that is mapped, if any is.
func rang(c call.Call, sites call.Mapping) (number string) {
	for _, p := range c.Places {
		switch {
		case p.Kind != call.PlaceNumber, p.Value == c.To, p.Value == c.From:
		case sites.SiteOf(p, c.StartedAt) != call.Unassigned:
			return p.Value
		default:
			number = cmp.Or(number, p.Value)
		}
	}
	return number
}

func csvLegFacts(leg csvLeg) ([]call.Fact, error) {
	fields := map[string]string{
		"sid": leg.Sid, "parent_call_sid": leg.ParentSid, "status": leg.Status, "direction": leg.Direction,
		"from": leg.From, "to": leg.To, "answered_by": leg.AnsweredBy, "forwarded_from": leg.ForwardedFrom,
	}
	for name, t := range map[string]time.Time{"date_created": leg.Created, "start_time": leg.Start, "end_time": leg.End} {
		if !t.IsZero() {
			fields[name] = t.UTC().Format(time.RFC1123Z)
		}
	}
	if leg.Duration != nil {
		fields["duration"] = strconv.Itoa(int(*leg.Duration))
	}
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, fmt.Errorf("encode the leg: %w", err)
	}
	reading, err := provider.Read(Provider{}, vault.Event{Delivery: provider.Record{Kind: legRecord, Body: body}.Delivery(), Origin: vault.Sweep})
	var facts []call.Fact
	for _, more := range reading.Facts {
		facts = append(facts, more...)
	}
	return facts, err
}

// joinOverflows moves the facts of a call that came in from another of our lines to the call that it continues.
func joinOverflows(facts map[string][]call.Fact, sites call.Mapping) {
	lines := map[string]bool{}
	for _, own := range facts {
		for _, line := range call.OverflowLines(own, sites) {
			lines[line] = true
		}
	}
	parts := call.Parts{}
	for sid, own := range facts {
		if slices.ContainsFunc(own, func(f call.Fact) bool { return lines[f.To] }) && call.WithinLimits(own) {
			parts[call.ID(name, sid)] = own
		}
	}
	for id, joined := range call.Join(parts, sites).Facts {
		facts[parts[id][0].Call] = joined
	}
}
