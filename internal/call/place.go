package call

import (
	"strconv"
	"time"
)

// PlaceKind is a kind of thing that can be mapped to a site.
type PlaceKind string

// The things that place a call. PlaceSite is an imported row's own site, and
// PlaceSource stands for a source that serves a single site.
const (
	PlaceSite      PlaceKind = "site"
	PlaceQueue     PlaceKind = "queue"
	PlaceNumber    PlaceKind = "number"
	PlaceExtension PlaceKind = "extension"
	PlaceSource    PlaceKind = "source"
)

// Place is one clue to a call's site.
type Place struct {
	Kind  PlaceKind
	Value string
}

func (p Place) String() string { return string(p.Kind) + ":" + p.Value }

// SourcePlace is the place that stands for a source.
func SourcePlace(sourceID int32) Place { return Place{PlaceSource, strconv.Itoa(int(sourceID))} }

// Mapping is what the fold needs to know of the practice.
type Mapping interface {
	// Extension looks an extension up in the providers' directories.
	Extension(id string) Extension
	// SiteOf returns the site that p belonged to at the given time, or Unassigned.
	SiteOf(p Place, at time.Time) int32
	// FormerSiteOf returns the site that p had been taken from by then, if it was given to no other.
	FormerSiteOf(p Place, at time.Time) int32
	// CountryOf returns the two letters of a site's country, or "". That of Unassigned is the one that all sites share.
	CountryOf(siteID int32) string
}

// ExtensionKind says what is behind an extension.
type ExtensionKind string

// The kinds of extension. Their values are stored.
const (
	PersonExtension ExtensionKind = "person"
	QueueExtension  ExtensionKind = "queue"
	SystemExtension ExtensionKind = "system" // a menu, a mailbox, an announcement and the like
)

// Extension is what the provider's directory says of one. It is zero when there is no directory.
type Extension struct {
	Kind ExtensionKind
	Name string
}
