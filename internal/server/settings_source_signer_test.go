package server_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"
)

func TestADeliverySignedWithBothSecretsMarksTheNewOne(t *testing.T) {
	t.Parallel()
	const page, body = "/settings/sources/billing", `{"id": "evt_1"}`
	o := newOffice(t)
	o.AddSource("billing", "stripe", "whsec_old", "whsec_new")
	signatures := fmt.Sprint("t=", clinicNoon.Unix())
	for _, secret := range []string{"whsec_old", "whsec_new"} {
		mac := hmac.New(sha256.New, []byte(secret))
		_, _ = fmt.Fprintf(mac, "%d.%s", clinicNoon.Unix(), body)
		signatures += fmt.Sprintf(",v1=%x", mac.Sum(nil))
	}
	wantStatus(t, "the delivery", o.nobody.with("Stripe-Signature", signatures).do(http.MethodPost, "/hooks/stripe/billing", body), http.StatusOK)
	o.it.wantText(page, "Secret 2 Newest Signed the latest delivery")

	o.Settle()
	if _, err := o.Pool.Exec(t.Context(), "UPDATE events SET head = '', body = ''"); err != nil {
		t.Fatal(err)
	}
	o.it.wantText(page, "The latest delivery was verified and stored on 3 Mar 2026")
}
