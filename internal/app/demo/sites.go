package demo

import "callvault/internal/sim"

// site is one office of the made-up practice.
type site struct {
	sim.Site

	slug, name string
	region     string
	source     string  // one of sourceNames
	perDay     float64 // calls on a Wednesday
}

// sites has four providers and both kinds of phone system, as a practice that grew by merging would.
var sites = []site{
	{slug: "north", name: "Northside", region: "City", source: "main", perDay: 135, Site: sim.Site{
		Line: "+12025550100", Queue: "Northside appointments",
		Staff: []string{"Northside desk 1", "Northside desk 2", "Northside desk 3", "Northside desk 4"},
	}},
	{slug: "central", name: "Central", region: "City", source: "downtown", perDay: 120, Site: sim.Site{
		Line: "+12025550110", Queue: "Central appointments",
		Staff: []string{"Central desk 1", "Central desk 2", "Central desk 3"},
	}},
	{slug: "harbor", name: "Harbor View", region: "City", source: "downtown", perDay: 90, Site: sim.Site{
		Line: "+12025550120", Queue: "Harbor View reception",
		Staff: []string{"Harbor View desk 1", "Harbor View desk 2", "Harbor View desk 3"},
	}},
	{slug: "maple", name: "Maple Street", region: "Suburbs", source: "suburbs", perDay: 80, Site: sim.Site{
		Line: "+12025550130", Queue: "Maple Street reception",
		Staff: []string{"Maple Street desk 1", "Maple Street desk 2"},
	}},
	{slug: "river", name: "Riverside", region: "Suburbs", source: "riverside", perDay: 65, Site: sim.Site{
		Line: "+12025550140", Queue: "Riverside reception",
		Staff: []string{"Riverside desk 1", "Riverside desk 2"},
	}},
	{slug: "west", name: "Westfield", region: "Suburbs", source: "main", perDay: 50, Site: sim.Site{
		Line: "+12025550150", Phones: []string{"+12025550151", "+12025550152"},
		Staff: []string{"Westfield desk 1", "Westfield desk 2"},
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
