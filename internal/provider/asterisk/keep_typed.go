package asterisk

// This file holds back the keys that a caller presses. A dialplan can take those as an extension, in a context
// of any name, and the extension then shows in Master.csv and in the names of Local channels.

import (
	"regexp"
	"slices"
	"strings"

	"callvault/internal/call/phone"
	"callvault/internal/provider/asterisk/ami"
)

// arrivalsKept is more calls than begin while the longest goes on.
const arrivalsKept = 10_000

// Arrivals remembers the number on which each recent call came in, before anyone could press a key. The zero value knows of none.
type Arrivals struct{ recent, older map[string]string }

// Note takes in an event.
func (a *Arrivals) Note(m ami.Message) {
	if own := channelIn(m, ""); m["Event"] == "Newchannel" && own.isFirst() {
		if a.recent == nil || len(a.recent) >= arrivalsKept {
			a.older, a.recent = a.recent, map[string]string{}
		}
		a.recent[strings.Clone(own.id)] = strings.Clone(m["Exten"])
	}
}

func (a *Arrivals) numberOf(id string) string {
	if number, ok := a.recent[id]; ok {
		return number
	}
	return a.older[id]
}

var (
	menuContext = regexp.MustCompile(`ivr|menu`)
	// In these contexts of FreePBX's, an extension is a desk, a ring group or a queue.
	placeContext = regexp.MustCompile(`^(ext-(local|group|queues|findmefollow)|from-did-direct)$`)
	// No date of birth is as long as a line's number. No card number is as short, or begins as the longer ones do.
	lineNumber = regexp.MustCompile(`^(\+\d{7,15}|0\d{9,14}|\d{10,12})$`)
	longLocal  = regexp.MustCompile(`(Local/)[^@&/]*\d{6}[^@&/]*@`)
)

// dstIsKnown reports whether dst is known to be something other than what a caller typed. arrivedOn is empty if the call was not heard.
func (r *record) dstIsKnown(arrivedOn string) bool {
	const sameEnding = 7 // digits, which a number keeps however a dialplan spells it
	rings, short := r.app == "dial" || r.app == "queue", len(r.dst) > 1 && isExtension(r.dst)
	isRung := rings && len(r.dst) > 1 && slices.Contains(strings.FieldsFunc(bareTargets(r.argument(0)), func(c rune) bool { return strings.ContainsRune("/@&", c) }), r.dst)
	fromDesk := isExtension(endpointOf(r.channel)) || isExtension(r.src) && r.app == "dial"
	switch {
	case !strings.ContainsAny(r.dst, "0123456789"), r.dst == arrivedOn, r.isFeatureCode(), mailboxExtension.MatchString(r.dst), phone.IsAlias(r.dst):
		return true
	case short && (isRung || rings && placeContext.MatchString(r.context)):
		return true
	case menuContext.MatchString(r.context), r.isLeg():
		return false
	case isRung, fromDesk && !trunkContext.MatchString(r.context):
		return true
	case isOutside(arrivedOn):
		return lineNumber.MatchString(r.dst) && strings.HasSuffix(r.dst, arrivedOn[len(arrivedOn)-sameEnding:])
	}
	// Nothing else tells which line the call came in on, and so whose patient it is.
	return lineNumber.MatchString(r.dst) || short && trunkContext.MatchString(r.context)
}

// bareLocal leaves in the names of Local channels no extension that is longer than a desk's. Their counters still tell them apart.
func bareLocal(names string) string { return longLocal.ReplaceAllString(names, "${1}s@") }
