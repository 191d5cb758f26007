package settings

import (
	"strconv"

	"callvault/web/templates"
)

// RegionsPath is the list of regions.
const RegionsPath = "/settings/regions"

func regionPath(id int32) string { return RegionsPath + "/" + strconv.Itoa(int(id)) }

// RegionsView is the list of regions, with the form that adds one.
type RegionsView struct {
	SetupFrame
	Regions []RegionRow
	Outside string // the sites that are in no region
	New     RegionForm
}

// RegionRow is one region in the list.
type RegionRow struct {
	ID          int32
	Name, Sites string
}

// RegionForm is a region's name and sites.
type RegionForm struct {
	Name  string
	Sites []templates.SiteTick
}

// RegionView is one region's page.
type RegionView struct {
	SetupFrame
	ID      int32
	Form    RegionForm
	Holders []string // the people and tokens whose access follows it
}
