package trust_test

import (
	"slices"
	"testing"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

func TestLiveNeedsProof(t *testing.T) {
	fresh := vault.Proof{Passed: true, Age: instance.Lapse - time.Second}
	beside := func(i instance.Instance) trust.Observations {
		i.ID = "other"
		return trust.Observations{Proof: fresh, Instances: []instance.Instance{i}}
	}
	for name, c := range map[string]struct {
		seen     trust.Observations
		banner   trust.Code
		incident bool
	}{
		"fresh proof":        {trust.Observations{Proof: fresh}, "", false},
		"one failure since":  {trust.Observations{Proof: vault.Proof{Passed: true, FailedAt: vault.AtSocket}}, "", false},
		"nothing known yet":  {trust.Observations{}, trust.Unproven, false},
		"never proven":       {trust.Observations{Proof: vault.Proof{Age: instance.Lapse}}, trust.Unproven, true},
		"old proof":          {trust.Observations{Proof: vault.Proof{Passed: true, Age: instance.Lapse}}, trust.Unproven, true},
		"a leap":             {trust.Observations{Proof: fresh, ClockLeap: -time.Hour}, trust.Unproven, true},
		"a full disk":        {trust.Observations{Proof: fresh, Custody: vault.Custody{Full: true}}, trust.Database, true},
		"another is well":    {beside(instance.Instance{Running: true}), "", false},
		"another is silent":  {beside(instance.Instance{}), trust.Database, true},
		"another's lapse":    {beside(instance.Instance{Running: true, Report: instance.Report{Unproven: "why"}}), trust.Unproven, true},
		"another's leap":     {beside(instance.Instance{Running: true, Report: instance.Report{ClockLeap: time.Hour}}), trust.Unproven, true},
		"a backup's":         {beside(instance.Instance{Restored: true}), trust.Database, false},
		"its own old report": {trust.Observations{Proof: fresh, InstanceID: "this", Instances: []instance.Instance{{ID: "this"}}}, "", false},
	} {
		v := trust.Judge(c.seen, limits)
		raised := slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Code == c.banner })
		if want := c.banner != ""; v.Stale(1) != want || raised != want || v.WithoutProvisional().Stale(1) != c.incident {
			t.Errorf("%s: %+v", name, v.Reasons)
		}
	}
}
