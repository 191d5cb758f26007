package provider

import (
	"context"

	"callvault/internal/call"
	"callvault/internal/vault"
)

// Mailbox is an account that can fetch the message that a caller left. It never gives a recording
// of a conversation. A message or transcript that cannot be had is one of the Absence errors.
type Mailbox interface {
	VoicemailAudio(ctx context.Context, c VoicemailCall) ([]byte, error)
	VoicemailTranscript(ctx context.Context, c VoicemailCall) (string, error)
}

// VoicemailCall is what we hold on a call that went to voicemail.
type VoicemailCall struct {
	// ID is the provider's id of the part that reached the mailbox. After an overflow it is not the call's own.
	ID    string
	Call  call.Call
	Facts []call.Fact
	// Events are those of the source whose bodies are still held. A batch also tells of other calls.
	Events []vault.Event
}

// AbsenceError says why a provider that answered gave no message or no transcript.
type AbsenceError string

func (e AbsenceError) Error() string { return string(e) }

// The absences.
const (
	// ErrNoVoicemail is for a message that is not listed: it has gone, or has yet to be.
	ErrNoVoicemail AbsenceError = "the provider does not have the voicemail"
	// ErrNothingLeft is for a call that the provider lists without a message.
	ErrNothingLeft        AbsenceError = "the provider lists no message for the call"
	ErrVoicemailDeleted   AbsenceError = "the voicemail was deleted"
	ErrVoicemailNotReady  AbsenceError = "the voicemail is still being processed"
	ErrVoicemailElsewhere AbsenceError = "the voicemail is encrypted, or in the practice's own storage"
	ErrLinkExpired        AbsenceError = "the link to the voicemail has expired"
	ErrNoTranscript       AbsenceError = "the voicemail has no transcript"
	ErrTranscriptNotReady AbsenceError = "the transcript is still being made"
)

// VoicemailGuide says what an admin has to set up for a Mailbox. It is zero for a provider that has none.
type VoicemailGuide struct{ Audio, Transcript string }

// HasMailbox reports whether the provider's account is a Mailbox.
func (i Info) HasMailbox() bool { return i.Guide.Voicemail != VoicemailGuide{} }
