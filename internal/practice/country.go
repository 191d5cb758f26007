package practice

import (
	"callvault/internal/call"
	"callvault/internal/call/phone"
)

// CountryOf implements call.Mapping. A site's country is that of its first number.
func (d *Directory) CountryOf(siteID int32) string {
	if siteID == call.Unassigned {
		return d.HomeRegion()
	}
	for _, number := range d.Mapped(siteID, call.PlaceNumber) {
		if country := phone.Country(number); country != "" {
			return country
		}
	}
	return ""
}
