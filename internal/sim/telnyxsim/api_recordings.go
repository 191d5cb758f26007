package telnyxsim

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"callvault/internal/call"
)

const linkLife = 10 * time.Minute

type recordingRow struct {
	RecordType string `json:"record_type"`
	ID         string `json:"id"`
	Session    string `json:"call_session_id"`
	Control    string `json:"call_control_id"`
	Source     string `json:"source"`
	Status     string `json:"status"`
	StartedAt  string `json:"recording_started_at"`
	EndedAt    string `json:"recording_ended_at"`
	Links      struct {
		WAV string `json:"wav"`
	} `json:"download_urls"`
}

type transcriptionRow struct {
	ID        string `json:"id"`
	Recording string `json:"recording_id"`
	Status    string `json:"status"`
	Text      string `json:"transcription_text,omitempty"`
}

func (s *playedCall) recordingID() string { return uuid(s.ID, "recording") }

// link is signed as storage would have it, and so needs no key.
func (s *playedCall) link(host string, madeAt time.Time) string {
	expires := strconv.FormatInt(madeAt.Add(linkLife).Unix(), 10)
	return host + "/storage/" + url.PathEscape(s.ID) + "?Expires=" + expires + "&Signature=" + uuid(s.ID, expires)
}

// builtInLink is what the webhook of Telnyx's own voicemail gives.
func (s *playedCall) builtInLink() string {
	if s.account.Storage == "" {
		return "https://recordings.example.com/" + s.legs[0].id + ".mp3"
	}
	return s.link(s.account.Storage, s.End().Add(cmp.Or(s.account.BuiltInLinkLife, linkLife)-linkLife))
}

func (c *Carrier) hasMessage(s *playedCall, now time.Time) bool {
	return s != nil && s.Outcome == call.Voicemail && !s.Outbound && !now.Before(s.End().Add(processing)) && c.options.Mailbox.Keeps(s.Call, now)
}

// listedMessages are newest first.
func (c *Carrier) listedMessages(now time.Time, wanted func(*playedCall) bool) (found []*playedCall) {
	for _, s := range slices.Backward(c.calls) {
		if c.hasMessage(s, now) && (!c.options.Trunk || c.options.BuiltInIsListed) && wanted(s) {
			found = append(found, s)
		}
	}
	return found
}

func (c *Carrier) recordings(w http.ResponseWriter, r *http.Request, now time.Time) {
	q := r.URL.Query()
	var rows []recordingRow
	for _, s := range c.listedMessages(now, func(s *playedCall) bool {
		return c.options.IgnoreSessionFilter || matches(q.Get("filter[call_session_id]"), s.ID) && matches(q.Get("filter[call_control_id]"), s.legs[0].controlID())
	}) {
		row := recordingRow{
			RecordType: "recording", ID: s.recordingID(), Session: s.ID, Control: s.legs[0].controlID(), Source: "call", Status: "completed",
			StartedAt: microseconds(s.messageStart()), EndedAt: microseconds(s.End()),
		}
		if row.Links.WAV = s.link("http://"+r.Host, now); c.options.StaleLinks {
			row.Links.WAV = s.link("http://"+r.Host, s.End())
		}
		rows = append(rows, row)
	}
	replyPage(w, q, largestPage, rows, func(row recordingRow) recordingRow { return row })
}

func (c *Carrier) transcriptions(w http.ResponseWriter, r *http.Request, now time.Time) {
	q := r.URL.Query()
	found := c.listedMessages(now, func(s *playedCall) bool {
		return !c.options.Mailbox.NoTranscripts && !c.options.Trunk && (c.options.IgnoreSessionFilter || matches(q.Get("filter[recording_id]"), s.recordingID()))
	})
	replyPage(w, q, largestPage, found, func(s *playedCall) transcriptionRow {
		row := transcriptionRow{ID: uuid(s.ID, "transcription"), Recording: s.recordingID(), Status: "in-progress"}
		if c.options.Mailbox.Transcribed(s.Call, now) {
			row.Status, row.Text = "completed", s.Transcript()
		}
		return row
	})
}

// storage refuses a request that has both a signature and a key, as S3 does.
func (c *Carrier) storage(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	s := c.bySession[r.PathValue("session")]
	c.mu.Unlock()
	now, expires := c.options.Now(), r.FormValue("Expires")
	until, _ := strconv.ParseInt(expires, 10, 64) // Anything else has expired.
	switch {
	case r.Header.Get("Authorization") != "":
		w.WriteHeader(http.StatusBadRequest)
	case !c.hasMessage(s, now):
		w.WriteHeader(http.StatusNotFound)
	case r.FormValue("Signature") != uuid(s.ID, expires) || now.Unix() > until:
		w.WriteHeader(http.StatusForbidden)
	case c.options.StorageRedirects && r.FormValue("moved") == "":
		http.Redirect(w, r, r.URL.RequestURI()+"&moved=1", http.StatusTemporaryRedirect)
	default:
		c.options.Mailbox.ServeAudio(w, r, s.Call)
	}
}
