package telnyx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

var _ provider.Mailbox = (*account)(nil)

// clockSlack allows for a recording that is dated just before the event that ended the ringing.
const clockSlack = 2 * time.Second

type recordingRow struct {
	ID          loose `json:"id"`
	Session     loose `json:"call_session_id"`
	Control     loose `json:"call_control_id"`
	Source      loose `json:"source"`
	InitiatedBy loose `json:"initiated_by"`
	StartedAt   loose `json:"recording_started_at"`
	Links       struct {
		MP3 string `json:"mp3"`
		WAV string `json:"wav"`
	} `json:"download_urls"`
}

func (r recordingRow) ofConversation() bool {
	return r.Source == "conference" || slices.Contains([]loose{"DialVerb", "Conference", "Trunking"}, r.InitiatedBy)
}

// aloneFrom is when the last queue or phone let the caller go. Telnyx does not mark a recording as a message, and one
// that began earlier may hold other voices. It reports false if a phone picked up and is not known to have hung up.
func aloneFrom(facts []call.Fact) (from time.Time, alone bool) {
	others, talking := map[string]bool{}, map[string]bool{}
	for _, f := range facts {
		others[f.Leg] = others[f.Leg] || f.Role == call.Phone || f.Role == call.Queue && f.Leg != ""
	}
	for _, f := range facts {
		if others[f.Leg] && (f.Kind == call.Accepted || f.Kind == call.PickedUp || f.Kind == call.Screened) {
			talking[f.Leg] = true
		}
	}
	for _, f := range facts {
		if !others[f.Leg] && f.Role != call.Queue {
			continue
		}
		if f.Kind == call.Ended {
			delete(talking, f.Leg)
		}
		if f.At.After(from) {
			from = f.At
		}
	}
	return from, len(talking) == 0
}

// findMessage takes the last recording that began once the caller was alone on the line.
func (a *account) findMessage(ctx context.Context, c provider.VoicemailCall) (found recordingRow, err error) {
	filter := "filter[call_session_id]"
	if isControlID(c.ID) {
		filter = "filter[call_control_id]"
	}
	listed, err := a.get(ctx, "/v2/recordings", url.Values{filter: {c.ID}, "page[size]": {"100"}}, perMinute("recordings", cautiousRate))
	if err != nil {
		return found, fmt.Errorf("list a call's recordings: %w", err)
	}
	from, alone := aloneFrom(c.Facts)
	from = from.Add(-clockSlack)
	for _, raw := range listed.Data {
		var r recordingRow
		// Telnyx ignores a filter that it does not know and lists other calls, so each row is checked.
		if json.Unmarshal(raw, &r) != nil || string(r.Session) != c.ID && string(r.Control) != c.ID || r.ofConversation() {
			continue
		}
		if began, dated := recordTime(r.StartedAt); alone && dated && !began.Before(from) {
			found, from = r, began
		}
	}
	if found.ID != "" {
		return found, nil
	}
	if found.Links.MP3 = builtInLink(c); found.Links.MP3 == "" {
		return found, provider.ErrNoVoicemail
	}
	return found, nil
}

// builtInLink is the link that Telnyx's own voicemail sent, whose messages may not be listed as recordings.
func builtInLink(c provider.VoicemailCall) string {
	type voicemailEvent struct {
		Type    string `json:"event_type"`
		Payload struct {
			Session string `json:"call_session_id"`
			Link    string `json:"recording_url"`
		} `json:"payload"`
	}
	for _, e := range c.Events {
		// A webhook has its event under data, and a fetched copy is the event alone.
		var body struct {
			voicemailEvent
			Data voicemailEvent `json:"data"`
		}
		_ = json.Unmarshal(e.Body, &body) // Any other body names no link.
		if v := cmp.Or(body.Data, body.voicemailEvent); v.Type == "calls.voicemail.completed" && v.Payload.Session == c.ID && v.Payload.Link != "" {
			return v.Payload.Link
		}
	}
	return ""
}

// VoicemailAudio implements provider.Mailbox. The link is signed, so the key stays at home.
func (a *account) VoicemailAudio(ctx context.Context, c provider.VoicemailCall) ([]byte, error) {
	message, err := a.findMessage(ctx, c)
	if err != nil {
		return nil, err
	}
	link := cmp.Or(message.Links.MP3, message.Links.WAV)
	switch {
	case link == "":
		return nil, provider.ErrVoicemailNotReady
	case strings.HasPrefix(link, "s3://"), strings.HasPrefix(link, "gs://"):
		return nil, provider.ErrVoicemailElsewhere
	}
	audio, err := a.client.Download(ctx, rest.Request{Target: link})
	// Storage answers so to a link that has expired, which is no fault of the key.
	if rest.Status(err) == http.StatusForbidden {
		return nil, errors.Join(provider.ErrLinkExpired, err)
	}
	return audio, err
}

// VoicemailTranscript implements provider.Mailbox.
func (a *account) VoicemailTranscript(ctx context.Context, c provider.VoicemailCall) (string, error) {
	message, err := a.findMessage(ctx, c)
	if err != nil {
		return "", err
	}
	absence := provider.ErrNoTranscript
	if message.ID == "" {
		return "", absence
	}
	query := url.Values{"filter[recording_id]": {string(message.ID)}, "page[size]": {"100"}}
	listed, err := a.get(ctx, "/v2/recording_transcriptions", query, perMinute("recording_transcriptions", cautiousRate))
	if err != nil {
		return "", fmt.Errorf("list a recording's transcriptions: %w", err)
	}
	for _, raw := range listed.Data {
		var row struct {
			Recording loose  `json:"recording_id"`
			Status    string `json:"status"`
			Text      string `json:"transcription_text"`
		}
		switch {
		case json.Unmarshal(raw, &row) != nil, row.Recording != message.ID:
		case row.Status == "completed":
			return row.Text, nil
		case row.Status == "in-progress":
			absence = provider.ErrTranscriptNotReady
		}
	}
	return "", absence
}
