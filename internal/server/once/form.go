// Package once lets a form that was sent twice, as by a double click, act once
// and give both requests the same reply.
//
// Every page's forms carry a random field. Two requests are one form when they
// have the same field, address and values. The field is never stored, and the
// reply is kept under a key made from it, so nobody but the sender can read it.
package once

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"mime"
	"net/http"
	"regexp"

	"callvault/internal/platform/secret"
)

// Field is the name of the hidden field.
const Field = "once"

// uploadHead is enough of an upload to hold its first field.
const uploadHead = 512

var (
	// Templates escape angle brackets in text and in attributes, so this matches only tags.
	postingForm = regexp.MustCompile(`(?i)<form\b[^>]*\smethod="post"[^>]*>`)
	// Shorter values than Stamp's could be guessed.
	plainField  = regexp.MustCompile(`(^|&)` + Field + `=[A-Z2-7]{26,}(&|$)`)
	uploadField = regexp.MustCompile(`; name="` + Field + `"\r\n\r\n[A-Z2-7]{26,}\r\n`)
)

// Stamp puts the field, with a new value, first in every form of a page that posts.
func Stamp(page []byte) []byte {
	return postingForm.ReplaceAll(page, []byte(`${0}<input type="hidden" name="`+Field+`" value="`+rand.Text()+`">`))
}

// Form is one sending of a form.
type Form struct {
	id  []byte
	key secret.Key
}

// IsStampedUpload reports whether r is a form with a file and the field. It reads
// only the start of the body, and leaves all of it to be read again.
func IsStampedUpload(r *http.Request) bool {
	if boundaryOf(r) == "" {
		return false
	}
	head, _ := peek(r, io.LimitReader(r.Body, uploadHead))
	return uploadField.Match(head)
}

// Read returns the form that r sends, unless it lacks the field or did not arrive
// whole. It holds the body in memory, and leaves it to be read again.
func Read(r *http.Request) (form Form, ok bool) {
	body, whole := peek(r, r.Body)
	if !whole {
		return Form{}, false
	}
	parts := [][]byte{body}
	if boundary := boundaryOf(r); boundary != "" {
		// A browser draws a new boundary for each sending.
		ok, parts = uploadField.Match(body[:min(len(body), uploadHead)]), bytes.Split(body, []byte(boundary))
	} else {
		ok = plainField.Match(body)
	}
	if !ok {
		return Form{}, false
	}
	content := sha256.New()
	content.Write([]byte(r.URL.RequestURI() + "\x00"))
	for _, part := range parts {
		content.Write(part)
	}
	raw := content.Sum(nil)
	id := sha256.Sum256(raw)
	key, err := secret.Keyring{Given: base64.StdEncoding.EncodeToString(raw)}.Key()
	return Form{id: id[:], key: key}, err == nil
}

func boundaryOf(r *http.Request) string {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return params["boundary"]
}

// peek reads from r's body, and puts what it read back in front of the rest.
// A body's errors last, so whoever reads it next meets the same one.
func peek(r *http.Request, from io.Reader) (read []byte, whole bool) {
	read, err := io.ReadAll(from)
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(read), r.Body), r.Body}
	return read, err == nil
}
