package holiday

import (
	"strings"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/at"
	"github.com/rickar/cal/v2/au"
	"github.com/rickar/cal/v2/be"
	"github.com/rickar/cal/v2/br"
	"github.com/rickar/cal/v2/ca"
	"github.com/rickar/cal/v2/ch"
	"github.com/rickar/cal/v2/de"
	"github.com/rickar/cal/v2/dk"
	"github.com/rickar/cal/v2/es"
	"github.com/rickar/cal/v2/fi"
	"github.com/rickar/cal/v2/fr"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/ie"
	"github.com/rickar/cal/v2/it"
	"github.com/rickar/cal/v2/mx"
	"github.com/rickar/cal/v2/nl"
	"github.com/rickar/cal/v2/no"
	"github.com/rickar/cal/v2/nz"
	"github.com/rickar/cal/v2/pl"
	"github.com/rickar/cal/v2/pt"
	"github.com/rickar/cal/v2/se"
	"github.com/rickar/cal/v2/us"
	"github.com/rickar/cal/v2/za"

	"callvault/internal/platform/refusal"
)

// Calendar is the public holidays of one country or state.
type Calendar struct {
	Code, Name string
	holidays   []*cal.Holiday
}

// Calendars lists them all, by name.
var Calendars = []Calendar{
	{"AU-ACT", "Australia: Capital Territory", au.HolidaysACT},
	{"AU-NSW", "Australia: New South Wales", au.HolidaysNSW},
	{"AU-NT", "Australia: Northern Territory", au.HolidaysNT},
	{"AU-QLD", "Australia: Queensland", au.HolidaysQLD},
	{"AU-SA", "Australia: South Australia", au.HolidaysSA},
	{"AU-TAS", "Australia: Tasmania", au.HolidaysTAS},
	{"AU-VIC", "Australia: Victoria", au.HolidaysVIC},
	{"AU-WA", "Australia: Western Australia", au.HolidaysWA},
	{"AT", "Austria", at.Holidays},
	{"BE", "Belgium", be.Holidays},
	{"BR", "Brazil", br.Holidays},
	{"CA", "Canada (federal)", ca.Holidays},
	{"DK", "Denmark", dk.Holidays},
	{"GB", "England and Wales", gb.Holidays},
	{"FI", "Finland", fi.Holidays},
	{"FR", "France", fr.Holidays},
	{"DE", "Germany (national)", de.Holidays},
	{"IE", "Ireland", ie.Holidays},
	{"IT", "Italy", it.Holidays},
	{"MX", "Mexico", mx.Holidays},
	{"NL", "Netherlands", nl.Holidays},
	{"NZ", "New Zealand", nz.Holidays},
	{"GB-NIR", "Northern Ireland", northernIreland},
	{"NO", "Norway", no.Holidays},
	{"PL", "Poland", pl.Holidays},
	{"PT", "Portugal", pt.Holidays},
	{"GB-SCT", "Scotland", scotland},
	{"ZA", "South Africa", za.Holidays},
	{"ES", "Spain (national)", es.Holidays},
	{"SE", "Sweden", se.Holidays},
	{"CH", "Switzerland (national)", ch.Holidays},
	{"US", "United States (federal)", us.Holidays},
}

// Find returns the calendar with a code such as US or AU-NSW.
func Find(code string) (Calendar, error) {
	var codes []string
	for _, c := range Calendars {
		if strings.EqualFold(c.Code, code) {
			return c, nil
		}
		codes = append(codes, c.Code)
	}
	return Calendar{}, refusal.Invalid("there is no calendar of holidays for %.20q", code).
		WithCures("choose one from the list", "choose from "+strings.Join(codes, ", "))
}
