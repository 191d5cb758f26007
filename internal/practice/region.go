package practice

import (
	"context"
	"fmt"
	"slices"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice/practicedb"
)

// Region is a named group of sites. The zero value stands for none.
type Region struct {
	ID   int32
	Name string // also its name in commands, URLs and the API, whatever the case
}

// loadRegions returns the regions by name, and the region of each site that has one.
func loadRegions(ctx context.Context, q postgres.Querier) ([]Region, map[int32]Region, error) {
	rows, err := practicedb.New(q).RegionList(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("read regions: %w", err)
	}
	regions, bySite := make([]Region, len(rows)), map[int32]Region{}
	for i, row := range rows {
		regions[i] = Region{ID: row.ID, Name: row.Name}
		for _, siteID := range row.Sites {
			bySite[siteID] = regions[i]
		}
	}
	return regions, bySite, nil
}

// Regions lists every region by name, empty ones too. Callers must not change the slice.
func (d *Directory) Regions() []Region { return d.regions }

// RegionByName finds a region, whatever the case and spacing of the name.
func (d *Directory) RegionByName(name string) (Region, bool) { return regionNamed(d.regions, name) }

// FindRegion is RegionByName with a refusal.
func (d *Directory) FindRegion(name string) (Region, error) {
	region, ok := d.RegionByName(name)
	if !ok {
		return Region{}, refusal.Invalid("there is no region %.100q", name).WithCommand(`"callvault region list" shows them`)
	}
	return region, nil
}

func regionNamed(regions []Region, name string) (Region, bool) {
	if i := slices.IndexFunc(regions, func(r Region) bool { return sameName(r.Name, name) }); i >= 0 {
		return regions[i], true
	}
	return Region{}, false
}

// RegionsIn lists the regions that a scope names or has a site in, which are those that its holder may know of.
func (d *Directory) RegionsIn(scope Scope) []Region {
	return slices.DeleteFunc(slices.Clone(d.regions), func(r Region) bool {
		return !scope.All && !slices.Contains(scope.Regions, r.ID) && len(r.Among(d.InScope(scope))) == 0
	})
}

// RegionNames names the regions that a scope follows.
func (d *Directory) RegionNames(scope Scope) (names []string) {
	for _, region := range d.regions {
		if slices.Contains(scope.Regions, region.ID) {
			names = append(names, region.Name)
		}
	}
	return names
}

// RegionScope is the access that follows the named regions. With no names it allows nothing.
func (d *Directory) RegionScope(names []string) (Scope, error) {
	var scope Scope
	for _, name := range names {
		region, err := d.FindRegion(name)
		if err != nil {
			return Scope{}, err
		}
		if !slices.Contains(scope.Regions, region.ID) {
			scope.Regions = append(scope.Regions, region.ID)
			scope.Sites = append(scope.Sites, IDs(region.Among(d.sites))...)
		}
	}
	return scope, nil
}

// Among keeps the sites that are in the region. The zero Region keeps those that are in none.
func (r Region) Among(sites []Site) []Site {
	return slices.DeleteFunc(slices.Clone(sites), func(s Site) bool { return s.Region.ID != r.ID })
}
