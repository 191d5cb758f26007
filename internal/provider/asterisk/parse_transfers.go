package asterisk

import (
	"cmp"
	"strings"
	"time"

	"callvault/internal/call"
)

// move reads the events in which a call passes from one phone to another.
func (e *event) move() {
	switch succeeded := e.m["Result"] == "Success"; e.m["Event"] {
	case "Pickup":
		if e.own.isFirst() && e.own.call != e.m["TargetLinkedid"] {
			e.notACall(e.own.call)
		}
	case "ParkedCall":
		e.add(e.m["ParkeeLinkedid"], call.Fact{Kind: call.Parked})
	case "UnParkedCall":
		retriever := channelIn(e.m, "Retriever")
		e.answer(e.m["ParkeeLinkedid"], retriever, "")
		if retriever.isFirst() {
			e.notACall(retriever.call)
		}
	case "BlindTransfer":
		if succeeded {
			e.addTo(channelIn(e.m, transferrer), call.Fact{Kind: call.Ended, Cause: call.Moved})
		}
	case "AttendedTransfer":
		if succeeded {
			e.attendedTransfer()
		}
	}
}

// attendedTransfer joins the far ends of a desk's two calls. The older call goes on, and the other is over.
func (e *event) attendedTransfer() {
	older, newer := channelIn(e.m, "OrigTransferer"), channelIn(e.m, "SecondTransferer")
	if compareIDs(newer.call, older.call) < 0 {
		older, newer = newer, older
	}
	if e.addTo(older, call.Fact{Kind: call.Ended, Cause: call.Moved}); older.call == newer.call {
		return
	}
	e.add(newer.call, call.Fact{Kind: call.Ended, Role: call.Caller})
	e.at = e.at.Add(time.Nanosecond) // after the desk has left
	for _, far := range []channel{channelIn(e.m, "Transferee"), channelIn(e.m, "TransferTarget")} {
		if far.call == newer.call {
			e.answer(older.call, far, "")
		}
	}
	if e.m["DestType"] == "App" { // The colleague's phone is still ringing, and the event does not name it.
		e.add(older.call, call.Fact{Kind: call.Ringing, Role: call.Phone, Leg: newer.id})
	}
}

// compareIDs puts the older of two channels' ids first.
func compareIDs(a, b string) int {
	return cmp.Or(birthOf(a).Compare(birthOf(b)), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
