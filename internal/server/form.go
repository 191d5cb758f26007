package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"
	"golang.org/x/sync/semaphore"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server/format"
	"callvault/internal/server/once"
	"callvault/web/templates"
)

// parseForm fills r.Form, and blames the request if it cannot.
func parseForm(r *http.Request) error {
	err := r.ParseForm()
	// That field is the guard's, and some handlers take every field as theirs.
	r.PostForm.Del(once.Field)
	r.Form.Del(once.Field)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err == nil || tooLarge {
		return err
	}
	return refusal.Invalid("The form could not be read. Reload the page and try again.")
}

// Posted reads the form before the handler runs.
func Posted(h Handler) Handler {
	return func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		if err := parseForm(r); err != nil {
			return err
		}
		return h(w, r, v)
	}
}

// ConfirmedPost is Posted for what cannot be undone.
func ConfirmedPost(h Handler) Handler {
	return Posted(func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		if r.PostForm.Get("confirm") != "yes" {
			return BadParam("confirm", "this cannot be undone, so give yes")
		}
		return h(w, r, v)
	})
}

// Form is one request for a page with a form, and what has come of it so far.
type Form struct {
	W         http.ResponseWriter
	R         *http.Request
	Viewer    auth.Viewer
	Directory *practice.Directory
	Now       time.Time // by the clock of the viewer's first site

	Sent   bool // it is a POST, whose form has been read
	Status int
	Result templates.FormResult
}

// WithForm gives a handler the request as a Form.
func (s *Server) WithForm(serve func(*Form) error) Handler {
	return Posted(func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		f, err := s.NewForm(w, r, v)
		if err != nil {
			return err
		}
		return serve(f)
	})
}

// NewForm leaves the request's body unread. It reads the directory, which another instance may just have changed.
func (s *Server) NewForm(w http.ResponseWriter, r *http.Request, v auth.Viewer) (f *Form, err error) {
	f = &Form{W: w, R: r, Viewer: v, Sent: r.Method == http.MethodPost, Status: http.StatusOK}
	if f.Directory, err = s.Directory(r.Context()); err != nil {
		return nil, err
	}
	f.Now = s.Now().In(HomeSite(f.Directory, f.Directory.InScope(v.Scope)).Zone)
	return f, nil
}

// Context is the request's.
func (f *Form) Context() context.Context { return f.R.Context() }

// Trimmed is a value as valid text, without the space around it.
func (f *Form) Trimmed(name string) string {
	return strings.TrimSpace(strings.ToValidUTF8(f.Value(name), "\uFFFD"))
}

// Refuse puts a refusal into the page after lead, and reports whether err was one.
func (f *Form) Refuse(lead string, err error) bool {
	status, words, ok := FormRefusal(err)
	if ok {
		f.Status, f.Result.Error = status, lead+": "+words+"."
	}
	return ok
}

// Render answers with a page, under the status of any refusal.
func (f *Form) Render(page templ.Component) error { return Render(f.W, f.R, f.Status, page) }

// Value is a field as it was sent.
func (f *Form) Value(name string) string { return f.R.PostForm.Get(name) }

// Typed is a value that can be put back into its box.
func (f *Form) Typed(name string) string { return strings.ToValidUTF8(f.Value(name), "") }

// Finish leads on to a page, which words the key done for itself.
func (f *Form) Finish(page, done string) error {
	return Redirect(f.W, f.R, page+"?done="+done)
}

// When writes a time on the viewer's clock.
func (f *Form) When(t time.Time) string {
	t = t.In(f.Now.Location())
	return format.Day(t, f.Now) + ", " + t.Format("15:04")
}

// ExtendDeadline moves the server's deadlines, which suit a page and not a file.
func ExtendDeadline(w http.ResponseWriter, r *http.Request) (context.Context, context.CancelFunc) {
	deadline, control := time.Now().Add(longTimeout), http.NewResponseController(w)
	// These fail only on a connection that is gone, which the next read finds too.
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline.Add(RequestTimeout))
	return context.WithDeadline(r.Context(), deadline)
}

const (
	// longTimeout covers sending the largest file on a slow line, and storing it.
	longTimeout = 10 * time.Minute
	// uploadSlotWait is enough for an upload that a second click has just cancelled to let go.
	uploadSlotWait = 5 * time.Second
)

var errUploadBusy = refusal.Conflict("Callvault checks one file at a time. Try again in a moment.").Titled("Another import is under way")

// AwaitUploadSlot takes one of the slots, or gives up after uploadSlotWait.
func AwaitUploadSlot(ctx context.Context, slots *semaphore.Weighted) error {
	ctx, cancel := context.WithTimeout(ctx, uploadSlotWait)
	defer cancel()
	if slots.Acquire(ctx, 1) != nil {
		return errUploadBusy
	}
	return nil
}
