package asterisk

import (
	"regexp"
	"strings"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
)

var (
	trunkContext = regexp.MustCompile(`trunk|pstn|inbound|incoming|external|from-did|public`)
	deskContext  = regexp.MustCompile(`internal|outbound|outgoing`)
)

// start is how a call's first channel came into the dialplan.
type start struct{ endpoint, context, from, to string }

// direction goes by whose channel began the call, which Asterisk does not record. A desk's is named after its
// extension, or at least gives that as its number, or gives the practice's number to a stranger. ours may be nil.
func (s start) direction(ours func(number string) bool) call.Direction {
	if ours == nil {
		ours = func(string) bool { return false }
	}
	outside := isOutside(s.to)
	switch {
	case trunkContext.MatchString(s.context), strings.Contains(strings.ToLower(s.endpoint), "trunk"):
		return call.Inbound
	case s.endpoint == s.from, isExtension(s.from):
	case outside && !ours(s.to) && (isExtension(s.endpoint) || ours(s.from) || deskContext.MatchString(s.context) && !phone.IsNumber(s.from)):
	default:
		return call.Inbound
	}
	if outside {
		return call.Outbound
	}
	return call.Internal
}

// isOutside reports whether a number is beyond the phone system. An erased caller's alias is.
func isOutside(number string) bool {
	return len(number) > phone.LongestExtension && calllog.IsDialled(number) || phone.IsAlias(number)
}

// outsideNumberIn finds the number that Dial's targets, such as PJSIP/101&PJSIP/2025550199@carrier, ring through a trunk.
func outsideNumberIn(targets, trunk string) string {
	for target := range strings.SplitSeq(targets, "&") {
		for _, part := range strings.FieldsFunc(target, func(r rune) bool { return r == '/' || r == '@' }) {
			if part = strings.TrimPrefix(part, "sip:"); part != trunk && isOutside(part) && !strings.HasPrefix(target, "Local/") {
				return part
			}
		}
	}
	return ""
}
