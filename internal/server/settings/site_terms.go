package settings

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/practice"
	pages "callvault/web/templates/settings"
)

// amendFromForm dates what was changed on a site's form. Its hours and its targets each have a date of their own.
// A date given with nothing changed beside it makes what the form shows hold from then.
func amendFromForm(site *practice.Site, typed practice.Terms, f pages.SiteForm, now time.Time) error {
	var hours, targets practice.Amendment
	if !typed.Hours.Equal(site.Hours) || f.HoursSince != "" {
		hours.Hours = &typed.Hours
	}
	redated := f.TargetsSince != "" && typed.TargetS == site.TargetS && typed.ShortS == site.ShortS
	if redated || typed.TargetS != site.TargetS {
		targets.TargetS = &typed.TargetS
	}
	if redated || typed.ShortS != site.ShortS {
		targets.ShortS = &typed.ShortS
	}
	if err := amendSince(site, hours, f.HoursSince, now); err != nil {
		return err
	}
	return amendSince(site, targets, f.TargetsSince, now)
}

func amendSince(site *practice.Site, a practice.Amendment, since string, now time.Time) (err error) {
	if since != "" {
		if a.Since, err = practice.ParseDate(since); err != nil {
			return err
		}
	}
	return site.Amend(a, now)
}

// termsHistory lists a site's hours or targets, newest first, or nothing if they never changed.
func termsHistory(all []practice.Terms, spell func(practice.Terms) string) (lines []string) {
	if len(all) < 2 {
		return nil
	}
	for _, t := range slices.Backward(all) {
		lines = append(lines, fmt.Sprintf("%s (%s)", spell(t), t.When()))
	}
	return lines
}

func siteHistory(site practice.Site) (hours, targets []string) {
	var always practice.Date
	return termsHistory(site.HoursIn(always, always), func(t practice.Terms) string { return "Open " + t.Hours.String() }),
		termsHistory(site.TargetsIn(always, always), func(t practice.Terms) string {
			return fmt.Sprintf("Answer within %d s, quick hang-ups under %d s", t.TargetS, t.ShortS)
		})
}
