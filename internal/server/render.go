package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/a-h/templ"

	"callvault/internal/server/once"
)

// Render sends a page. It is drawn in full first, so a failure never leaves half of one.
// Its forms are stamped here, so that no template can forget to.
func Render(w http.ResponseWriter, r *http.Request, status int, page templ.Component) error {
	var body bytes.Buffer
	// templ gives up on an expired context, and the page may be the one that says so.
	if err := page.Render(context.WithoutCancel(r.Context()), &body); err != nil {
		return fmt.Errorf("draw the page: %w", err)
	}
	Send(w, status, "text/html; charset=utf-8", once.Stamp(body.Bytes()))
	return nil
}

// SendJSON answers with JSON, encoded in full first.
func SendJSON[T any](w http.ResponseWriter, status int, reply T) error {
	body, err := json.Marshal(reply)
	if err != nil {
		return fmt.Errorf("encode the reply: %w", err)
	}
	Send(w, status, "application/json", append(body, '\n'))
	return nil
}

func sendText(w http.ResponseWriter, status int, line string) {
	Send(w, status, "text/plain; charset=utf-8", []byte(line+"\n"))
}

// Send answers with a whole body.
func Send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // A failure means that nobody is left to tell.
}

// Redirect sends the browser on to a page, which it asks for with GET.
func Redirect(w http.ResponseWriter, r *http.Request, address string) error {
	http.Redirect(w, r, address, http.StatusSeeOther)
	return nil
}

// NullText writes the empty string, which elsewhere means "not known", as null.
func NullText[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

// NullTime writes a time in UTC, and the zero time as null.
func NullTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339Nano))
}
