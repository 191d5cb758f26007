package ringcentral

import (
	"cmp"
	"slices"
)

func (l logLeg) offline() bool     { return oneOf(l.Result, "IP Phone Offline") }
func (l logLeg) ringsDevice() bool { return oneOf(l.LegType, "PstnToSip") }

// summarisedByPhone reports whether the record's own fields are those of a phone that was rung for
// the call. The log calls such a leg Outbound, from the phone's owner to the phone.
func (r logRecord) summarisedByPhone() bool {
	if r.inbound() || r.forwards() || r.isRingOut() {
		return false
	}
	return slices.ContainsFunc(r.Legs, func(l logLeg) bool {
		return l.Master && l.ringsDevice() || r.offline() && r.To.ours() && (l.ringsDevice() || l.inbound())
	})
}

// resummarised returns the record as its legs tell it, where RingCentral summed the call up from one phone.
func (r logRecord) resummarised() logRecord {
	byPhone := r.summarisedByPhone()
	if len(r.Legs) == 0 || !byPhone && !r.offline() {
		return r
	}
	device, start, end := r.logLeg, r.Start, r.end()
	r.Legs = slices.Clone(r.Legs)
	for i := range r.Legs {
		l := &r.Legs[i]
		l.Start = cmp.Or(l.Start, device.Start)
		if l.Start.Before(start) {
			start = l.Start
		}
		if l.end().After(end) {
			end = l.end()
		}
	}

	arrivals := slices.DeleteFunc(slices.Clone(r.Legs), func(l logLeg) bool { return !l.inbound() })
	switch {
	case !byPhone:
	case len(arrivals) > 0:
		r.logLeg = slices.MinFunc(arrivals, func(a, b logLeg) int { return a.Start.Compare(b.Start) })
	default:
		// The phone was shown the caller's number, beside its owner's name. Its own number is not the line that was dialled.
		r.Direction, r.From, r.To, r.phonesOnly = "Inbound", logEndpoint{endpoint: endpoint{Number: device.From.Number}}, logEndpoint{}, true
		for i := range r.Legs {
			r.Legs[i].Extension.ID = cmp.Or(r.Legs[i].Extension.ID, device.Extension.ID, device.From.Extension)
		}
	}
	switch {
	case slices.ContainsFunc(r.Legs, func(l logLeg) bool { return !l.finished() }):
		r.Result = "In Progress"
	case !r.inbound() && slices.ContainsFunc(r.Legs, logLeg.connected):
		r.Result = "Call connected"
	}
	r.Start, r.Seconds, r.Millis = start, int32(min(end.Sub(start).Seconds(), 1e9)), 0
	return r
}
