package calls

import (
	"cmp"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

// callCheck says what the provider's record did to a call. It is zero if that was never read.
func callCheck(detail report.CallDetail, site practice.Site) pages.CheckView {
	before, after := detail.Before, detail.After
	fetchedAt := detail.FetchedAt.In(site.Zone)
	v := pages.CheckView{When: fetchedAt.Format("Read at 15:04 on Mon 2 Jan")}
	switch changes := call.Changes(before, after); {
	case after.State == "":
		return pages.CheckView{}
	case before.State == "":
		v.Badge = templates.Badge{Text: "Recovered", Tone: templates.Held}
		v.Why = "No webhook told Callvault of this call. Everything here comes from the provider’s own record."
	case len(changes) > 0:
		v.Badge = templates.Badge{Text: "Corrected", Tone: templates.Busy}
		v.Why = "The provider’s own record told more than its webhooks did, or told it differently."
		if before.State != call.StateEnded {
			v.Why = "No webhook told of the end of this call, so the provider’s own record closed it."
		}
		for _, field := range changes {
			// That nobody talked goes without saying once the outcome has changed.
			if field != call.FieldTalk || after.Outcome == call.Answered || before.TalkS != nil || before.Outcome == after.Outcome {
				v.Changes = append(v.Changes, callChange(field, before, after, site))
			}
		}
	case after.Settled:
		v.Badge = templates.Badge{Text: "Confirmed", Tone: templates.Good}
		v.Why = "The provider’s own record agrees with its webhooks. Nothing was changed."
	default:
		return pages.CheckView{}
	}
	return v
}

func callChange(field call.Field, before, after call.Call, site practice.Site) templates.Change {
	label, was := callField(field, before, site)
	_, is := callField(field, after, site)
	change := templates.Change{Label: label, Before: was, After: is}
	switch {
	case was == "", field == call.FieldOutcome && cmp.Or(before.Outcome, call.Unknown) == call.Unknown:
		change.Why = "No webhook said"
	case field == call.FieldFrom, field == call.FieldTo, field == call.FieldStart, field == call.FieldEnd:
		change.Why = "The record has the last word on this"
	default:
		change.Why = "Follows from what the record added"
	}
	return change
}

func callField(field call.Field, c call.Call, site practice.Site) (label, value string) {
	switch field {
	case call.FieldOutcome:
		return "Outcome", format.CallBadge(c).Text
	case call.FieldInferred:
		if c.Inferred {
			return "Answer by a person", "Inferred"
		}
		return "Answer by a person", "Stated"
	case call.FieldDirection:
		return "Direction", format.DirectionWords[c.Direction]
	case call.FieldFrom:
		return "From", c.From
	case call.FieldTo:
		return "To", c.To
	case call.FieldAgent:
		return "Taken by", c.Agent
	case call.FieldStart:
		return "Started", spellClock(c.StartedAt, site)
	case call.FieldEnd:
		return "Ended", spellClock(c.EndedAt, site)
	case call.FieldWait:
		return "Wait", format.Seconds(c.WaitS)
	case call.FieldTalk:
		return "Talk", format.Seconds(c.TalkS)
	default:
		return string(field), ""
	}
}

func spellClock(t time.Time, site practice.Site) string {
	if t.IsZero() {
		return ""
	}
	return t.In(site.Zone).Format("15:04:05 MST")
}
