package ringcentral

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// sessionsPerPoll keeps four polls a minute within the Light limit.
const sessionsPerPoll = 10

// Poll implements provider.Account. Active calls tell only that a call is going
// on, so it also asks who is on each one that nobody is known to have answered.
func (a *account) Poll(ctx context.Context, live []call.Call) ([]provider.Record, error) {
	active, err := a.activeCalls(ctx)
	if err != nil {
		return nil, err
	}
	records := recordsOf(active, nil, func(logRecord) bool { return true })

	states := map[string]call.State{}
	for _, c := range live {
		states[c.ProviderCallID] = c.State
	}
	unanswered := slices.DeleteFunc(active, func(i item) bool {
		return i.unreadable || i.finished() || !i.inbound() || states[i.Session] == call.StateTalking
	})
	// First those not yet on the board, then the longest waiting, who are the next to be answered.
	rank := map[call.State]int{call.StateWaiting: 1}
	slices.SortFunc(unanswered, func(x, y item) int {
		return cmp.Or(cmp.Compare(rank[states[x.Session]], rank[states[y.Session]]), x.Start.Compare(y.Start))
	})
	ids := make([]string, len(unanswered))
	for n, i := range unanswered {
		ids[n] = i.Session
	}
	sessions, err := a.sessions(ctx, ids)
	if err != nil {
		// Calls without their parties would show on the board as nobody waiting.
		return nil, err
	}
	return append(records, sessions...), nil
}

// Parties implements provider.Watcher. The oldest calls go first, being the next to be answered.
func (a *account) Parties(ctx context.Context, unanswered []call.Call) ([]provider.Record, error) {
	var ids []string
	for _, c := range slices.SortedFunc(slices.Values(unanswered), func(x, y call.Call) int { return x.StartedAt.Compare(y.StartedAt) }) {
		ids = append(ids, c.ProviderCallID)
	}
	return a.sessions(ctx, ids)
}

// sessions fetches the parties of the first few calls.
func (a *account) sessions(ctx context.Context, ids []string) ([]provider.Record, error) {
	var records []provider.Record
	for _, id := range ids[:min(len(ids), sessionsPerPoll)] {
		body, err := a.do(ctx, rest.Request{Target: a.path + "/telephony/sessions/" + url.PathEscape(id), Limit: light})
		switch {
		case err == nil:
			records = append(records, provider.Record{Kind: sessionKind, Body: body})
		case rest.Status(err) != http.StatusNotFound: // one that is not found has just ended
			return nil, err
		}
	}
	return records, nil
}

// sessionFacts reads the state of a live call's parties. It has no times.
func sessionFacts(body []byte) ([]call.Fact, error) {
	var s struct {
		session
		ID string `json:"id"`
	}
	if json.Unmarshal(body, &s) != nil || s.ID == "" {
		return nil, errors.New("it is not a telephony session with an id")
	}
	var facts []call.Fact
	for _, p := range s.Parties {
		f := call.Fact{Call: s.ID, Leg: p.ID, Extension: string(p.Extension)}
		switch {
		case s.isNoCall(p):
			return []call.Fact{{Call: s.ID, Kind: call.NotACall}}, nil
		case p.originates(), p.is("Disconnected"):
			// The caller is in active-calls, and an end without its time would read as a call that was missed.
		default:
			facts = append(facts, p.targetFacts(f)...)
		}
	}
	for i := range facts {
		facts[i].Record = "session:" + s.ID
	}
	return facts, nil
}
