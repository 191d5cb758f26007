package once

import "net/http"

// replyLimit is far above any page, and keeps a download out of the database.
const replyLimit = 4 << 20

// Reply is what a form was answered.
type Reply struct {
	// Sender is the credential that the form came with.
	Sender string      `json:"sender"`
	Status int         `json:"status"`
	Header http.Header `json:"header"`
	Body   []byte      `json:"body"`
}

// Send gives the reply again.
func (r Reply) Send(w http.ResponseWriter) {
	for name, values := range r.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(r.Status)
	_, _ = w.Write(r.Body) // A failure means that nobody is left to tell.
}

// Recorder passes a reply on, and keeps a copy.
type Recorder struct {
	http.ResponseWriter
	reply    Reply
	tooLarge bool
}

// NewRecorder records what is sent through w to that sender.
func NewRecorder(w http.ResponseWriter, sender string) *Recorder {
	return &Recorder{ResponseWriter: w, reply: Reply{Sender: sender}}
}

// WriteHeader implements http.ResponseWriter.
func (w *Recorder) WriteHeader(status int) {
	if w.reply.Status == 0 {
		w.reply.Status, w.reply.Header = status, w.Header().Clone()
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *Recorder) Write(p []byte) (int, error) {
	if w.reply.Status == 0 {
		w.WriteHeader(http.StatusOK)
	}
	if w.tooLarge = w.tooLarge || len(w.reply.Body)+len(p) > replyLimit; !w.tooLarge {
		w.reply.Body = append(w.reply.Body, p...)
	}
	return w.ResponseWriter.Write(p)
}

// Unwrap lets http.ResponseController reach the connection.
func (w *Recorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// repeatable is false for a reply that tells its reader to try again, which must then really try.
func (w *Recorder) repeatable() bool {
	switch status := w.reply.Status; {
	case w.tooLarge, status == 0, status >= http.StatusInternalServerError:
		return false
	default:
		return status != http.StatusConflict && status != http.StatusTooManyRequests
	}
}
