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
	"errors"
	"fmt"
	"hash"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"regexp"

	"callvault/internal/platform/scratch"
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
	head, _ := io.ReadAll(io.LimitReader(r.Body, uploadHead))
	putBack(r, bytes.NewReader(head))
	return uploadField.Match(head)
}

// Read returns the form that r sends, unless it lacks the field or did not arrive
// whole. It copies the body to kept, from where it is left to be read again.
func Read(r *http.Request, kept *scratch.Buffer) (form Form, ok bool) {
	_, err := io.Copy(kept, r.Body)
	putBack(r, kept.Reader())
	head := make([]byte, min(kept.Size(), uploadHead))
	boundary := boundaryOf(r)
	if boundary == "" {
		head = make([]byte, kept.Size()) // A plain form is small, and its field may be anywhere.
	}
	if err == nil {
		_, err = io.ReadFull(kept.Reader(), head)
	}
	if err != nil || boundary == "" && !plainField.Match(head) || boundary != "" && !uploadField.Match(head) {
		return Form{}, false
	}
	content := sha256.New()
	content.Write([]byte(r.URL.RequestURI() + "\x00"))
	if boundary == "" {
		content.Write(head)
	} else if hashParts(content, multipart.NewReader(kept.Reader(), boundary)) != nil {
		return Form{}, false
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

// hashParts leaves out the boundary, which a browser draws afresh for each sending.
func hashParts(content hash.Hash, parts *multipart.Reader) error {
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		size, err := io.Copy(content, part)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(content, "\x00%d %q\x00", size, part.Header.Get("Content-Disposition")) // A hash never fails.
	}
}

// putBack puts what was read of r's body in front of the rest.
// A body's errors last, so whoever reads it next meets the same one.
func putBack(r *http.Request, read io.Reader) {
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(read, r.Body), r.Body}
}
