package standard_test

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"callvault/internal/provider/standard"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var encode = base64.StdEncoding.EncodeToString

func sharedKey(n int) []byte { return fmt.Appendf(nil, "the shared key of sender %d", n) }

func delivery(prefix, id, stamp, signature, body string) vault.Delivery {
	return vault.Delivery{Method: http.MethodPost, Body: []byte(body), Header: http.Header{
		"Content-Type": {"application/json"}, prefix + "-Id": {id}, prefix + "-Timestamp": {stamp}, prefix + "-Signature": {signature},
	}}
}

func TestSuite(t *testing.T) {
	suite := providertest.Suite{
		Provider: standard.Provider{},
		Sample:   func(n int) string { return fmt.Sprintf(`{"type":"form.signed","data":{"form":%d}}`, n) },
		Sign: func(url, body string, secret int, at time.Time) vault.Delivery {
			id, stamp := fmt.Sprintf("msg_%x", sha256.Sum256([]byte(body))), fmt.Sprint(at.Unix())
			mac := hmac.New(sha256.New, sharedKey(secret))
			mac.Write([]byte(id + "." + stamp + "." + body))
			d := delivery("Webhook", id, stamp, "v1,"+encode(mac.Sum(nil)), body)
			d.URL = url
			return d
		},
	}
	for n := range suite.Secrets {
		suite.Secrets[n] = "whsec_" + encode(sharedKey(n))
	}
	suite.Run(t)
}

func TestSignatures(t *testing.T) {
	const (
		secret = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYX"
		stamp  = "1772463600"
		body   = `{"type":"a.b"}`
		v1     = "v1,aqK4Af5uk6th5YyMozKKzWZFBvqU5u5TW465TJKB7Ag="
	)
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	wrapped, err := x509.MarshalPKIXPublicKey(private.Public())
	if err != nil {
		t.Fatal(err)
	}
	public := "whpk_" + encode(private[ed25519.SeedSize:])
	v1a := "v1a," + encode(ed25519.Sign(private, []byte("msg_1."+stamp+"."+body)))
	signed := func(signature string) vault.Delivery { return delivery("Webhook", "msg_1", stamp, signature, body) }
	mixed := signed("")
	mixed.Header.Set("Svix-Signature", v1)

	for name, c := range map[string]struct {
		delivery vault.Delivery
		secret   string
		age      time.Duration
		genuine  bool
	}{
		"the published vector": {signed(v1), secret, 0, true},
		"no prefix":            {signed(v1), strings.TrimPrefix(secret, "whsec_"), 0, true},
		"Svix":                 {delivery("Svix", "msg_1", stamp, v1, body), secret, 0, true},
		"while rotating":       {signed("v1,AAAA v9,x " + v1), secret, 0, true},
		"Ed25519":              {signed(v1 + " " + v1a), public, 0, true},
		"Ed25519 in DER":       {signed(v1a), "whpk_" + encode(wrapped), 0, true},
		"another version":      {signed("v2" + v1[2:]), secret, 0, false},
		"no Ed25519 signature": {signed(v1), public, 0, false},
		"id changed":           {delivery("Webhook", "msg_2", stamp, v1, body), secret, 0, false},
		"body changed":         {delivery("Webhook", "msg_1", stamp, v1a, "{}"), public, 0, false},
		"mixed headers":        {mixed, secret, 0, false},
		"too old":              {signed(v1), secret, 301 * time.Second, false},
		"from the future":      {signed(v1), secret, -301 * time.Second, false},
	} {
		admission, err := standard.Provider{}.Admit(c.delivery, []string{c.secret}, time.Unix(1772463600, 0).Add(c.age))
		if (err == nil) != c.genuine || c.genuine && admission.Key != "msg_1" {
			t.Errorf("%s: key %q, error %v", name, admission.Key, err)
		}
	}
}

func TestSecretsThatCouldVerifyNothingAreRefused(t *testing.T) {
	for _, secret := range []string{"whsec_", "whsec_not base64", "whpk_AAAA", "whsk_" + encode(make([]byte, 64))} {
		if (standard.Provider{}).CheckSecret(secret) == nil {
			t.Errorf("%q was allowed", secret)
		}
	}
}
