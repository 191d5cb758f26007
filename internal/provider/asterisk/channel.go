package asterisk

import (
	"strings"

	"callvault/internal/provider/asterisk/ami"
)

// channel is one end of a call, as an event names it.
type channel struct {
	name, id string
	call     string // its Linkedid, which a bridge replaces with the oldest of those that it joins
}

const transferrer = "Transferer" //nolint:misspell // It is a role, as Asterisk spells it.

// channelIn reads the channel that has a role in an event, such as Dest. The event's own has none.
func channelIn(m ami.Message, role string) channel {
	return channel{m[role+"Channel"], m[role+"Uniqueid"], m[role+"Linkedid"]}
}

// isFirst reports whether it began its call.
func (c channel) isFirst() bool { return c.id != "" && c.id == c.call }

// isLocal reports whether it only leads back into the dialplan, and so is nobody's phone.
func (c channel) isLocal() bool { return strings.HasPrefix(c.name, "Local/") }
