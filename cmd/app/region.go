package main

import (
	"cmp"
	"context"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/practice"
)

type regionCommand struct {
	List   regionList   `cmd:"" help:"List the regions and their sites."`
	Rename regionRename `cmd:"" help:"Rename a region, keeping its sites and the access that follows it."`
	Remove regionRemove `cmd:"" help:"Remove a region and the access that it gave, keeping its sites."`
}

type regionList struct{}

func (regionList) Run(ctx context.Context, s *settings) error {
	return s.withDirectory(ctx, func(_ *app.Data, directory *practice.Directory) error {
		rows := [][]string{{"REGION", "SITES"}}
		for _, region := range directory.Regions() {
			rows = append(rows, []string{region.Name, cmp.Or(slugList(directory, practice.IDs(region.Among(directory.AllSites()))), "no sites")})
		}
		return printTable(rows)
	})
}

type regionRename struct {
	Region string `arg:"" help:"Its name now."`
	Name   string `arg:"" help:"Its new name."`
}

func (c regionRename) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		region, err := e.Before.FindRegion(c.Region)
		if err != nil {
			return "", err
		}
		return "Renamed region " + region.Name + " to " + c.Name + ".", e.RenameRegion(ctx, region.ID, c.Name)
	})
}

type regionRemove struct {
	Region string `arg:"" help:"Its name."`
}

func (c regionRemove) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		region, err := e.Before.FindRegion(c.Region)
		if err != nil {
			return "", err
		}
		return "Removed region " + region.Name + ".", auth.RemoveRegion(ctx, e, region)
	})
}

// setRegion moves a site if --group was given, and says where to. It tells of a new region, which may be a slip in typing.
func (f siteFlags) setRegion(ctx context.Context, e *practice.Editor, siteID int32) (said string, err error) {
	if f.Group == nil {
		return "", nil
	}
	region, err := e.SetRegion(ctx, siteID, *f.Group)
	if err != nil {
		return "", err
	}
	switch _, existed := e.Before.RegionByName(region.Name); {
	case region.ID == 0:
		said = " It is in no region."
	case existed:
		said = " It is in the region " + region.Name + "."
	default:
		said = " It is in a new region, " + region.Name + "."
	}
	return said, auth.EndClaimsOutsideRegions(ctx, e.Tx())
}
