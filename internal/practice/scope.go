package practice

import "slices"

// Scope is the set of sites that someone may see. The zero value allows none.
type Scope struct {
	All   bool // every site, present and future, and unassigned calls
	Sites []int32
	// Regions are set where access follows them. Sites is then their sites at this moment, and is not stored.
	Regions []int32
}

// Allows reports whether the site is in scope.
func (s Scope) Allows(siteID int32) bool {
	return s.All || slices.Contains(s.Sites, siteID)
}

// Includes reports whether every site that other allows is in scope, now and later:
// a region may gain sites, so having its present ones is not enough.
func (s Scope) Includes(other Scope) bool {
	return s.All || !other.All && !slices.ContainsFunc(other.Sites, func(id int32) bool { return !s.Allows(id) }) &&
		!slices.ContainsFunc(other.Regions, func(id int32) bool { return !slices.Contains(s.Regions, id) })
}
