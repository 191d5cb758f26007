package demo

import "callvault/internal/sim"

// site is one office of the made-up practice.
type site struct {
	sim.Site

	slug, name string
	provider   string
	perDay     float64 // calls on a Wednesday
}

// sites has three providers and both kinds of phone system, as a practice that grew by merging would.
var sites = []site{
	{slug: "north", name: "Northside", provider: "twilio", perDay: 135, Site: sim.Site{
		Line: "+12025550100", Queue: "Northside appointments",
		Staff: []string{"Amara Okafor", "Ben Castillo", "Chloe Nguyen", "Dev Raman"},
	}},
	{slug: "central", name: "Central", provider: "ringcentral", perDay: 120, Site: sim.Site{
		Line: "+12025550110", Queue: "Central appointments",
		Staff: []string{"Elena Petrova", "Farid Haddad", "Grace Lindqvist"},
	}},
	{slug: "harbor", name: "Harbor View", provider: "ringcentral", perDay: 90, Site: sim.Site{
		Line: "+12025550120", Queue: "Harbor View reception",
		Staff: []string{"Hana Sato", "Isaac Mensah", "Julia Moreau"},
	}},
	{slug: "maple", name: "Maple Street", provider: "telnyx", perDay: 80, Site: sim.Site{
		Line: "+12025550130", Queue: "Maple Street reception",
		Staff: []string{"Kofi Boateng", "Lucia Romano"},
	}},
	{slug: "river", name: "Riverside", provider: "telnyx", perDay: 65, Site: sim.Site{
		Line: "+12025550140", Queue: "Riverside reception",
		Staff: []string{"Maya Goldberg", "Noah Fitzgerald"},
	}},
	{slug: "west", name: "Westfield", provider: "twilio", perDay: 50, Site: sim.Site{
		Line: "+12025550150", Phones: []string{"+12025550151", "+12025550152"},
		Staff: []string{"Olivia Park", "Pablo Ortega"},
	}},
}

// share is the part of the practice's calls that come to s.
func (s site) share() float64 {
	var all float64
	for _, other := range sites {
		all += other.perDay
	}
	return s.perDay / all
}
