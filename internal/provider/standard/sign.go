package standard

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// Sign returns the headers that Verify accepts for a body. The id comes from the body, so a retry is a repeat.
func Sign(body []byte, secret string, now time.Time) (http.Header, error) {
	k, err := readKey(secret)
	if err != nil || k.shared == nil {
		return nil, errors.New("it is not a signing secret, which is whsec_ followed by base64")
	}
	id, stamp := fmt.Sprintf("msg_%x", sha256.Sum256(body)), strconv.FormatInt(now.Unix(), 10)
	signature := base64.StdEncoding.EncodeToString(k.mac(append([]byte(id+"."+stamp+"."), body...)))
	return http.Header{"Webhook-Id": {id}, "Webhook-Timestamp": {stamp}, "Webhook-Signature": {"v1," + signature}}, nil
}
