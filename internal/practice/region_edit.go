package practice

// Access can follow a region, so these edits change who sees a site, and are for admins alone.
// One that takes a site out of a region is followed by auth.EndClaimsOutsideRegions.

import (
	"context"
	"fmt"
	"strings"

	"callvault/internal/platform/refusal"
	"callvault/internal/practice/practicedb"
)

const regionsMax = 100

// AddRegion makes a region with no sites.
func (e *Editor) AddRegion(ctx context.Context, name string) (Region, error) {
	region := Region{Name: name}
	err := e.checkRegion(ctx, &region)
	if err != nil {
		return Region{}, err
	}
	if region.ID, err = practicedb.New(e.q).RegionAdd(ctx, region.Name); err != nil {
		return Region{}, fmt.Errorf("add region: %w", err)
	}
	return region, nil
}

// RenameRegion keeps the region's sites, and the access that follows it.
func (e *Editor) RenameRegion(ctx context.Context, id int32, name string) error {
	region := Region{ID: id, Name: name}
	if err := e.checkRegion(ctx, &region); err != nil {
		return err
	}
	if err := practicedb.New(e.q).RegionRename(ctx, practicedb.RegionRenameParams{ID: id, Name: region.Name}); err != nil {
		return fmt.Errorf("rename region: %w", err)
	}
	return nil
}

// checkRegion also tidies the spaces in the name. It reads afresh, to count what this edit has added.
func (e *Editor) checkRegion(ctx context.Context, r *Region) error {
	if r.Name = strings.Join(strings.Fields(r.Name), " "); r.Name == "" {
		return refusal.Invalid("give the region a name")
	}
	if err := checkLabel("a region's name", r.Name); err != nil {
		return err
	}
	regions, _, err := loadRegions(ctx, e.q)
	if err != nil {
		return err
	}
	if other, taken := regionNamed(regions, r.Name); taken && other.ID != r.ID {
		return refusal.Invalid("there is a region called %s already; choose a different name", other.Name)
	}
	if r.ID == 0 && len(regions) >= regionsMax {
		return refusal.Invalid("there can be at most %d regions; remove one first", regionsMax)
	}
	return nil
}

// RemoveRegion leaves its sites in no region, and takes them from whoever saw them through it.
func (e *Editor) RemoveRegion(ctx context.Context, id int32) error {
	if err := practicedb.New(e.q).RegionRemove(ctx, id); err != nil {
		return fmt.Errorf("remove region: %w", err)
	}
	return nil
}

// SetRegion moves a site to the named region, which it makes if there is none. A blank name leaves the site in no region.
func (e *Editor) SetRegion(ctx context.Context, siteID int32, name string) (Region, error) {
	if strings.TrimSpace(name) == "" {
		if err := practicedb.New(e.q).RegionLeave(ctx, siteID); err != nil {
			return Region{}, fmt.Errorf("take a site out of its region: %w", err)
		}
		return Region{}, nil
	}
	regions, _, err := loadRegions(ctx, e.q)
	if err != nil {
		return Region{}, err
	}
	region, exists := regionNamed(regions, name)
	if !exists {
		if region, err = e.AddRegion(ctx, name); err != nil {
			return Region{}, err
		}
	}
	if err := practicedb.New(e.q).RegionJoin(ctx, practicedb.RegionJoinParams{SiteID: siteID, RegionID: region.ID}); err != nil {
		return Region{}, fmt.Errorf("put a site in a region: %w", err)
	}
	return region, nil
}
