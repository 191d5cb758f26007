package main

import (
	"strings"
	"testing"

	"callvault/internal/access/auth"
)

func TestSSORecoverPrintsAnAuditedLinkForAnAdminOnly(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	i.run("user", "add", "it@example.org", "--role", "admin", "--password", "a long password")
	i.run("user", "add", "desk@example.org", "--role", "staff", "--password", "a long password")
	i.refuses(map[string][]string{"is not an admin": {"sso", "recover", "desk@example.org"}, "there is no user": {"sso", "recover", "nobody@example.org"}})

	_, secret, _ := strings.Cut(strings.TrimSpace(i.run("sso", "recover", "IT@example.org")), auth.RescuePath)
	if email, err := d.Accounts.RescueLinkHolder(t.Context(), secret); err != nil || email != "it@example.org" {
		t.Errorf("the link is for %q: %v", email, err)
	}
	var lines string
	err := d.Pool.QueryRow(t.Context(), "SELECT string_agg(outcome || ' ' || detail, ', ' ORDER BY id) FROM audit_log WHERE action = 'sso.recover' AND via = 'command'").Scan(&lines)
	if want := "failed , failed , done IT@example.org"; err != nil || lines != want {
		t.Errorf("the audit log has %q, want %q: %v", lines, want, err)
	}
}
