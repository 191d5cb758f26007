package call

import (
	"cmp"
	"slices"
	"time"
)

// Log is what an imported row says beyond the fields that any fact has.
type Log struct {
	// Provider is whose id the fact's Call is, so that the row and that provider's events make one call.
	Provider   string    `json:"provider"`
	Site       string    `json:"site,omitempty"`
	Rang       string    `json:"rang,omitempty"` // a staff phone
	AnsweredAt time.Time `json:"answered_at,omitzero"`
	EndedAt    time.Time `json:"ended_at,omitzero"`
	TotalS     *int32    `json:"total_s,omitempty"`
	Settled    bool      `json:"settled,omitempty"`
	Recovered  bool      `json:"recovered,omitempty"`
	// Stages are there for a row that another file may add to.
	Stages []Stage `json:"stages,omitempty"`
}

func isLogged(f Fact) bool { return f.Kind == Logged }

// splitLogged parts the imported row from what providers reported. Of several files' rows, the first
// received stands, unless they are parts of one account.
func splitLogged(facts []Fact) (row Fact, reported []Fact) {
	for _, f := range facts {
		if !isLogged(f) {
			reported = append(reported, f)
		} else if row.Log == nil || cmp.Or(f.Seen.Compare(row.Seen), compareFacts(f, row)) < 0 {
			row = f
		}
	}
	if !slices.ContainsFunc(reported, func(f Fact) bool { return !f.isLooseEnd() }) {
		reported = nil
	}
	return joinParts(row, facts), reported
}

// foldLogged folds a call that was imported. If a provider tells of it too, its
// account stands, unless the row knows how the call ended and no webhook does.
func foldLogged(facts []Fact, sites Mapping) (Call, bool) {
	row, reported := splitLogged(facts)
	c := row.loggedCall()
	if c.completeLine(sites); c.From != row.From || c.To != row.To {
		row.From, row.To = c.From, c.To
		c = row.loggedCall()
	}
	if len(reported) > 0 {
		theirs, ok := Fold(reported, sites)
		if !ok {
			return Call{}, false
		}
		if !theirs.StartedAt.IsZero() && !SameCall(c, theirs, true) {
			return theirs, true // The row only has the same id, and must not hide a caller.
		}
		own, places := c.Places[:0:0], slices.Concat(c.Places, theirs.Places)
		if row.Log.Site != "" {
			own = c.Places[:1]
		}
		ended, closed := theirs.State == StateEnded, c.Settled && len(row.Log.Stages) > 0
		switch {
		case ended && len(row.Log.Stages) > 0 && slices.ContainsFunc(reported, isAfterGap):
			c, places = theirs.correctedBy(c), slices.Concat(own, theirs.Places, c.Places)
		case ended && theirs.Outcome != Unknown && (!theirs.Recovered || c.Outcome == Unknown), !ended && row.Log.isPart():
			c, places = theirs, slices.Concat(own, theirs.Places)
		}
		c.SourceID, c.Settled, c.Places = theirs.SourceID, c.Settled || theirs.Settled || closed, places
		c.Recovered = c.Recovered && !slices.ContainsFunc(reported, isOfChannel)
	}
	c.followMove(sites, row.Seen)
	c.place(sites)
	c.identifyParty(sites)
	return c, true
}

func (f Fact) loggedCall() Call {
	f.setAsideLengths()
	c := Call{
		SourceID: f.SourceID, ProviderCallID: f.Call, Queue: f.QueueName, Direction: f.Direction, From: f.From, To: f.To,
		State: StateEnded, Outcome: f.Outcome, Inferred: f.Inferred, Agent: f.Agent,
		StartedAt: f.At, AnsweredAt: f.Log.AnsweredAt, EndedAt: f.Log.EndedAt,
		WaitS: f.Waited, TalkS: f.Lasted, TotalS: f.Log.TotalS, Settled: f.Log.Settled, Recovered: f.Log.Recovered,
	}
	callbackFlags{blocked: f.Blocked, stranded: f.Stranded, machine: f.Machine}.apply(&c)
	waitEnd := c.AnsweredAt
	if c.Outcome == Abandoned || c.Outcome == Missed {
		waitEnd = c.EndedAt
	}
	if c.WaitS != nil && !waitEnd.IsZero() {
		c.WaitingSince = latest(waitEnd.Add(-Duration(c.WaitS)), c.StartedAt)
	}
	line := c.From
	if c.Direction == Inbound {
		line = c.To
	}
	c.Places = slices.DeleteFunc([]Place{
		{PlaceSite, f.Log.Site}, {PlaceQueue, c.Queue}, {PlaceQueue, f.Extension},
		{PlaceNumber, line}, {PlaceNumber, f.Log.Rang}, {PlaceExtension, f.Extension},
	}, func(p Place) bool { return p.Value == "" })
	return c
}

// expandLogged turns an imported row into the steps that it implies, for a timeline.
// Where a provider reported the steps themselves, it leaves the row out.
func expandLogged(facts []Fact) []Fact {
	if !slices.ContainsFunc(facts, isLogged) {
		return facts
	}
	row, steps := splitLogged(facts)
	if len(steps) > 0 {
		return steps
	}
	c := row.loggedCall()
	step := func(kind Kind, role Role, at time.Time) {
		if !at.IsZero() {
			steps = append(steps, Fact{
				Call: row.Call, Kind: kind, Role: role, Leg: string(role), At: at, Agent: c.Agent, QueueName: c.Queue,
				SourceID: row.SourceID, Seen: row.Seen, Fetched: row.Fetched,
			})
		}
	}
	step(Began, Caller, c.StartedAt)
	if c.Queue != "" {
		step(Ringing, Queue, c.WaitingSince)
	} else {
		step(Ringing, Caller, c.WaitingSince)
	}
	answer := Connected
	if c.Inferred {
		answer = PickedUp
	}
	step(answer, Phone, c.AnsweredAt)
	step(Ended, Caller, c.EndedAt)
	return steps
}
