package practice

import (
	"cmp"
	"regexp"
	"strings"

	"callvault/internal/call/phone"
)

var (
	// An address, with or without the display name and brackets of a SIP header.
	sipAddress  = regexp.MustCompile(`(?i)(?:^|<)sips?:(?:([^@;:>]*)[^@>]*@)?([^:;?>]*)`)
	bareAddress = regexp.MustCompile(`^([^\s@/]+)@([^\s@:;]+)\S*$`)
	appAddress  = regexp.MustCompile(`(?i)^(?:client|tel):(.*)$`)
	// A channel, such as PJSIP/101 or Local/101@from-queue/n.
	channelName = regexp.MustCompile(`(?i)^(?:pjsip|sip|iax2|local|agent|dahdi)/([^\s@/]+)(\S*)$`)
	onlyDigits  = regexp.MustCompile(`^\+?[0-9]+$`)
	// A UUID or a long run of hexadecimal digits, after a short prefix that tells its type.
	machineID = regexp.MustCompile(`^(?:[A-Za-z]{1,8}[_-]?)?(?:[0-9a-fA-F]{16,}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})$`)
)

// extensionDigits is the most that an extension has. More make a phone number or a provider's id.
const extensionDigits = 6

// standIn words an id that has no name. An id that is readable already is returned as it is.
// The long form is for ids whose short forms are alike.
func standIn(kind NameKind, id string) (short, long string) {
	user, place := splitAddress(id)
	thing, numbered := "Phone", "Extension"
	if kind == QueueNames {
		thing, numbered = "Queue", "Queue"
	}
	switch digits := onlyDigits.MatchString(user); {
	case phone.IsAlias(id):
		return "Erased number", "Erased number"
	case user == "" && id != "":
		short, long = thing, thing
	case digits && len(user) <= extensionDigits:
		short = numbered + " " + user
		long = short
	case digits:
		short, long = thing+" ending "+user[len(user)-4:], thing+" "+user
	case machineID.MatchString(user):
		short, long = thing+" ending "+user[len(user)-4:], thing+" ending "+user[len(user)-12:]
	default:
		short, long = user, user
	}
	if place != "" {
		long += " (" + place + ")"
	}
	return short, long
}

// splitAddress returns who an address stands for, and where they are. Anything else is all user.
func splitAddress(id string) (user, place string) {
	if !strings.ContainsAny(id, ":@/") {
		return id, ""
	}
	if m := sipAddress.FindStringSubmatch(id); m != nil {
		if m[1] == "" {
			return m[2], ""
		}
		return m[1], m[2]
	}
	if m := appAddress.FindStringSubmatch(id); m != nil {
		return m[1], "app"
	}
	if m := channelName.FindStringSubmatch(id); m != nil {
		technology, _, _ := strings.Cut(id, "/")
		return m[1], cmp.Or(strings.Trim(m[2], "@/"), technology)
	}
	if m := bareAddress.FindStringSubmatch(id); m != nil {
		return m[1], m[2]
	}
	return id, ""
}

// IsAddress reports whether text is a SIP address or the like, which means nothing to staff.
func IsAddress(text string) bool {
	user, _ := splitAddress(text)
	return user != text
}

// readable reports whether text is a name, and not an address, a number or a machine's id.
func readable(text string) bool {
	short, _ := standIn(StaffNames, text)
	return text != "" && short == text
}
