package practice

import (
	"github.com/nyaruka/phonenumbers"

	"callvault/internal/call"
)

// HomeRegion is the country of the practice's own numbers, if they share one.
func (d *Directory) HomeRegion() (region string) {
	for _, site := range d.sites {
		for _, number := range d.Mapped(site.ID, call.PlaceNumber) {
			n, err := phonenumbers.Parse(number, "")
			if err != nil {
				continue // A softphone's name.
			}
			here := phonenumbers.GetRegionCodeForCountryCode(int(n.GetCountryCode()))
			if region != "" && region != here {
				return ""
			}
			region = here
		}
	}
	return region
}
