package call

import "callvault/internal/call/phone"

// completeLine gives our own end of the call its country, without which no mapping knows it.
func (c *Call) completeLine(sites Mapping) {
	line := &c.From
	if c.Direction == Inbound {
		line = &c.To
	}
	if phone.LacksCountry(*line) && !c.isOurs(*line, sites) {
		if number := phone.Complete(*line, sites.CountryOf(Unassigned)); c.isOurs(number, sites) {
			*line = number
		}
	}
}

// identifyParty puts the outside party's number into the one form in which their
// calls match each other, and empties a caller id that names no patient. The call must have its site.
func (c *Call) identifyParty(sites Mapping) {
	switch c.Direction {
	case Inbound:
		if phone.IsWithheld(c.From) {
			c.From = ""
		}
		if phone.LacksCountry(c.From) && !c.isOurs(c.From, sites) {
			c.From = phone.Complete(c.From, c.country(c.To, sites))
		}
		if c.From != "" && (c.From == c.To || c.isOurs(c.From, sites)) {
			// Among the places, it finds the call again if the number stops being ours.
			c.From, c.Places = "", append(c.Places, Place{PlaceNumber, c.From})
		}
	case Outbound:
		if phone.LacksCountry(c.To) && !c.isOurs(c.To, sites) {
			c.To = phone.Dialled(c.To, c.country(c.From, sites))
		}
	case Internal:
	}
}

func (c *Call) isOurs(address string, sites Mapping) bool {
	return sites.SiteOf(Place{PlaceNumber, address}, c.StartedAt) != Unassigned
}

// country is that of the call's site, or else of its line, or else of the whole practice.
func (c *Call) country(line string, sites Mapping) string {
	if c.SiteID != Unassigned {
		if country := sites.CountryOf(c.SiteID); country != "" {
			return country
		}
	}
	if country := phone.Country(line); country != "" {
		return country
	}
	return sites.CountryOf(Unassigned)
}
