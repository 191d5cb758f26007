package ringcentral

import (
	"cmp"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
)

// together is how far apart a leg and its call may end and still have ended as
// one, when both lengths were rounded to whole seconds.
const together = 1500 * time.Millisecond

// logFacts reads a record. Only the call's start and end are timed: the log does
// not say when anyone answered, and its legs' starts must not displace what events said.
func logFacts(body []byte) ([]call.Fact, error) {
	r, err := readLogRecord(body)
	if err != nil || r.Session == "" {
		return nil, err
	}
	var facts []call.Fact
	switch {
	case r.isNoCall():
		facts = []call.Fact{{Kind: call.NotACall}}
	case !r.inbound() && r.forwards():
		// The onward half of a call that has a record of its own, under the same session.
	case !r.finished():
		facts = []call.Fact{r.caller(call.Began, r.Start)}
	case r.direction() == call.Outbound:
		facts = append([]call.Fact{r.caller(call.Began, r.Start), r.caller(call.Ended, r.end())}, r.outboundFacts()...)
	default:
		facts = append([]call.Fact{r.caller(call.Began, r.Start), r.caller(call.Ended, r.end())}, r.inboundFacts()...)
	}
	if !r.inbound() && phone.IsFeatureCode(r.To.Number) {
		facts = append(facts, featureCodeFacts(r.Session)...)
	}
	record := "log:" + cmp.Or(string(r.ID), r.Direction)
	for i := range facts {
		facts[i].Call, facts[i].Record, facts[i].Settled = r.Session, record, r.finished()
	}
	return facts, nil
}

// ringBackFacts has a name of its own for the record, so that a later reading that lacks the other half cannot undo it.
func ringBackFacts(body []byte) ([]call.Fact, error) {
	r, err := readLogRecord(body)
	if err != nil || r.Session == "" {
		return nil, err
	}
	return []call.Fact{{Call: r.Session, Kind: call.NotACall, Record: ringBackKind, Settled: true}}, nil
}

func (r logRecord) isNoCall() bool {
	consultation := (r.TransferTarget != nil || r.Transferee != nil) && r.direction() == call.Internal
	return r.fax() || consultation || r.isRingOut() && r.inbound() && !r.From.ours()
}

func (r logRecord) direction() call.Direction {
	switch {
	case r.inbound() && !r.From.ours():
		return call.Inbound
	case r.inbound() || r.To.ours():
		return call.Internal
	}
	return call.Outbound
}

func (r logRecord) caller(kind call.Kind, at time.Time) call.Fact {
	f := call.Fact{Kind: kind, Role: call.Caller, At: at.UTC(), Direction: r.direction(), From: phone.Caller(r.From.number()), To: r.dialled()}
	f.Guessed = r.phonesOnly
	if f.Direction == call.Inbound {
		return f
	}
	f.Agent, f.Extension = r.From.Name, string(r.From.Extension)
	if !r.inbound() {
		f.Extension = cmp.Or(f.Extension, string(r.Extension.ID))
	}
	if f.Direction == call.Internal {
		f.From, f.To = cmp.Or(f.From, string(r.From.Digits)), cmp.Or(f.To, string(r.To.Digits))
	}
	return f
}

func judged(outcome call.Outcome, certain bool) call.Fact {
	return call.Fact{Kind: call.Judged, Outcome: outcome, Inferred: !certain}
}

func (r logRecord) outboundFacts() []call.Fact {
	switch {
	case r.connected():
		// Whatever picked up may be a machine.
		return []call.Fact{{Kind: call.Connected, Role: call.Phone, Leg: "log", Inferred: true}}
	case r.unanswered():
		return []call.Fact{judged(call.Missed, false)}
	}
	return nil
}

func (l logLeg) missed() bool {
	return oneOf(l.Result, "Missed", "No Answer", "Abandoned", "Answered Not Accepted")
}

func (l logLeg) unanswered() bool {
	return l.missed() || l.turnedAway() || oneOf(l.Result, "Stopped", "Hang Up")
}

func (l logLeg) turnedAway() bool {
	return oneOf(l.Result, "Busy", "Rejected", "Declined", "Reply", "Blocked", "IP Phone Offline", "Call Failed", "Call Failure",
		"Internal Error", "Wrong Number", "Restricted Number", "Not Allowed", "International Disabled", "International Restricted",
		"No Calling Credit", "Suspended account", "Carrier is not active", "EDGE trunk misconfigured")
}

// inboundFacts reads the legs. An Inbound one is an extension being reached, which may be a
// menu, a queue or a person; an Outbound one is a phone being rung. Only the second proves an answer.
func (r logRecord) inboundFacts() []call.Fact {
	legs := r.Legs
	if len(legs) == 0 {
		legs = []logLeg{r.logLeg}
		legs[0].Master = true
	}
	var reached, rung []logLeg
	for _, l := range legs {
		if l.inbound() {
			reached = append(reached, l)
		} else {
			rung = append(rung, l)
		}
	}

	var facts []call.Fact
	if r.missed() {
		// RingCentral's own verdict stands. What connected was no person, such as the mailbox of a forwarding number.
		for i, l := range rung {
			if l.connected() {
				if rung[i].Result = "Stopped"; l.forwards() {
					facts = []call.Fact{{Kind: call.Screened}}
				}
			}
		}
	}
	verdict := r.verdict(reached, rung)
	verdict.Blocked = oneOf(r.Result, "Blocked")
	if verdict.Outcome == call.Unknown {
		if r.missed() || slices.ContainsFunc(slices.Concat(reached, rung), logLeg.unanswered) {
			verdict.Outcome = call.Missed // Nobody answered, though the legs leave open who gave up.
		}
		// Phones with no end would take away an outcome that events had shown.
		return append(facts, verdict)
	}
	facts = append(facts, verdict)
	for _, l := range reached {
		// The fold asks the directory what each is, and drops those that it cannot place.
		if f := l.fact(call.Began); f.Extension != "" {
			facts = append(facts, f)
		}
	}
	for _, l := range rung {
		f := l.fact(call.Ringing)
		if l.connected() {
			// A forwarding number may be answered by its own mailbox.
			f.Kind, f.Inferred = call.Connected, l.forwards()
		}
		if f.Extension != "" || f.Kind == call.Connected {
			facts = append(facts, f)
		}
	}
	return facts
}

func (l logLeg) fact(kind call.Kind) call.Fact {
	f := call.Fact{Kind: kind, Role: call.Phone, Extension: string(l.Extension.ID)}
	// A member's leg may be filed under the queue, and name the member only as the one called.
	if l.To.Extension != "" && (!l.inbound() || f.Extension == "") {
		f.Extension = string(l.To.Extension)
	}
	switch f.Extension {
	case "":
	case string(l.To.Extension):
		f.Agent = l.To.Name
	case string(l.From.Extension):
		f.Agent = l.From.Name
	}
	f.Leg = "log:" + f.Extension
	return f
}

// verdict is the one fact that says how the call ended.
func (r logRecord) verdict(reached, rung []logLeg) call.Fact {
	all := slices.Concat([]logLeg{r.logLeg}, reached, rung)
	says := func(results ...string) bool {
		return slices.ContainsFunc(all, func(l logLeg) bool { return oneOf(l.Result, results...) })
	}
	switch {
	case slices.ContainsFunc(rung, logLeg.connected):
		return judged(call.Answered, slices.ContainsFunc(rung, func(l logLeg) bool { return l.connected() && !l.forwards() }))
	case says("Voicemail", "Sent to Voicemail"):
		return call.Fact{Kind: call.Message}
	case says("Answered Elsewhere") && !r.missed():
		return judged(call.Answered, false)
	case says("Abandoned"):
		return judged(call.Abandoned, true)
	case oneOf(r.Result, "Hang Up"):
		return judged(call.Abandoned, false)
	case len(rung) > 0, r.missed(), says("Missed", "No Answer"):
		return judged(r.whoGaveUp(reached, rung), false)
	case slices.ContainsFunc(all, logLeg.turnedAway):
		return judged(call.Missed, false)
	case says("Accepted"):
		// A menu accepts as a person does, so this shows only that the system took the call.
		return call.Fact{Kind: call.Accepted, Role: call.Caller}
	}
	return call.Fact{Kind: call.Began, Role: call.Caller}
}

// whoGaveUp tells a caller who hung up from a system that let go, which the log
// both calls Missed, by whether anything was still being tried when the call ended.
func (r logRecord) whoGaveUp(reached, rung []logLeg) call.Outcome {
	lasted := func(l logLeg) bool { return r.end().Sub(l.end()) < together }
	// The leg that the record summarises lasts as long as the call, whatever happened.
	stays := slices.DeleteFunc(slices.Clone(reached), func(l logLeg) bool { return l.Master || l.connected() })
	// A queue rings phones that are not its own.
	owners := map[string]bool{}
	for _, device := range rung {
		owners[device.fact("").Extension] = true
	}
	queued := len(rung) > 0 && slices.ContainsFunc(reached, func(l logLeg) bool { return !l.connected() && !owners[l.fact("").Extension] })
	rangOut := slices.ContainsFunc(rung, func(l logLeg) bool { return lasted(l) && (oneOf(l.Result, "No Answer") || l.turnedAway()) })
	switch tried := slices.Concat(stays, rung); {
	case len(tried) == 0, rangOut && !queued:
		return call.Unknown
	case slices.ContainsFunc(tried, lasted):
		return call.Abandoned
	case queued && len(stays) == 0:
		// Its phones had stopped, but the caller may still have been in the queue.
		return call.Unknown
	}
	return call.Missed
}
