package practice

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice/practicedb"
)

// ListedExtension is one extension as a provider's directory lists it.
type ListedExtension struct {
	call.Extension
	ID, Number string
	Site, Zone string // the provider's name for its site, and that site's time zone
}

type extension struct {
	call.Extension
	number, site string
	siteID       int32 // which may have been merged since
}

func (d *Directory) loadExtensions(ctx context.Context, q postgres.Querier) error {
	rows, err := practicedb.New(q).ExtensionList(ctx)
	if err != nil {
		return fmt.Errorf("read extensions: %w", err)
	}
	d.extensions = make(map[string]extension, len(rows))
	sites := d.EverKnown()
	for _, row := range rows {
		ext := extension{Extension: call.Extension{Kind: call.ExtensionKind(row.Kind), Name: row.Name}, number: row.Number, site: row.Site}
		if i := slices.IndexFunc(sites, func(s Site) bool { return s.hasName(row.Site) }); i >= 0 {
			ext.siteID = sites[i].ID
		}
		d.extensions[row.ID] = ext
	}
	return nil
}

// Extension implements call.Mapping.
func (d *Directory) Extension(id string) call.Extension { return d.extensions[id].Extension }

// hasName reports whether a provider's name for a site means this one.
func (s Site) hasName(name string) bool {
	return name != "" && (strings.EqualFold(s.Name, name) || strings.EqualFold(s.Slug, slugOf(name)))
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

func slugOf(name string) string {
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-")
	return slug[:min(len(slug), 40)]
}

// Changed returns the listed extensions that are new, or differ from what we hold.
func (d *Directory) Changed(listed []ListedExtension) []ListedExtension {
	return slices.DeleteFunc(slices.Clone(listed), func(l ListedExtension) bool {
		held, ok := d.extensions[l.ID]
		return ok && held.Extension == l.Extension && held.number == l.Number && held.site == l.Site
	})
}

// SetExtensions stores a provider's directory. Extensions that it no longer lists
// are kept, so that old calls keep their names. A practice with no sites yet gets
// the directory's, closed until someone gives their hours.
func (e *Editor) SetExtensions(ctx context.Context, listed []ListedExtension, now time.Time) error {
	var places, made []string
	group := e.Before.groupTargets.Newest()
	for _, l := range listed {
		err := practicedb.New(e.q).ExtensionSet(ctx, practicedb.ExtensionSetParams{ID: l.ID, Kind: string(l.Kind), Name: l.Name, Number: l.Number, Site: l.Site})
		if err != nil {
			return fmt.Errorf("store an extension: %w", err)
		}
		places = append(places, placesOf(l.ID)...)

		site := Site{Slug: slugOf(l.Site), Name: l.Site, Zone: listedZone(l.Zone), Hours: hoursNotGiven, TargetS: group.TargetS, ShortS: group.ShortS, CreatedAt: now}
		if len(e.Before.sites) > 0 || slices.Contains(made, site.Slug) || e.checkSite(&site) != nil {
			continue
		}
		if _, err := e.AddSite(ctx, site); err != nil {
			return err
		}
		made = append(made, site.Slug)
	}
	e.refold(places, time.Time{})
	return nil
}

func (e *Editor) refoldListed(affected func(extension) bool) {
	var places []string
	for id, ext := range e.Before.extensions {
		if affected(ext) {
			places = append(places, placesOf(id)...)
		}
	}
	e.refold(places, time.Time{})
}

func placesOf(extensionID string) []string {
	return []string{
		call.Place{Kind: call.PlaceQueue, Value: extensionID}.String(),
		call.Place{Kind: call.PlaceExtension, Value: extensionID}.String(),
	}
}
