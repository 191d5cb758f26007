package practice

import (
	"cmp"
	"time"

	"callvault/internal/call"
)

// ExtensionSites returns the site that an admin gave an extension, and the one that its provider's directory does. Either may be Unassigned.
func (d *Directory) ExtensionSites(id string, at time.Time) (given, listed int32) {
	own, byNumber, byName, listed := d.mappingsOf(call.Place{Kind: call.PlaceExtension, Value: id}, at)
	return cmp.Or(own.siteID, byNumber.siteID, byName.siteID), d.Successor(listed)
}
