package importer_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/ingest/importer"
)

// twilioLog has one call, on as many lines as own says, that rang some phones.
func twilioLog(own, phones int) string {
	const rest = ",+13125550161,2026-03-04T14:00:00Z,60\n"
	var log strings.Builder
	log.WriteString("Sid,ParentCallSid,Status,Direction,To,From,StartTime,Duration\n")
	log.WriteString(strings.Repeat("CA1,,completed,inbound,"+northLine+rest, own))
	for n := range phones {
		fmt.Fprintf(&log, "CA1x%d,CA1,no-answer,outbound-dial,client:desk%s", n, rest)
	}
	return log.String()
}

func TestOversizedLogsAreRefusedByNameAndTheServerCarriesOn(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	token := c.AddToken("loader", auth.Admin)
	zipped := func(text string) string {
		var out bytes.Buffer
		z := gzip.NewWriter(&out)
		_, _ = z.Write([]byte(text))
		_ = z.Close()
		return out.String()
	}
	for want, file := range map[string]string{
		"line 2: the row is longer than 1 MiB":      zipped("started_at,outcome\n") + strings.Repeat(zipped(strings.Repeat(",", 1_000_000)), 60),
		"line 2: the call has more than 5,000 legs": twilioLog(1, call.MaxLegs),
	} {
		if status, reply := c.request(http.MethodPost, "/api/v1/imports", token, file); status != http.StatusRequestEntityTooLarge || !strings.Contains(reply, want) {
			t.Errorf("got %d %s, want 413 and %q", status, reply, want)
		}
	}
	if done := c.load(twilioLog(1000, 1000), importer.Options{}); done.Added != 1 || done.Repeated != 999 {
		t.Errorf("a call that is repeated gave %+v", done.Summary)
	}
}
