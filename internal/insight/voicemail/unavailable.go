package voicemail

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// listedWithin is how long after a call a provider may take to list its message.
const listedWithin = 10 * time.Minute

// Cause is the sort of reason why a message or a transcript cannot be had.
type Cause int

// The causes.
const (
	Absent   Cause = iota + 1 // there is none, and will be none
	NotReady                  // there may be one soon
	NotSetUp                  // an admin has to act
	Busy
	Failed
)

// UnavailableError says why there is nothing to play or read. Its words are safe to show.
type UnavailableError struct {
	Cause Cause
	Words string // for staff
	Cure  string // for an admin; empty where there is none
}

func (e *UnavailableError) Error() string { return e.Words }

const usePhones = " Listen to it in the phone system."

var (
	errErased    = &UnavailableError{Cause: Absent, Words: "This caller’s details have been erased, so their voicemail cannot be fetched."}
	errBusy      = &UnavailableError{Cause: Busy, Words: "Too many voicemails are being fetched just now. Try again in a minute."}
	errNoMailbox = &UnavailableError{Cause: Absent, Words: "This phone system does not give its voicemails to Callvault." + usePhones}
	errNoSource  = &UnavailableError{Cause: Absent, Words: "This call came from a file, or from a phone system that is no longer connected, so Callvault cannot fetch its voicemail."}
)

func errNoCredentials(s source.Source) *UnavailableError {
	return &UnavailableError{
		Cause: NotSetUp, Words: "Callvault has not been set up to fetch this voicemail." + usePhones,
		Cure: fmt.Sprintf("In Settings, open the source “%s” and enter its API credentials. %s", s.Name, s.Provider.Info().Guide.Voicemail.Audio),
	}
}

// explain words what a provider answered about a call that ended so long ago.
func explain(err error, s source.Source, age time.Duration) *UnavailableError {
	guide, status := s.Provider.Info().Guide.Voicemail, rest.Status(err)
	unlisted := errors.Is(err, provider.ErrNoVoicemail) || status == http.StatusNotFound || status == http.StatusGone
	nothingLeft := errors.Is(err, provider.ErrNothingLeft)
	switch {
	case errors.Is(err, provider.ErrVoicemailNotReady), (unlisted || nothingLeft) && age < listedWithin:
		return &UnavailableError{Cause: NotReady, Words: "The phone company does not have this voicemail ready, or the caller left none. Try again in a minute."}
	case nothingLeft:
		return &UnavailableError{Cause: Absent, Words: "The caller reached voicemail, but the phone company lists no message from them."}
	case errors.Is(err, provider.ErrVoicemailDeleted):
		return &UnavailableError{Cause: Absent, Words: "This voicemail has gone. It was deleted at the phone company."}
	case unlisted:
		return &UnavailableError{Cause: Absent, Words: "This voicemail has gone, or was never kept by the phone company. It may have been deleted or have expired."}
	case errors.Is(err, provider.ErrLinkExpired):
		return &UnavailableError{Cause: Absent, Words: "The phone company’s link to this voicemail has expired." + usePhones}
	case errors.Is(err, provider.ErrVoicemailElsewhere):
		return &UnavailableError{Cause: NotSetUp, Words: "This voicemail is encrypted or is in the practice’s own storage, so Callvault cannot play it." + usePhones, Cure: guide.Audio}
	case errors.Is(err, provider.ErrTranscriptNotReady):
		return &UnavailableError{Cause: NotReady, Words: "The transcript is not ready yet. Try again in a minute, or play the voicemail."}
	case errors.Is(err, provider.ErrNoTranscript):
		return &UnavailableError{Cause: Absent, Words: "The phone company made no transcript of this voicemail. Play it instead.", Cure: guide.Transcript}
	case errors.Is(err, rest.ErrLargeDownload):
		return &UnavailableError{Cause: Absent, Words: "This voicemail is too long for Callvault to play." + usePhones}
	case errors.Is(err, rest.ErrRateLimited), status == http.StatusTooManyRequests:
		return errBusy
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return &UnavailableError{
			Cause: NotSetUp, Words: "The phone company does not let Callvault fetch this voicemail." + usePhones,
			Cure: fmt.Sprintf("Check the API credentials of the source “%s”. %s", s.Name, guide.Audio),
		}
	}
	return &UnavailableError{
		Cause: Failed, Words: "The phone company did not give Callvault this voicemail. Try again in a moment, or listen to it in the phone system.",
		Cure: fmt.Sprintf("In Settings, test the source “%s”. The cause is in Callvault’s log, under “cannot fetch a voicemail”.", s.Name),
	}
}
