package importer_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/importer"
	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/providers"
	"callvault/internal/provider/ringcentral"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

// pigeon is a made-up provider whose events are facts, and which is verified by a shared token.
type pigeon struct{ ringcentral.Provider }

func (pigeon) Info() provider.Info {
	return provider.Info{Name: "pigeon", Title: "Pigeon", GlobalIDs: true}
}

func (pigeon) Parse(e vault.Event) (parsed provider.Parsed, err error) {
	err = json.Unmarshal(e.Body, &parsed.Facts)
	return parsed, err
}

// It changes the list, so it must not run beside other tests.
func TestAProviderThatIsOnlyAddedToTheListHasItsExportRecognised(t *testing.T) {
	listed := providers.List
	providers.List = append(slices.Clone(listed), pigeon{})
	t.Cleanup(func() { providers.List = listed })

	c, start := openClinic(t), noon.Add(-time.Hour)
	body, err := json.Marshal([]call.Fact{
		{Call: "coo-17", Role: call.Caller, Kind: call.Began, At: start, Direction: call.Inbound, From: "+13125550141", To: northLine},
		{Call: "coo-17", Role: call.Caller, Kind: call.Ended, At: start.Add(time.Minute)},
	})
	if err != nil {
		t.Fatal(err)
	}
	providertest.Send(t, vault.Delivery{
		Method: http.MethodPost, URL: c.AddSource("loft", "pigeon", "a token"), Header: http.Header{"Verification-Token": {"a token"}}, Body: body,
	})
	c.Settle()
	calls := c.Calls()
	if len(calls) != 1 {
		t.Fatalf("its webhook made %d calls", len(calls))
	}

	for name, id := range map[string]string{"as exported": calls[0].ID.String(), "without Callvault's own id": ""} {
		row := calllog.RowOf(calls[0].Call)
		row.ID = id
		var export bytes.Buffer
		w := calllog.NewWriter(&export)
		if w.Write(row) != nil || w.Close() != nil {
			t.Fatal("cannot write the export")
		}
		if done := c.load(export.String(), importer.Options{}); done.Added != 0 || done.Held != 1 || len(c.Calls()) != 1 {
			t.Errorf("%s: %+v, and %d calls", name, done.Summary, len(c.Calls()))
		}
	}
}
