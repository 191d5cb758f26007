package twilio

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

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
			return nil, 0, fmt.Errorf("line %d: %w: correct it, or delete the line", leg.line, err)
		}
		sid := cmp.Or(leg.Parent, leg.SID)
		facts[sid] = append(facts[sid], more...)
	}
	joinOverflows(facts, sites)
	// A call is folded once, however many lines repeat it. One that is no call has no row.
	parents := map[string]*calllog.Row{}
	for _, leg := range legs {
		if leg.Parent != "" {
			continue
		}
		row, met := parents[leg.SID]
		if !met {
			if err := (call.Size{}).Check(facts[leg.SID]); err != nil {
				return nil, 0, fmt.Errorf("line %d: %w: delete that call's lines", leg.line, refusal.TooLarge("%v", err))
			}
			row = foldedRow(leg.SID, facts[leg.SID], sites)
			parents[leg.SID] = row
		}
		if row == nil {
			notCalls++
			continue
		}
		row.Line = leg.line
		rows = append(rows, *row)
	}
	for _, leg := range legs {
		if _, met := parents[leg.Parent]; leg.Parent != "" && !met {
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
	body, err := json.Marshal(leg.legRow)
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
