package trust_test

import (
	"testing"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

func TestTheUsualWeekDoesNotExcuseSilenceInNewHours(t *testing.T) {
	site, march := northside(t)
	hours, err := practice.ParseHours("mon-sat 08:00-18:00")
	if err == nil {
		err = site.Amend(practice.Amendment{Hours: &hours}, march(3, 9, 0))
	}
	if err != nil {
		t.Fatal(err)
	}
	// Nobody usually rings on Friday or on Saturday, but only on Friday was the site open to learn that.
	for day, silent := range map[int]bool{6: false, 7: true} {
		state := trust.SiteState{Site: site, HeardAt: march(day, 9, 0), Usual: &trust.UsualWeek{}}
		v := trust.Judge(trust.Observations{Now: march(day, 11, 0), Proof: vault.Proof{Passed: true}, Sites: []trust.SiteState{state}}, limits)
		if v.Stale(site.ID) != silent {
			t.Errorf("%d March: %+v", day, v.Reasons)
		}
	}
}
