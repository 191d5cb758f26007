package redact

import (
	"regexp"
	"strings"
)

// technical fields hold times and ids, which can equal a national number by chance.
var technical = regexp.MustCompile(`time|date|[^r]id$|^(leg|record)$`)

// folded is the form in which fields' names are matched.
func folded(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// isCallID names the field of an imported row, and of a fact, that a call's own id is made from.
func isCallID(field string) bool { return field == "provider_call_id" || field == "call" }
