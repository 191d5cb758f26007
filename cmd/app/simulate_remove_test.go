package main

import (
	"strings"
	"syscall"
	"testing"

	"callvault/internal/access/accessdb"
	"callvault/internal/access/audit"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/vault/vaultdb"
)

func TestSimulateRefusesARealSourceAndRemovesItsOwnCalls(t *testing.T) {
	i := newInstall(t)
	d, ctx := i.open(), t.Context()
	i.run("site", "add", "north", "--tz", "UTC", "--number", "+12025550100")
	i.run("source", "add", "main", "--provider", "twilio", "--secret", "token")
	server := i.serve()
	defer func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	}()
	log := i.file("calls.csv", "started_at,site,outcome\n2026-03-04T09:00:00Z,north,abandoned\n2026-03-04T09:05:00Z,north,answered\n")
	simulate := []string{"simulate", "--source", "main", "--calls", log}
	i.run(simulate...)
	i.run(simulate...)

	account := twiliosim.Account{URL: "http://" + i.listen + "/hooks/twilio/main", Token: "token"}
	patient := sim.Webhook{Body: func() []byte {
		return []byte("AccountSid=AC1&CallSid=CA1&CallStatus=busy&Direction=inbound&From=%2B13125550141&To=%2B12025550100")
	}}
	if err := sim.Send(ctx, account, patient); err != nil {
		t.Fatal(err)
	}
	i.refuses(map[string][]string{"has real calls": simulate, "--source": {"simulate"}, "leave out --calls": {"simulate", "--remove", "--calls", log}})
	offered, err := accessdb.New(d.Pool).SimulatedSinceRemoval(ctx)
	if err != nil || !offered {
		t.Errorf("no removal is offered: %v", err)
	}

	out := i.run("simulate", "--remove", "--source", "main")
	if events, err := vaultdb.New(d.Pool).EventCount(ctx); events != 1 || !strings.Contains(out, "Removed from source main") {
		t.Errorf("%d events are left after %q: %v", events, out, err)
	}
	entries, _, err := audit.Search(ctx, d.Pool, audit.Filter{}, 1)
	if err != nil || entries[0].Action != "simulate.remove" || entries[0].Outcome != audit.Done {
		t.Errorf("the audit log ends with %+v: %v", entries, err)
	}
	i.refuses(map[string][]string{"has real calls": simulate})
	if offered, err := accessdb.New(d.Pool).SimulatedSinceRemoval(ctx); err != nil || offered {
		t.Errorf("the removal is still offered: %v", err)
	}
}
