package ringcentralsim

import (
	"net/http"
	"slices"
	"strconv"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// The ids of a message's attachments.
const (
	audioID      = "1"
	transcriptID = "2"
)

type messageLink struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	URI  string `json:"uri"`
}

type message struct {
	messageLink
	Availability  string        `json:"availability"`
	Transcription string        `json:"vmTranscriptionStatus"`
	Attachments   []messageLink `json:"attachments"`
}

func messageOf(c *sim.Call) *messageLink {
	id := strconv.FormatUint(digest("message", c.ID)%1e12, 10)
	return &messageLink{id, "VoiceMail", accountPath + accountID + "/extension/" + ownerID + "/message-store/" + id}
}

// storedMessage answers the request itself if it returns nil.
func (c *Carrier) storedMessage(w http.ResponseWriter, r *http.Request) *sim.Call {
	switch {
	case c.opt.NoReadMessages:
		refuse(w, http.StatusForbidden, "CMN-401", "The application needs the ReadMessages permission")
		return nil
	case c.opt.OthersMailboxesClosed:
		refuse(w, http.StatusForbidden, "CMN-408", "The user needs the ReadMessages permission")
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.opt.Now()
	for _, script := range slices.Backward(c.calls) {
		if script.Outcome == call.Voicemail && messageOf(script).ID == r.PathValue("id") && !now.Before(script.End()) && c.opt.Mailbox.Keeps(*script, now) {
			return script
		}
	}
	notFound(w, r)
	return nil
}

func (c *Carrier) showMessage(w http.ResponseWriter, r *http.Request) {
	script := c.storedMessage(w, r)
	if script == nil {
		return
	}
	m := message{messageLink: *messageOf(script), Availability: "Alive", Transcription: "InProgress"}
	attach := func(id, kind string) {
		m.Attachments = append(m.Attachments, messageLink{id, kind, "http://" + r.Host + m.URI + "/content/" + id})
	}
	attach(audioID, "AudioRecording")
	switch {
	case c.opt.Mailbox.NoTranscripts:
		m.Transcription = "NotAvailable"
	case c.opt.Mailbox.Transcribed(*script, c.opt.Now()):
		m.Transcription = "Completed"
		attach(transcriptID, "AudioTranscription")
	}
	sim.Reply(w, http.StatusOK, m)
}

func (c *Carrier) showAttachment(w http.ResponseWriter, r *http.Request) {
	switch script := c.storedMessage(w, r); {
	case script == nil:
	case r.PathValue("attachment") == audioID:
		c.opt.Mailbox.ServeAudio(w, r, *script)
	case r.PathValue("attachment") == transcriptID:
		text := script.Transcript()
		if w.Header().Set("Content-Type", "text/plain"); c.opt.TranscriptAsFile {
			w.Header().Set("Content-Type", "application/octet-stream")
			text = "\ufeff" + text + "\r\n"
		}
		_, _ = w.Write([]byte(text)) // It fails only when the client has gone.
	default:
		notFound(w, r)
	}
}
