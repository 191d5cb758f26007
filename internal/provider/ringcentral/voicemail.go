package ringcentral

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

var _ provider.Mailbox = (*account)(nil)

// mediaHosts are where attachments are served: beside the usual API, and beside the source's own.
func mediaHosts(apiURL string) []string {
	hosts := []string{"media.ringcentral.com", "platform.ringcentral.com"}
	if u, err := url.Parse(apiURL); err == nil && strings.HasPrefix(u.Host, "platform.") && strings.Contains(u.Host, ".ringcentral.") {
		hosts = append(hosts, "media."+strings.TrimPrefix(u.Host, "platform."))
	}
	return hosts
}

// loggedMessage is a call-log record, or one of its legs, as far as it links to a message.
type loggedMessage struct {
	Session string `json:"telephonySessionId"`
	Message struct {
		URI string `json:"uri"`
	} `json:"message"`
	Legs []loggedMessage `json:"legs"`
}

func (m loggedMessage) link() string {
	if strings.Contains(m.Message.URI, "/message-store/") {
		return m.Message.URI
	}
	for _, leg := range m.Legs {
		if link := leg.link(); link != "" {
			return link
		}
	}
	return ""
}

// messageLinks remembers each session's link, so that a listen and a reading cost one Heavy request between them.
type messageLinks struct {
	mu        sync.Mutex
	bySession map[string]string
}

func (l *messageLinks) get(session string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.bySession[session]
}

func (l *messageLinks) put(session, link string) {
	const most = 1000
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bySession == nil || len(l.bySession) >= most {
		l.bySession = map[string]string{}
	}
	l.bySession[session] = link
}

// messageLink asks the call log only if the records that we hold were read before the message was linked, or are pruned.
func (a *account) messageLink(ctx context.Context, c provider.VoicemailCall) (string, error) {
	for _, e := range c.Events {
		var held loggedMessage
		if provider.RecordKind(e) == logKind && json.Unmarshal(e.Body, &held) == nil && held.Session == c.ID && held.link() != "" {
			return held.link(), nil
		}
	}
	if link := a.messageLinks.get(c.ID); link != "" {
		return link, nil
	}
	query := url.Values{
		"view": {"Detailed"}, "perPage": {pageSize}, "telephonySessionId": {c.ID},
		"dateFrom": {c.Call.StartedAt.Add(-time.Minute).UTC().Format(logTime)}, "dateTo": {c.Call.StartedAt.Add(overreach).UTC().Format(logTime)},
	}
	records, err := list[loggedMessage](ctx, a, a.path+"/call-log?"+query.Encode(), heavy)
	if err != nil {
		return "", fmt.Errorf("look a call up in the log: %w", err)
	}
	absence := provider.ErrNoVoicemail
	for _, r := range records {
		if r.Session != c.ID {
			continue
		}
		if absence = provider.ErrNothingLeft; r.link() != "" {
			a.messageLinks.put(c.ID, r.link())
			return r.link(), nil
		}
	}
	return "", absence
}

type storedMessage struct {
	Type          string `json:"type"`
	Availability  string `json:"availability"`
	Transcription string `json:"vmTranscriptionStatus"`
	Attachments   []struct {
		Type string `json:"type"`
		URI  string `json:"uri"`
	} `json:"attachments"`
}

func (a *account) findMessage(ctx context.Context, c provider.VoicemailCall) (storedMessage, error) {
	link, err := a.messageLink(ctx, c)
	if err != nil {
		return storedMessage{}, err
	}
	m, err := fetch[storedMessage](ctx, a, rest.Request{Target: link, Limit: light})
	switch {
	case err != nil:
		return m, fmt.Errorf("read a message: %w", err)
	case !oneOf(m.Type, "VoiceMail"):
		return m, provider.ErrNothingLeft
	case oneOf(m.Availability, "Deleted", "Purged"):
		return m, provider.ErrVoicemailDeleted
	}
	return m, nil
}

// attachment returns absence if the message has none of that kind.
func (a *account) attachment(ctx context.Context, m storedMessage, kind string, absence error) ([]byte, error) {
	for _, attached := range m.Attachments {
		if oneOf(attached.Type, kind) && attached.URI != "" {
			return a.signed(ctx, rest.Request{Target: attached.URI, Limit: medium}, a.client.Download)
		}
	}
	return nil, absence
}

// VoicemailAudio implements provider.Mailbox.
func (a *account) VoicemailAudio(ctx context.Context, c provider.VoicemailCall) ([]byte, error) {
	m, err := a.findMessage(ctx, c)
	if err != nil {
		return nil, err
	}
	return a.attachment(ctx, m, "AudioRecording", provider.ErrNothingLeft)
}

// VoicemailTranscript implements provider.Mailbox.
func (a *account) VoicemailTranscript(ctx context.Context, c provider.VoicemailCall) (string, error) {
	m, err := a.findMessage(ctx, c)
	if err != nil {
		return "", err
	}
	if oneOf(m.Transcription, "InProgress") {
		return "", provider.ErrTranscriptNotReady
	}
	text, err := a.attachment(ctx, m, "AudioTranscription", provider.ErrNoTranscript)
	return string(text), err
}
