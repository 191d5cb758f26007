package stripe_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"callvault/internal/provider/stripe"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var secrets = [3]string{"whsec_first", "whsec_second", "whsec_third"}

func sign(url, body string, secret int, at time.Time) vault.Delivery {
	mac := hmac.New(sha256.New, []byte(secrets[secret]))
	mac.Write(fmt.Appendf(nil, "%d.%s", at.Unix(), body))
	return vault.Delivery{Method: http.MethodPost, URL: url, Body: []byte(body), Header: http.Header{
		"Content-Type": {"application/json"}, "Stripe-Signature": {fmt.Sprintf("t=%d,v1=%x", at.Unix(), mac.Sum(nil))},
	}}
}

func TestSuite(t *testing.T) {
	providertest.Suite{
		Provider: stripe.Provider{}, Secrets: secrets, Sign: sign,
		Sample: func(n int) string { return fmt.Sprintf(`{"id":"evt_%d","object":"event","type":"invoice.paid"}`, n) },
	}.Run(t)
}

func TestSignatureVector(t *testing.T) {
	const (
		body      = `{"id":"evt_1"}`
		signature = "aafd20aac75f429e037a910c99963b7b4048bb683d8e598f849c8140d020042c"
		header    = "t=1772463600,v1=" + signature
	)
	for name, c := range map[string]struct {
		header, body string
		age          time.Duration
		genuine      bool
	}{
		"as signed":        {header, body, 0, true},
		"while rolling":    {"t=1772463600,v1=00ff,v1=zz, v1=" + signature + ",v0=00", body, 0, true},
		"just in time":     {header, body, 5 * time.Minute, true},
		"too old":          {header, body, 301 * time.Second, false},
		"from the future":  {header, body, -301 * time.Second, false},
		"body changed":     {header, `{"id":"evt_2"}`, 0, false},
		"time changed":     {"t=1772463601,v1=" + signature, body, 0, false},
		"another scheme":   {"t=1772463600,v0=" + signature, body, 0, false},
		"no time":          {"v1=" + signature, body, 0, false},
		"an empty v1 only": {"t=1772463600,v1=", body, 0, false},
	} {
		d := vault.Delivery{Body: []byte(c.body), Header: http.Header{"Stripe-Signature": {c.header}}}
		admission, err := stripe.Provider{}.Admit(d, []string{"whsec_older", "whsec_test"}, time.Unix(1772463600, 0).Add(c.age))
		if (err == nil) != c.genuine || c.genuine && admission.Key != "evt_1" {
			t.Errorf("%s: key %q, error %v", name, admission.Key, err)
		}
	}
}

func TestVerifiedBodyWithoutAnIDIsKeptByItsContent(t *testing.T) {
	admission, err := stripe.Provider{}.Admit(sign("", "not JSON", 0, providertest.Start), secrets[:], providertest.Start)
	if err != nil || admission.Key != "" {
		t.Errorf("key %q, error %v", admission.Key, err)
	}
}
