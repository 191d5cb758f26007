package twiliosim

import (
	"crypto/hmac"
	"crypto/sha1" // Twilio's signature is HMAC-SHA1.
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
)

// Sign returns the X-Twilio-Signature of a form posted to hookURL.
func Sign(token, hookURL string, body []byte) (string, error) {
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return "", fmt.Errorf("sign a body that is not a form: %w", err)
	}
	mac := hmac.New(sha1.New, []byte(token))
	mac.Write([]byte(hookURL))
	for _, name := range slices.Sorted(maps.Keys(form)) {
		slices.Sort(form[name])
		for _, value := range slices.Compact(form[name]) {
			mac.Write([]byte(name + value))
		}
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil)), nil
}
