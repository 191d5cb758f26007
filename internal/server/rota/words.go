package rota

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"callvault/internal/insight/rota"
	"callvault/web/templates"
	pages "callvault/web/templates/rota"
)

var definitions = []templates.Definition{
	{Term: "Calls expected", Meaning: fmt.Sprintf("The average for the same half hour and weekday in the %d weeks before, of which at least %d must be usable. "+
		"It leaves out closures, gaps in the data, numbers marked as not a patient, and calls that ended in the menu.", rota.WeeksAveraged, rota.WeeksLeast)},
	{Term: "Staff needed", Meaning: "The fewest people on the phones who reach the goal, by the Erlang C formula, and at least one. It assumes that calls come at random, " +
		"that each takes the site’s average talk time, and that nobody hangs up. Add time for notes, breaks and the front desk."},
	{Term: "Staff you had", Meaning: "The different people who answered a call in that half hour, on average, in those weeks. Someone who was free and got no call " +
		"is not counted, and someone who took only one is."},
	{Term: "Short", Meaning: "Fewer people answered than are needed, and those half hours did not reach the goal."},
	{Term: "Out by", Meaning: "Each past week is forecast from the weeks before it. The calls too many or too few in each half hour are added up, " +
		"as a share of the calls that came. A quiet line is always further out, since chance counts for more."},
}

func clock(when rota.When) time.Time { return when.Date.Start(time.UTC).Add(when.SinceMidnight()) }

// whole rounds an average for the page. Something is never shown as nothing, and what is not known is empty.
func whole(n *float64) string {
	switch {
	case n == nil:
		return ""
	case *n > 0 && *n < 0.5:
		return "<1"
	}
	return templates.Count(int(math.Round(*n)))
}

func people(n *int) string {
	if n == nil {
		return ""
	}
	return strconv.Itoa(*n)
}

func totals(s rota.Summary) (t pages.Totals) {
	if s.Forecast == 0 {
		return t
	}
	atLeast := ""
	if s.Partial() {
		atLeast = "+"
	}
	if t.Calls = whole(&s.Calls) + atLeast; s.Calls > 0 {
		t.Busiest, t.PeakStaff = clock(s.Busiest).Format("Mon 15:04"), people(s.Peak.Needed)
	}
	if s.Staffed > 0 {
		t.StaffHours = whole(&s.StaffHours) + atLeast
	}
	if s.Compared > 0 {
		t.ShortHalfHours = templates.Count(s.Short)
	}
	return t
}

// accuracy says how far the forecast can be trusted.
func accuracy(r *rota.Rota) string {
	all, found := r.Checked()
	if !found {
		return fmt.Sprintf("The forecast has not been tried on a past week yet. That takes %d whole weeks of calls.", rota.WeeksLeast+1)
	}
	own, other := math.Round(all.Error()*100), math.Round(all.LastWeekError()*100)
	verdict := "so the two did about as well"
	switch {
	case own < other:
		verdict = "so the forecast did better"
	case own > other:
		verdict = "so the forecast did worse: check it against last week’s calls"
	}
	return fmt.Sprintf("Tried on %s, half hour by half hour, the forecast was out by %.0f calls for every 100 that came. Guessing “the same as last week” was out by %.0f, %s.",
		templates.CountOf(len(r.Checks), "past week"), own, other, verdict)
}

// notes says what a rota lacks, and why.
func notes(r *rota.Rota) (all []string) {
	s := r.Summary()
	for _, c := range r.Site.ClosuresIn(r.Days[0].Date, r.Days[6].Date) {
		all = append(all, fmt.Sprintf("No forecast during a closure: %s (%s).", c.When(), c.Reason))
	}
	if s.Partial() {
		all = append(all, fmt.Sprintf("There is too little history for %s of opening time, which the totals leave out.", templates.CountOf(s.Open-s.Forecast, "half hour")))
	}
	switch {
	case s.Forecast == 0:
	case s.Staffed == 0:
		all = append(all, "The staff needed are not known, because no recent call says how long it took.")
	case s.Compared == 0:
		all = append(all, "The staff you had are not known, because the calls do not say who answered.")
	}
	if r.ClosedShare != nil && *r.ClosedShare >= 0.01 {
		all = append(all, fmt.Sprintf("%.0f%% of recent calls came while the site was closed. They are not in the rota.", *r.ClosedShare*100))
	}
	return all
}
