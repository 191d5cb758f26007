package twilio

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // Twilio's choice, and sound as an HMAC
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"callvault/internal/vault"
)

const (
	signatureHeader = "X-Twilio-Signature"
	settingsHeader  = "X-Twilio-Webhooks-Signature-Settings"
)

// verify checks a delivery against each token. It returns the fields of a form
// or a GET, and nil for a body that is covered by its hash.
func verify(d vault.Delivery, tokens []string) (url.Values, error) {
	signature, err := base64.StdEncoding.DecodeString(d.Header.Get(signatureHeader))
	if err != nil || len(signature) == 0 {
		return nil, vault.Reject(vault.Unsigned, "the X-Twilio-Signature header is missing or is not base64")
	}
	fields, signedBody, err := signedContent(d)
	if err != nil {
		return nil, err
	}
	algorithm := sha1.New
	if len(signature) == sha256.Size {
		algorithm = sha256.New
	}
	if signedBy(tokens, algorithm, d.URL, signedBody, signature) {
		return fields, nil
	}
	// Only the odd request pays for working out the other spellings.
	for _, address := range spellings(d.URL) {
		if address != d.URL && signedBy(tokens, algorithm, address, signedBody, signature) {
			return fields, nil
		}
	}
	if d.Header.Get(settingsHeader) != "" {
		return nil, vault.Reject(vault.Mismatch, "it has "+settingsHeader+", so it was signed with a shared key, and none of the source's secrets is that key")
	}
	return nil, vault.Reject(vault.Mismatch, "the signature matches none of the source's auth tokens at the public URL")
}

func signedBy(tokens []string, algorithm func() hash.Hash, address string, signedBody, signature []byte) bool {
	for _, token := range tokens {
		mac := hmac.New(algorithm, []byte(token))
		mac.Write([]byte(address))
		mac.Write(signedBody)
		if token != "" && hmac.Equal(mac.Sum(nil), signature) {
			return true
		}
	}
	return false
}

// signedContent returns what follows the URL in the signed message. It refuses
// any body that the signature would not cover.
func signedContent(d vault.Delivery) (fields url.Values, signed []byte, err error) {
	if want := hashedBody(d); want != "" {
		if sum := sha256.Sum256(d.Body); !strings.EqualFold(want, hex.EncodeToString(sum[:])) {
			return nil, nil, vault.Reject(vault.WrongFormat, "the body does not match bodySHA256")
		}
		return nil, nil, nil
	}
	if strings.Contains(d.Header.Get("Content-Type"), "json") {
		return nil, nil, vault.Reject(vault.WrongFormat, "it is JSON without bodySHA256, so nothing signs its body")
	}
	fields, err = formOf(d)
	if d.Method == http.MethodGet {
		if len(d.Body) > 0 {
			return nil, nil, vault.Reject(vault.WrongFormat, "it is a GET with a body, which nothing signs")
		}
		// The URL is signed whole, so a query that does not parse is still Twilio's, and is kept.
		return fields, nil, nil
	}
	if err != nil {
		return nil, nil, vault.Reject(vault.WrongFormat, "the body is not a form")
	}

	signed = make([]byte, 0, len(d.Body))
	names := slices.AppendSeq(make([]string, 0, len(fields)), maps.Keys(fields))
	slices.Sort(names)
	for _, name := range names {
		values := fields[name]
		if len(values) > 1 {
			values = slices.Compact(slices.Sorted(slices.Values(values)))
		}
		for _, value := range values {
			signed = append(append(signed, name...), value...)
		}
	}
	return fields, signed, nil
}

// hashedBody returns the hash that Twilio puts in the URL of a JSON delivery.
func hashedBody(d vault.Delivery) string {
	_, query, hasQuery := strings.Cut(d.URL, "?")
	if !hasQuery || d.Method == http.MethodGet {
		return ""
	}
	values, _ := url.ParseQuery(query) // the pairs that do parse are enough
	return values.Get("bodySHA256")
}

// spellings lists the forms of a URL that Twilio may have signed: it keeps or
// drops the port depending on the callback, and a proxy may re-encode the query.
func spellings(address string) []string {
	base, query, hasQuery := strings.Cut(address, "?")
	u, err := url.Parse(base)
	if err != nil {
		return nil
	}
	port := u.Port()
	host := strings.TrimSuffix(u.Host, ":"+port)
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	_, path, _ := strings.Cut(base, u.Host)

	queries := []string{""}
	if hasQuery {
		queries = []string{query, strings.ReplaceAll(query, "%27", "'"), strings.ReplaceAll(query, "'", "%27"),
			strings.ReplaceAll(query, "+", "%20"), strings.ReplaceAll(query, "%20", "+")}
		if values, err := url.ParseQuery(query); err == nil {
			queries = append(queries, values.Encode())
		}
		slices.Sort(queries)
		queries = slices.Compact(queries)
		for i := range queries {
			queries[i] = "?" + queries[i]
		}
	}
	var all []string
	for _, q := range queries {
		all = append(all, u.Scheme+"://"+host+path+q, u.Scheme+"://"+host+":"+port+path+q)
	}
	return all
}
