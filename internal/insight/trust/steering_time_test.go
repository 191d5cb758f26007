package trust_test

import (
	"strings"
	"testing"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

func TestSteeringIsToldByTheSitesClock(t *testing.T) {
	site, march := northside(t)
	at := march(2, 9, 30)
	source := trust.SourceState{Name: "main", Notices: map[provider.Notice]practice.Period{provider.Steering: {From: at, To: at.UTC()}}}
	v := trust.Judge(trust.Observations{
		Now: at, Proof: vault.Proof{Passed: true}, Sites: []trust.SiteState{{Site: site, HeardAt: at}}, Sources: []trust.SourceState{source},
	}, limits)
	if len(v.Reasons) != 1 || !strings.Contains(v.Reasons[0].Message, "last at 09:30 EST on Mon 2 Mar.") {
		t.Errorf("%+v", v.Reasons)
	}
}
