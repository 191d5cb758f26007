package server

import (
	"fmt"
	"slices"

	"callvault/internal/practice"
	"callvault/web/templates"
)

// Region returns the region that `group` names, or the zero one if it is left out.
func (p Params) Region(directory *practice.Directory, scope practice.Scope) (practice.Region, error) {
	name := p.Get("group")
	if name == "" {
		return practice.Region{}, nil
	}
	switch region, exists := directory.RegionByName(name); {
	case exists && slices.Contains(directory.RegionsIn(scope), region):
		return region, nil
	case scope.All:
		return practice.Region{}, BadParam("group", fmt.Sprintf("there is no region %.100q; it may have been renamed or removed", name))
	default:
		// The same whether or not it exists, which is not this viewer's to learn.
		return practice.Region{}, ErrSiteForbidden
	}
}

// Sites returns the sites asked for, or else all that the viewer may see, less any
// outside the region asked for. That can leave none, which never means all.
func (p Params) Sites(directory *practice.Directory, scope practice.Scope) ([]practice.Site, error) {
	sites, err := p.namedSites(directory, scope)
	if err != nil || p.Get("group") == "" {
		return sites, err
	}
	region, err := p.Region(directory, scope)
	if err != nil {
		return nil, err
	}
	return region.Among(sites), nil
}

// RegionChoice is a page's filter by region. It is empty where no choice would change anything.
func RegionChoice(directory *practice.Directory, scope practice.Scope, chosen string) templates.Choice {
	regions, sites := directory.RegionsIn(scope), directory.InScope(scope)
	if chosen == "" && !slices.ContainsFunc(regions, func(r practice.Region) bool { return len(r.Among(sites)) < len(sites) }) {
		return templates.Choice{}
	}
	region, _ := directory.RegionByName(chosen)
	choice := templates.Choice{Chosen: region.Name, Options: []templates.Option{{Label: "All regions"}}}
	for _, region := range regions {
		choice.Options = append(choice.Options, templates.Option{Value: region.Name, Label: region.Name})
	}
	return choice
}
