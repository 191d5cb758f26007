package twiliosim

import (
	"net/url"
	"strconv"
	"time"
)

// form is an encoded body. Unlike url.Values it does not sort its fields:
// Twilio's come unsorted, and a verifier that forgets to sort must fail.
type form []byte

func (f *form) add(name, value string) {
	if len(*f) > 0 {
		*f = append(*f, '&')
	}
	*f = append(*f, name+"="+url.QueryEscape(value)...)
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d / time.Second)) }

func rfc2822(t time.Time) string { return t.UTC().Format(time.RFC1123Z) }
