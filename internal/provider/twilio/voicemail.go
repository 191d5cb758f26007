package twilio

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"callvault/internal/provider"
)

var _ provider.Mailbox = (*Account)(nil)

type messageRow struct {
	recordingRow
	Created    string    `json:"date_created"`
	Encryption *struct{} `json:"encryption_details"`
}

// findMessage takes the last <Record> of the call, since an earlier one is a first try or the caller's name.
func (a *Account) findMessage(ctx context.Context, callSID string) (found messageRow, err error) {
	rows, err := listAll[messageRow](ctx, a, a.link("/Recordings.json", url.Values{"CallSid": {callSID}}), "recordings")
	if err != nil {
		return found, fmt.Errorf("list a call's recordings: %w", err)
	}
	var newest time.Time
	for _, listed := range rows {
		r := listed.row
		created, _ := parseTime(r.Created) // One with no time comes before the others.
		empty := r.Status == "absent" || r.Status == "completed" && !r.isMessage()
		if r.CallSID == callSID && r.Source == "RecordVerb" && !empty && (found.SID == "" || created.After(newest)) {
			found, newest = r, created
		}
	}
	switch {
	case found.SID == "":
		return found, provider.ErrNoVoicemail
	case found.Status == "deleted":
		return found, provider.ErrVoicemailDeleted
	case !found.isMessage():
		return found, provider.ErrVoicemailNotReady
	}
	return found, nil
}

// VoicemailAudio implements provider.Mailbox.
func (a *Account) VoicemailAudio(ctx context.Context, c provider.VoicemailCall) ([]byte, error) {
	message, err := a.findMessage(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	if message.Encryption != nil {
		return nil, provider.ErrVoicemailElsewhere
	}
	return a.client.Download(ctx, a.request(a.path+"/Recordings/"+url.PathEscape(message.SID)+".wav"))
}

type transcriptionRow struct {
	Status string `json:"status"`
	Text   string `json:"transcription_text"`
}

// VoicemailTranscript implements provider.Mailbox.
func (a *Account) VoicemailTranscript(ctx context.Context, c provider.VoicemailCall) (string, error) {
	message, err := a.findMessage(ctx, c.ID)
	if err != nil {
		return "", err
	}
	rows, err := listAll[transcriptionRow](ctx, a, a.link("/Recordings/"+url.PathEscape(message.SID)+"/Transcriptions.json", nil), "transcriptions")
	if err != nil {
		return "", fmt.Errorf("list a recording's transcriptions: %w", err)
	}
	absence := provider.ErrNoTranscript
	for _, listed := range rows {
		switch listed.row.Status {
		case "completed":
			return listed.row.Text, nil
		case "in-progress":
			absence = provider.ErrTranscriptNotReady
		}
	}
	return "", absence
}
