package server_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
)

func TestTokensEndWithTheAdminWhoMadeThem(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	byCommand := o.nobody.bearing(o.AddToken("by command", auth.Admin))
	for how, leave := range map[string]func(page string){
		"removed": func(page string) { o.it.wantSaved(page+"/remove", nil) },
		"demoted": func(page string) { o.it.wantSaved(page, formOf("role", "manager", "all_sites", "1")) },
	} {
		email := how + "@example.org"
		o.AddUser(email, auth.Admin)
		maker, page := o.nobody.signedInAs(email), o.pathOf(email)
		made := func(by client, name, role string) string {
			return o.handedOver(by.post("/settings/tokens", formOf("name", how+" "+name, "role", role, "all_sites", "1")))
		}
		script := o.nobody.bearing(made(maker, "script", "admin"))
		ending := []client{script, o.nobody.bearing(made(script, "offspring", "admin")), o.nobody.bearing(made(maker, "scraper", "metrics"))}
		wall, staying := made(maker, "wall", "display"), []client{byCommand, o.nobody.bearing(made(o.it, "colleague", "admin"))}

		// Neither a new password nor a save that leaves them an admin ends anything.
		if err := o.Accounts.ChangeUser(t.Context(), email, "another password", auth.Grant{Role: auth.Admin}); err != nil {
			t.Fatal(err)
		}
		for _, token := range ending {
			wantStatus(t, "before they are "+how, token.get("/metrics"), http.StatusOK)
		}
		for _, path := range []string{page, page + "/remove"} {
			o.it.wantPage(path, true, "will stop", how+" script", how+" offspring", how+" scraper")
			o.it.wantPage(path, false, how+" wall", how+" colleague", "by command")
		}

		leave(page)
		for _, token := range ending {
			wantStatus(t, "a token of one who was "+how, token.get("/metrics"), http.StatusUnauthorized)
		}
		for _, token := range staying {
			wantStatus(t, "someone else's token", token.get("/metrics"), http.StatusOK)
		}
		wantStatus(t, "the wallboard", o.nobody.get(wall), http.StatusOK)
	}
}

func TestAClaimEndsWithItsHoldersAccess(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	ctx := t.Context()
	atNorth, atSouth := c.abandonNow(t, c.northAnswered.Line, "+13125550150"), c.abandonNow(t, c.southAnswered.Line, "+13125550151")
	colleague := stranger(t, c.App).bearing(c.AddToken("colleague", auth.Staff))
	southOnly := auth.Grant{Scope: &practice.Scope{Sites: []int32{c.south.ID}}}
	for name, test := range map[string]struct {
		lose       func(name string) error
		keepsSouth bool
	}{
		"removed@example.org": {func(name string) error { return c.Accounts.RemoveUser(ctx, name) }, false},
		"moved@example.org":   {func(name string) error { return c.Accounts.ChangeUser(ctx, name, "", southOnly) }, true},
		// A claim follows its holder to a new address, and so ends with their access there.
		"renamed@example.org": {func(name string) error {
			if err := c.Accounts.ChangeUser(ctx, name, "", auth.Grant{Email: new("anew@example.org")}); err != nil {
				return err
			}
			return c.Accounts.ChangeUser(ctx, "anew@example.org", "", southOnly)
		}, true},
		"revoked":         {func(name string) error { return c.Accounts.RemoveToken(ctx, name) }, false},
		"moved":           {func(name string) error { return c.Accounts.ChangeToken(ctx, name, southOnly) }, true},
		"now a wallboard": {func(name string) error { return c.Accounts.ChangeToken(ctx, name, auth.Grant{Role: auth.Display}) }, false},
	} {
		holder := stranger(t, c.App)
		if strings.Contains(name, "@") {
			c.AddUser(name, auth.Staff)
			holder = holder.signedInAs(name)
		} else {
			holder = holder.bearing(c.AddToken(name, auth.Staff))
		}
		north, south := formOf("call", recordID(atNorth), "do", "claim"), formOf("call", recordID(atSouth), "do", "claim")
		holder.wantSaved("/callbacks", north)
		holder.wantSaved("/callbacks", south)
		wantStatus(t, "a claimed caller", colleague.post("/callbacks", north), http.StatusConflict)
		if err := test.lose(name); err != nil {
			t.Fatal(err)
		}
		colleague.wantSaved("/callbacks", north)
		if blocked := colleague.post("/callbacks", south).status == http.StatusConflict; blocked != test.keepsSouth {
			t.Errorf("%s: the claim at the south stands: %v", name, blocked)
		}
		c.admin.wantSaved("/callbacks", formOf("call", recordID(atNorth), "do", "release"))
		c.admin.wantSaved("/callbacks", formOf("call", recordID(atSouth), "do", "release"))
	}
}

func TestAnExportStopsWhenItsReaderLosesASite(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	// Far more than sockets buffer, so the export cannot end while it is read slowly.
	c.addOldCalls(t, 15_000, strings.Repeat("x", 3000))
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.Address+"/api/v1/calls.csv", nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+c.AddToken("manager", auth.Manager))
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if err := c.Accounts.ChangeToken(t.Context(), "manager", auth.Grant{Scope: &practice.Scope{Sites: []int32{c.north.ID}}}); err != nil {
		t.Fatal(err)
	}

	// At this pace the whole would take over 20 seconds.
	var body bytes.Buffer
	for pace := time.Tick(100 * time.Millisecond); err == nil; <-pace {
		_, err = io.CopyN(&body, resp.Body, 200_000)
	}
	if end := body.Bytes()[max(body.Len()-100, 0):]; !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.Contains(end, []byte("\r\nINCOMPLETE")) {
		t.Errorf("after %d bytes the download ended with %v: %q", body.Len(), err, end)
	}
}

func TestOnlyLosingAccessEndsAnOpenPage(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.AddUser("manager@example.org", auth.Manager, o.north, o.south)
	manager := o.nobody.signedInAs("manager@example.org")
	manager.wantPage("/calls", true, `data-access="manager.1.2"`)
	for shown, lost := range map[string]string{
		"manager.1.2": "false", "staff.2": "false", "manager": "false", "manager.1.3": "true", "manager.all": "true", "admin.all": "true", "nonsense": "true",
	} {
		manager.wantPage("/idle?shown="+shown, true, `"access_lost":`+lost)
	}
}
