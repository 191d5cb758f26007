package importer

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nyaruka/phonenumbers"

	"callvault/internal/call"
	"callvault/internal/ingest/layout"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/providers"
)

// Options settle what a file leaves open, as they were typed. Messages call
// them --tz, --site, --date-order and --region. Each may be empty.
type Options struct {
	Zone      string // of times written without one
	Site      string // of calls that name none
	DateOrder string
	Region    string // of numbers without a country code

	// These are for a layout that is not known, and are those of layout.Request.
	Columns, Words []string
	Mapping        *layout.Mapping
	Ask            bool
	Remembered     []layout.Remembered

	// Now is what shows a row to be in the future. Zero means the machine's clock.
	Now time.Time
}

func (o Options) reading(directory *practice.Directory) (calllog.Options, error) {
	r := calllog.Options{DateOrder: calllog.DateOrder(strings.ToLower(o.DateOrder)), Region: strings.ToUpper(o.Region), Layouts: providers.Logs(), Sites: directory}
	if r.DateOrder != "" && r.DateOrder != calllog.DayFirst && r.DateOrder != calllog.MonthFirst {
		return r, errors.New("--date-order must be dmy or mdy")
	}
	if r.Region == "" {
		r.Region = directory.HomeRegion()
	} else if phonenumbers.GetCountryCodeForRegion(r.Region) == 0 {
		return r, errors.New("--region must be a country's two letters, such as US or GB")
	}
	r.SiteZone = siteZone(directory, o.Site)
	if o.Zone != "" {
		var err error
		if r.Zone, err = practice.ParseZone(o.Zone); err != nil {
			return r, fmt.Errorf("--tz: %w", err)
		}
	}
	return r, nil
}

// siteZone is the zone of the site that was named, or else the one that all sites share. It is nil if there is none.
func siteZone(directory *practice.Directory, name string) (zone *time.Location) {
	slug, _ := slugOf(directory, name) // The caller refuses a site that does not exist.
	for _, site := range directory.EverKnown() {
		switch {
		case site.ID == call.Unassigned, slug != "" && site.Slug != slug:
		case zone != nil && zone.String() != site.Zone.String():
			return nil
		default:
			zone = site.Zone
		}
	}
	return zone
}
