package practice

// Only Go reads time zones. PostgreSQL has a list of its own, which lacks some
// names that Go and browsers have, so queries are given instants and never a name.

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"callvault/internal/platform/refusal"
)

// zoneShorthand is what people write for a zone whose clocks change. Those of them that
// are on the list of zones have no summer time there, so would be an hour out for half the year.
type zoneShorthand struct {
	words []string
	meant string
	fixed string // for the places that use the same words and keep their clocks all year
}

var zoneShorthands = []zoneShorthand{
	{[]string{"EST", "EDT", "ET", "EASTERN"}, "America/New_York", "America/Panama"},
	{[]string{"CST", "CDT", "CT", "CENTRAL"}, "America/Chicago", "America/Regina"},
	{[]string{"MST", "MDT", "MT", "MOUNTAIN"}, "America/Denver", "America/Phoenix"},
	{[]string{"PST", "PDT", "PT", "PACIFIC"}, "America/Los_Angeles", ""},
	{[]string{"AKST", "AKDT"}, "America/Anchorage", ""},
	{[]string{"AST", "ADT"}, "America/Halifax", "America/Puerto_Rico"},
	{[]string{"BST", "UK"}, "Europe/London", ""},
	{[]string{"CEST"}, "Europe/Paris", ""},
	{[]string{"AEST", "AEDT"}, "Australia/Sydney", "Australia/Brisbane"},
	{[]string{"NZST", "NZDT"}, "Pacific/Auckland", ""},
}

func shorthandOf(name string) (zoneShorthand, bool) {
	i := slices.IndexFunc(zoneShorthands, func(s zoneShorthand) bool { return slices.Contains(s.words, strings.ToUpper(name)) })
	if i < 0 {
		return zoneShorthand{}, false
	}
	return zoneShorthands[i], true
}

// siteShorthandOf adds GMT. A log's times may well be in that, but a practice that says so means the British clock.
func siteShorthandOf(name string) (zoneShorthand, bool) {
	if strings.EqualFold(name, "GMT") {
		return zoneShorthand{meant: "Europe/London", fixed: "UTC"}, true
	}
	return shorthandOf(name)
}

func (s zoneShorthand) cure() string {
	if s.fixed == "" {
		return s.meant
	}
	return s.meant + ", or " + s.fixed + " where the clocks never change"
}

func (s zoneShorthand) refuse(name string) error {
	return refusal.Invalid("%q is not a time zone that follows summer time; use %s", name, s.cure())
}

// ParseZone loads an IANA time zone as somebody typed it.
func ParseZone(name string) (*time.Location, error) {
	if shorthand, ok := shorthandOf(name); ok {
		return nil, shorthand.refuse(name)
	}
	zone, err := time.LoadLocation(name)
	// These would mean something else, or nothing, on another machine.
	local := slices.Contains([]string{"", "Local", "localtime", "posixrules", "Factory"}, name) || portableZoneName(name) != name
	if err != nil || local {
		return nil, refusal.Invalid("%q is not a time zone; use a name such as America/New_York or Europe/London", name)
	}
	return zone, nil
}

// portableZoneName drops the folders in which only some systems keep second copies of their zones.
func portableZoneName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path.Clean(name), "posix/"), "right/")
}

// SetZone gives the site the zone that somebody typed. The one that it has is always accepted.
func (s *Site) SetZone(name string) error {
	if s.Zone != nil && name == s.Zone.String() {
		return nil
	}
	if shorthand, ok := siteShorthandOf(name); ok {
		return shorthand.refuse(name)
	}
	zone, err := ParseZone(name)
	if err == nil {
		s.Zone, s.ZoneUnknown = zone, false
	}
	return err
}

// storedZone never fails, since one site's zone must not keep the others from opening, nor
// an admin from correcting it. A name that this machine does not know runs on UTC.
func storedZone(name string) (zone *time.Location, known bool) {
	for _, candidate := range []string{name, portableZoneName(name)} {
		if zone, err := time.LoadLocation(candidate); err == nil {
			return zone, true
		}
	}
	return time.FixedZone(name, 0), false
}

// listedZone reads a provider's name for a zone, which nobody is there to correct.
func listedZone(name string) *time.Location {
	if shorthand, ok := shorthandOf(name); ok {
		name = shorthand.meant
	}
	if zone, err := ParseZone(name); err == nil {
		return zone
	}
	return time.UTC
}

// ZoneWarning says what is wrong with the site's zone, if anything.
func (s Site) ZoneWarning() string {
	if s.ZoneUnknown {
		return fmt.Sprintf("This server does not know the time zone of %s, %s, so its days and hours run on UTC until an administrator chooses another.", s.Name, s.Zone)
	}
	if shorthand, ok := siteShorthandOf(s.Zone.String()); ok {
		return fmt.Sprintf("The time zone of %s, %s, has no summer time, so its days and hours may be an hour out. An administrator should choose %s.", s.Name, s.Zone, shorthand.cure())
	}
	return ""
}
