package practice

import (
	"cmp"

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

// HomeRegion is the country of the practice's own numbers, if they share one.
func (d *Directory) HomeRegion() (region string) {
	for _, site := range d.sites {
		for _, number := range d.Mapped(site.ID, call.PlaceNumber) {
			here := cmp.Or(phone.Country(number), region) // A softphone's name has no country.
			if region != "" && region != here {
				return ""
			}
			region = here
		}
	}
	return region
}
