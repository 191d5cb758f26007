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

// csvCall is the lines that have one Sid, or have it as their parent.
type csvCall struct {
	sid   string
	lines []int // its own, of which there are several if the log repeats it
	legs  int
	facts []call.Fact
}

// eachCSVCall gathers the legs of each call. They pass through Parse and the fold
// as a sweep's records do, so that a file and the API cannot judge a call differently.
func eachCSVCall(t *calllog.Table, visit func(csvCall) error) error {
	sidOf := func(leg csvLeg) string { return cmp.Or(leg.Parent, leg.SID) }
	return calllog.Grouping[csvLeg]{Read: readCSVLeg, Key: sidOf}.Each(t, func(legs []csvLeg) error {
		c := csvCall{sid: sidOf(legs[0]), legs: len(legs)}
		for _, leg := range legs {
			more, err := csvLegFacts(leg)
			if err != nil {
				return calllog.AtLine(leg.line, fmt.Errorf("%w: correct it, or delete the line", err))
			}
			if c.facts = append(c.facts, more...); leg.Parent == "" {
				c.lines = append(c.lines, leg.line)
			}
		}
		return visit(c)
	})
}

// readCSV keeps in memory only the calls at lines between which calls overflow, and yields those last.
func readCSV(t *calllog.Table, yield func(calllog.Row) error) error {
	overflows := map[string]bool{}
	err := eachCSVCall(t, func(c csvCall) error {
		for _, line := range call.OverflowLines(c.facts, t.Sites) {
			overflows[line] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	var kept []csvCall
	parts := call.Parts{}
	err = eachCSVCall(t, func(c csvCall) error {
		if !slices.ContainsFunc(c.facts, func(f call.Fact) bool { return overflows[f.To] }) || !call.WithinLimits(c.facts) {
			return c.yieldRows(t, yield)
		}
		kept, parts[call.ID(name, c.sid)] = append(kept, c), c.facts
		return nil
	})
	if err != nil {
		return err
	}
	joined := call.Join(parts, t.Sites).Facts
	for _, c := range kept {
		if facts, changed := joined[call.ID(name, c.sid)]; changed {
			c.facts = facts
		}
		if err := c.yieldRows(t, yield); err != nil {
			return err
		}
	}
	return nil
}

// yieldRows folds the call once, however many lines repeat it. Legs whose call is not in the file are counted and left out.
func (c csvCall) yieldRows(t *calllog.Table, yield func(calllog.Row) error) error {
	if len(c.lines) == 0 {
		t.NotCalls += c.legs
		return nil
	}
	if err := (call.Size{}).Check(c.facts); err != nil {
		return calllog.AtLine(c.lines[0], fmt.Errorf("%w: delete that call's lines", refusal.TooLarge("%v", err)))
	}
	row := foldedRow(c.sid, c.facts, t.Sites)
	if row == nil {
		t.NotCalls += len(c.lines)
		return nil
	}
	for _, row.Line = range c.lines {
		if err := yield(*row); err != nil {
			return err
		}
	}
	return nil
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
