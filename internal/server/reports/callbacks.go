package reports

import (
	"fmt"

	"callvault/internal/insight/callback"
	"callvault/internal/server/calls"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

const callbacksPath = "/reports/callbacks"

// callbackGroup is the rows behind one figure.
type callbackGroup struct {
	key, words string
	has        func(callback.Case) bool
}

func stateGroup(state callback.State, words string) callbackGroup {
	return callbackGroup{string(state), words, func(c callback.Case) bool { return c.State == state }}
}

var (
	owedGroup  = callbackGroup{"owed", "owed a call", callback.Case.Owed}
	timedGroup = callbackGroup{"timed", "with a time to call back", func(c callback.Case) bool {
		_, timed := c.Delay()
		return timed
	}}
	// None is just "rung back", which would seem to contradict the summary: that counts some of both kinds.
	stateGroups = []callbackGroup{
		stateGroup(callback.CalledBack, "cleared by an outgoing call"),
		stateGroup(callback.GotThrough, "got through by themselves"),
		stateGroup(callback.Closed, "marked by staff as rung back or closed"),
		stateGroup(callback.Waiting, "still waiting"),
		stateGroup(callback.Erased, "erased while waiting"),
		stateGroup(callback.Expired, "dropped off the list after a week"),
	}
)

func (g callbackGroup) opens(q query, text string, n int) templates.Value {
	return templates.Opening(text, n, q.url(callbacksPath, "show", g.key), fmt.Sprintf("Open %s: %s", templates.CountOf(n, "call-back"), g.words))
}

func (p period) callbackStats() []stat {
	d, owed := p.callbacks, ""
	if d.Owed > 0 { // Imported calls owe none, so a zero would be nothing to compare with.
		owed = templates.Count(d.Owed)
	}
	return []stat{
		{Stat: calls.StatOf("owed", "Times that a call was owed", owedGroup.opens(p.query, owed, d.Owed)), count: new(int64(d.Owed))},
		{Stat: calls.StatOf("median_callback", "Half rung back within", timedGroup.opens(p.query, spellDelay(d.MedianS), d.Timed)), seconds: asShown(d.MedianS)},
		{Stat: calls.StatOf("p90_callback", "9 in 10 within", timedGroup.opens(p.query, spellDelay(d.P90S), d.Timed)), seconds: asShown(d.P90S)},
	}
}

func (c comparison) callbackView() pages.CallbackFigures {
	d := c.callbacks
	if d.Owed == 0 {
		return pages.CallbackFigures{Note: "Nobody was owed a call. Imported calls and a provider’s old history do not count here."}
	}
	view := pages.CallbackFigures{
		Stats: c.stats(period.callbackStats),
		Note:  "These count each time that someone went on the list, also if they got through on another call. So they are not the same as the callers who never got through, who count once each.",
	}
	for _, g := range stateGroups {
		if n := d.Count(callback.State(g.key)); n > 0 || g.key != string(callback.Erased) {
			view.Fates = append(view.Fates, templates.Stat{Key: g.key, Label: g.words, Value: g.opens(c.query, templates.Count(n), n)})
		}
	}
	return view
}
