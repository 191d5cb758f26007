package alert_test

import (
	"testing"
	"time"

	"callvault/internal/insight/trust"
)

func TestAChangedSecretIsToldThoughStrangersWereToldOfToday(t *testing.T) {
	r := newRig(t)
	strangers := trust.Reason{Code: trust.Rejected, SourceID: 1, Source: "main"}
	r.pass(6*time.Minute, strangers)
	r.want("alert: Deliveries are being rejected (source main)")

	secret := strangers
	secret.SiteID, secret.Message = r.silenceAt("north", "Northside", "always").SiteID, "Callvault is turning away call updates."
	r.pass(6*time.Minute, secret, strangers)
	wantText(t, r.want("alert: Deliveries are being rejected (Northside)"), secret.Message)
}
