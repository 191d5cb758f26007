package server

// A browser drops its first request when a button is clicked again, and shows the
// reply to the second. So the first runs to its end, and the second is given its reply.

import (
	"context"
	"errors"
	"net/http"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/scratch"
	"callvault/internal/server/once"
)

var errUnderWay = refusal.Conflict("The form was sent twice, and Callvault is still working on the first. It will not be done twice. Reload this page in a moment to see the result.").
	Titled("That is still being done")

// formLimits bounds what knowing forms again may cost.
type formLimits struct {
	// anonymous rations the rows that anyone can cause without an account.
	anonymous *rate.Limiter
	// uploads has room for the two sendings of one file, since each takes scratch space.
	uploads *semaphore.Weighted
}

func newFormLimits() formLimits {
	return formLimits{anonymous: rate.NewLimiter(5, 100), uploads: semaphore.NewWeighted(2)}
}

// actsOnce reports whether a repeat of r must not act. Whatever changes anything is
// audited. A page's script keeps its page after it posts, so what it sends again is meant.
func actsOnce(r *http.Request, rt Route) bool {
	mode := r.Header.Get("Sec-Fetch-Mode")
	byScript := mode != "" && mode != "navigate" || r.Header.Get(NoticeOnlyHeader) != ""
	return r.Method == http.MethodPost && rt.Audit != "" && !byScript
}

// serveOnce calls serve, unless r repeats a form. refusal is what admit said of r.
// It returns an error only if it has not answered.
func (s *Server) serveOnce(w http.ResponseWriter, r *http.Request, rt Route, refusal error, serve http.HandlerFunc) error {
	lease, upload := RequestTimeout, rt.BodyLimit != 0
	switch {
	case !actsOnce(r, rt), refusal != nil && (upload || !errors.Is(refusal, auth.ErrAnonymous)), upload && !once.IsStampedUpload(r):
		serve(w, r)
		return nil
	case rt.Stream && refusal == nil:
		ctx, cancel := ExtendDeadline(w, r)
		defer cancel()
		r, lease = r.WithContext(ctx), longTimeout
	}
	if upload {
		if err := AwaitUploadSlot(r.Context(), s.forms.uploads); err != nil {
			return err
		}
		defer s.forms.uploads.Release(1)
	}
	var body scratch.Buffer
	defer body.Close()
	form, ok := once.Read(r, &body)
	if !ok || rt.MinRole == Anyone && !s.forms.anonymous.Allow() {
		serve(w, r)
		return nil
	}

	forms := once.Store{DB: s.DB, Now: s.Now, Grace: s.Grace}
	var earlier *once.Reply
	var err error
	if refusal == nil {
		// The audit log's last word and the reply's own storing come after the handler's deadline.
		earlier, err = forms.Claim(r.Context(), form, lease+RequestTimeout)
	} else {
		earlier, err = forms.Await(r.Context(), form)
	}
	switch {
	case errors.Is(err, once.ErrUnderWay):
		return errUnderWay
	case earlier != nil && s.mayReceiveReply(r, *earlier, refusal == nil):
		earlier.Send(w)
	case earlier != nil, refusal != nil, err != nil:
		// Signing out must work without the database, and any other form goes on to say what is wrong with it.
		serve(w, r)
	default:
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), lease)
		defer cancel()
		sent := once.NewRecorder(w, s.senderOf(r))
		defer func() {
			if err := forms.Finish(ctx, form, sent); err != nil {
				s.Log.Warn("a repeat of this form cannot be given its reply", "route", r.Pattern, "error", err)
			}
		}()
		serve(sent, r.WithContext(ctx))
	}
	return nil
}

func (s *Server) senderOf(r *http.Request) string {
	if token, ok := BearerToken(r); ok {
		return token
	}
	return s.Sessions.Secret(r)
}

// mayReceiveReply reports whether r comes from whoever was given the reply. A form can replace or end its
// own session, as a new password does, and its repeat then has the old cookie or the new one.
func (s *Server) mayReceiveReply(r *http.Request, reply once.Reply, admitted bool) bool {
	after := &http.Request{Header: http.Header{}}
	for _, cookie := range (&http.Response{Header: reply.Header}).Cookies() {
		after.AddCookie(cookie)
	}
	sender, renewed := s.senderOf(r), s.Sessions.Secret(after)
	if sender == reply.Sender {
		return admitted || renewed != "" || reply.Status == http.StatusSeeOther
	}
	return admitted && renewed != "" && sender == renewed
}

// NoticeOnlyHeader asks for the notice without the page, whose rows a script gets over its socket.
const NoticeOnlyHeader = "Callvault-Notice-Only"
