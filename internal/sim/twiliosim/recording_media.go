package twiliosim

import (
	"net/http"
	"slices"
	"strings"

	"callvault/internal/sim"
)

// signedPath stands for the storage to which Twilio may redirect.
const signedPath = "/storage/"

type transcriptionResource struct {
	SID       string  `json:"sid"`
	Recording string  `json:"recording_sid"`
	Status    string  `json:"status"`
	Text      *string `json:"transcription_text"`
}

// completedMessage returns nil for a recording that is unknown, unfinished or deleted.
func (c *Carrier) completedMessage(recordingSID string) *sim.Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.recorded()
	for _, of := range slices.Backward(c.index.messages) {
		if sid("RE", of.ID) == recordingSID && !at.Before(of.End().Add(processing)) && c.options.Mailbox.Keeps(*of, at) {
			return of
		}
	}
	return nil
}

func (c *Carrier) fetchMedia(w http.ResponseWriter, r *http.Request) {
	recordingSID, isWAV := strings.CutSuffix(r.PathValue("file"), ".wav")
	switch of := c.completedMessage(recordingSID); {
	case of == nil || !isWAV:
		notFound(w, r)
	case c.options.MediaRedirects:
		http.Redirect(w, r, signedPath+recordingSID+"?Signature="+sid("", recordingSID, c.options.Token), http.StatusTemporaryRedirect)
	default:
		c.options.Mailbox.ServeAudio(w, r, *of)
	}
}

func (c *Carrier) fetchSigned(w http.ResponseWriter, r *http.Request) {
	recordingSID := strings.TrimPrefix(r.URL.Path, signedPath)
	of := c.completedMessage(recordingSID)
	if of == nil || r.FormValue("Signature") != sid("", recordingSID, c.options.Token) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	c.options.Mailbox.ServeAudio(w, r, *of)
}

func (c *Carrier) listTranscriptions(w http.ResponseWriter, r *http.Request) {
	of := c.completedMessage(r.PathValue("sid"))
	if of == nil {
		notFound(w, r)
		return
	}
	e := envelope{Transcriptions: []transcriptionResource{}}
	if !c.options.Mailbox.NoTranscripts {
		t := transcriptionResource{SID: sid("TR", of.ID), Recording: r.PathValue("sid"), Status: "in-progress", Text: c.optional("")}
		if c.options.Mailbox.Transcribed(*of, c.recorded()) {
			t.Status, t.Text = "completed", new(of.Transcript())
		}
		e.Transcriptions = append(e.Transcriptions, t)
	}
	e.reply(w, nil)
}
