package app_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
)

func TestARestoreGivesNothingBackThroughARegion(t *testing.T) {
	c := newClinic(t)
	ctx, south, east, west := t.Context(), c.AddSite("south", "Southside"), c.AddSite("east", "Eastside"), c.AddSite("west", "Westside")
	c.SetRegion(c.north, "Shrinks")
	c.SetRegion(south, "Shrinks")
	c.SetRegion(east, "Goes")
	c.SetRegion(west, "Stays")
	for name, region := range map[string]string{"shrunk": "Shrinks", "gone": "Goes", "demoted": "Stays", "moved": "Stays"} {
		c.must(c.Accounts.AddUser(ctx, name+"@example.org", apptest.Password, auth.Manager, c.RegionScope(region)))
		_, err := c.Accounts.AddToken(ctx, name, auth.Manager, c.RegionScope(region))
		c.must(err)
	}
	c.AddToken("once all", auth.Manager)
	file := c.backUpNow()

	c.SetRegion(south, "")
	c.Change(func(e *practice.Editor) error {
		region, _ := e.Before.RegionByName("Goes")
		return auth.RemoveRegion(ctx, e, region)
	})
	shrunk := auth.Grant{Scope: new(c.RegionScope("Shrinks"))}
	for name, grant := range map[string]auth.Grant{"demoted": {Role: auth.Staff}, "moved": shrunk} {
		c.must(c.Accounts.ChangeUser(ctx, name+"@example.org", "", grant))
		c.must(c.Accounts.ChangeToken(ctx, name, grant))
	}
	c.must(c.Accounts.ChangeToken(ctx, "once all", shrunk))
	_, err := c.Reapply(ctx)
	c.must(err)
	c.restoreBehindItsBack(file)
	_, err = c.Reapply(ctx)
	c.must(err)

	// Only those whose region gave nothing that they had lost still follow it.
	c.SetRegion(east, "Stays")
	want := []string{
		"demoted@example.org staff east west", "gone@example.org manager", "moved@example.org manager", "shrunk@example.org manager north",
		"demoted staff east west", "gone manager", "moved manager", "once all manager north", "shrunk manager north",
	}
	if diff := cmp.Diff(want, c.access()); diff != "" {
		t.Errorf("access:\n%s", diff)
	}
}
