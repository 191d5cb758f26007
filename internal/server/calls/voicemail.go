package calls

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/voicemail"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

// oneListen is how long the requests of a player count as the listen that opened it.
const oneListen = 30 * time.Minute

// VoicemailHandlers serves a call's message and its transcript.
type VoicemailHandlers struct {
	*Handlers
	Rows *callback.Service
}

// Routes are all GETs, since the reply to a form is stored for a while, and a transcript must not be.
func (h *VoicemailHandlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /calls/{id}/voicemail", MinRole: auth.Staff, Handle: h.listen, Audit: "voicemail.listen"},
		{Pattern: "GET /calls/{id}/voicemail/audio", MinRole: auth.Staff, Handle: h.audio, Audit: "voicemail.listen", AuditOnceIn: oneListen},
		{Pattern: "GET /calls/{id}/voicemail/transcript", MinRole: auth.Staff, Handle: h.read, Audit: "voicemail.read"},
	}
}

// allowedVoicemail returns a call that the viewer may open, or that is on their call-back list.
func (h *VoicemailHandlers) allowedVoicemail(r *http.Request, v auth.Viewer) (call.Call, *practice.Directory, error) {
	id, err := uuid.Parse(r.PathValue("id"))
	if err != nil {
		return call.Call{}, nil, server.ErrNotFound
	}
	typed, err := h.searchedNumber(r)
	if err != nil {
		return call.Call{}, nil, err
	}
	c, directory, refused := h.callOfCaller(r.Context(), v, id, typed)
	if !refusal.Is(refused, refusal.KindForbidden) {
		return c.Call, directory, refused
	}
	switch row, err := h.Rows.Find(r.Context(), callback.Actor{Name: v.Name, Scope: v.Scope}, id); {
	case errors.Is(err, callback.ErrNoCase), err == nil && row.State != callback.Waiting:
		return call.Call{}, nil, refused
	case err != nil:
		return call.Call{}, nil, err
	}
	if c, err = h.Reports.Call(r.Context(), id); err == nil {
		directory, err = h.Directory(r.Context())
	}
	return c.Call, directory, err
}

// listen fetches the message before it draws the player, which could not say why there is none.
func (h *VoicemailHandlers) listen(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	c, directory, err := h.allowedVoicemail(r, v)
	if err != nil {
		return err
	}
	_, err = h.Voicemails.Audio(r.Context(), c)
	return h.render(w, r, v, c, directory, pages.VoicemailView{Part: pages.AudioPart}, err)
}

func (h *VoicemailHandlers) read(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	c, directory, err := h.allowedVoicemail(r, v)
	if err != nil {
		return err
	}
	text, err := h.Voicemails.Transcript(r.Context(), c)
	return h.render(w, r, v, c, directory, pages.VoicemailView{Part: pages.TranscriptPart, Transcript: text}, err)
}

var unavailableStatus = map[voicemail.Cause]int{
	voicemail.Absent: http.StatusGone, voicemail.NotReady: http.StatusConflict, voicemail.NotSetUp: http.StatusConflict,
	voicemail.Busy: http.StatusTooManyRequests, voicemail.Failed: http.StatusBadGateway,
}

func (h *VoicemailHandlers) render(w http.ResponseWriter, r *http.Request, v auth.Viewer, c call.Call, directory *practice.Directory, view pages.VoicemailView, fetchErr error) error {
	status := http.StatusOK
	if why, ok := errors.AsType[*voicemail.UnavailableError](fetchErr); ok {
		status, view.Problem = unavailableStatus[why.Cause], why.Words
		if v.Role.AtLeast(auth.Admin) {
			view.Cure = why.Cure
		} else if why.Cause == voicemail.NotSetUp {
			view.Cure = "An administrator who opens this voicemail is told how to put it right."
		}
	} else if fetchErr != nil {
		return fetchErr
	}
	site, caller := directory.Site(c.SiteID), "a withheld number"
	if c.From != "" {
		caller = format.OtherParty(c, format.PracticeLine(c, directory))
	}
	view.Voicemail = templates.Voicemail{Call: c.ID.String(), Search: r.URL.Query().Get("search")}
	view.Caller, view.When = caller, cmp.Or(c.EndedAt, c.StartedAt).In(site.Zone).Format("Monday 2 January at 15:04")
	view.Frame = h.PageFrame(v, templates.SectionCallbacks, "Voicemail")
	if _, _, err := h.allowedCall(r.Context(), v, c.ID); err == nil {
		view.CallURL = "/calls/" + c.ID.String()
	}
	return server.Render(w, r, status, pages.Voicemail(view))
}

// audio serves ranges itself, without which Safari plays nothing and Chromium cannot seek.
func (h *VoicemailHandlers) audio(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	c, _, err := h.allowedVoicemail(r, v)
	if err != nil {
		return err
	}
	audio, err := h.Voicemails.Audio(r.Context(), c)
	if why, ok := errors.AsType[*voicemail.UnavailableError](err); ok {
		return &server.ProblemError{Status: unavailableStatus[why.Cause], Title: "The voicemail cannot be played", Detail: why.Words}
	} else if err != nil {
		return err
	}
	// Several ranges would be answered as multipart, which is no audio type.
	if strings.Contains(r.Header.Get("Range"), ",") {
		r.Header.Del("Range")
	}
	w.Header().Set("Content-Type", audio.ContentType)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(audio.Body))
	return nil
}
