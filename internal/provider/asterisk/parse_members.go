package asterisk

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/provider/asterisk/batch"
)

// A member's Status is the state of their device.
const (
	inUse, busy, invalid, unavailable = "2", "3", "4", "5"
	rings, ringsInUse, holding        = "6", "7", "8"
)

// memberFacts reads what an item says of a queue's member. Every such event tells all of their state in that queue.
func memberFacts(item batch.Item) []staff.Fact {
	m := item.Fields
	person := endpointOf(cmp.Or(m["Interface"], m["Location"]))
	if !strings.HasPrefix(m["Event"], "QueueMember") || person == "" {
		return nil
	}
	fact := func(aspect staff.Aspect, state staff.State) staff.Fact {
		return staff.Fact{Person: person, Aspect: aspect, State: state, At: item.At}
	}
	inQueue := fact(staff.InQueue(m["Queue"]), staff.Free)
	if m["Event"] == "QueueMemberRemoved" {
		inQueue.State = staff.Gone
		return []staff.Fact{inQueue}
	}
	presence, device, dnd, member := fact(staff.Presence, staff.Free), fact(staff.Phone, staff.Free), fact(staff.DoNotDisturb, staff.Free), fact(staff.Member, staff.Free)
	if name := cmp.Or(m["MemberName"], m["Name"]); endpointOf(name) == name && name != person {
		presence.FullName = name
	}
	if m["Paused"] == "1" {
		inQueue.State, member.Label = staff.Away, m["PausedReason"]
	}
	switch status := m["Status"]; {
	case status == invalid, status == unavailable:
		presence.State = staff.Offline
	case status == busy && m["InCall"] != "1": // FreePBX shows do-not-disturb so.
		dnd.State = staff.Away
	case status == inUse, status == busy, status == ringsInUse, status == holding:
		device.State = staff.Talking
	case status == rings:
		device.State = staff.Ringing
	}
	facts := []staff.Fact{presence, device, dnd, member, inQueue}
	// Wrapuptime is only the member's own setting. No event or list tells a queue's.
	lastCall, _ := strconv.ParseInt(m["LastCall"], 10, 64)
	seconds, _ := strconv.ParseInt(m["Wrapuptime"], 10, 16)
	if since := item.At.Unix() - lastCall; lastCall > 0 && seconds > 0 && since < seconds {
		facts = append(facts, staff.Fact{Person: person, Aspect: staff.WrapUp, State: staff.Away, At: time.Unix(min(lastCall, item.At.Unix()), 0).UTC(), Sequence: seconds})
	}
	return facts
}
