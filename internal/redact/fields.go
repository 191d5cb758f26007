package redact

import (
	"regexp"
	"slices"
	"strings"
)

// Fields are matched by their names in lower case and without underscores. No parser reads those that are emptied.
var (
	// personal fields tell of the caller wherever they stand beside the number, or above it.
	personal = regexp.MustCompile(`^(` +
		`caller(id)?name|cnam|(from|to)(display)?name|` +
		`(from|to|caller|called)(city|state|zip)|` +
		`digits|speechresult|transcriptiontext|addons|` +
		`uicallinfo|sipheader.*|customheaders)$`)
	// personalInParty fields do so only in an object that describes one person. Elsewhere "name" may be an event's.
	personalInParty = regexp.MustCompile(`^((first|last|full|display|customer|patient|contact)?name|location|email)$`)
	// technical fields hold times and ids, which can equal a national number by chance.
	technical = regexp.MustCompile(`time|date|[^r]id$|^(leg|record)$`)

	loosePair = regexp.MustCompile(`"(\w+)"\s*:\s*"(?:[^"\\]|\\.)*"?`)
)

func folded(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// isCallID names the field of an imported row, and of a fact, that a call's own id is made from.
func isCallID(field string) bool { return field == "provider_call_id" || field == "call" }

// assemble returns text[from:to], which is a form or a JSON object or array,
// with its members' changes. If there are any, it empties the personal ones too.
func assemble(text string, from, to int, members []member, empty func(value string) string) string {
	if !slices.ContainsFunc(members, func(m member) bool { return m.changed }) {
		return text[from:to]
	}
	isParty := slices.ContainsFunc(members, func(m member) bool {
		// Twilio's task attributes are known by their call_sid.
		return m.name == "call_sid" || m.changed && strings.Contains(folded(m.name), "phone")
	})
	for i, m := range members {
		if name := folded(m.name); personal.MatchString(name) || isParty && personalInParty.MatchString(name) {
			members[i].text, members[i].changed = empty(m.text), true
		}
	}
	return splice(text, from, to, members)
}

// blankLoosePairs empties the personal fields of JSON that is too damaged to walk.
func blankLoosePairs(text string) string {
	return loosePair.ReplaceAllStringFunc(text, func(pair string) string {
		name := loosePair.FindStringSubmatch(pair)[1]
		if personal.MatchString(folded(name)) || personalInParty.MatchString(folded(name)) {
			return `"` + name + `":""`
		}
		return pair
	})
}
