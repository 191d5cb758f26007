// Package voicemail fetches a caller's message, or its transcript, from the provider when someone asks. It stores neither.
package voicemail

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/report"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/imported"
	"callvault/internal/vault"
)

const (
	// fetchLimit ends a fetch while the page that asked for it can still answer.
	fetchLimit    = 15 * time.Second
	fetchesAtOnce = 4
	maxTranscript = 20_000 // bytes
	maxEvents     = 50     // of a call's newest, whose bodies may link to its message
)

// ErrNotVoicemail refuses any call that did not end in a mailbox, so that no conversation is ever played.
var ErrNotVoicemail = refusal.NotFound("This call did not go to voicemail.").Titled("No voicemail")

// Deps is what a Fetcher needs.
type Deps struct {
	DB       postgres.Querier
	Reports  *report.Reader
	Practice *practice.Cache
	Sources  *source.Cache
	Account  func(source.Source) (provider.Account, error)
	Now      func() time.Time
	Log      *slog.Logger
}

// Fetcher gets messages from providers. Whether the viewer may have one is for its caller to check.
type Fetcher struct {
	Deps
	slots   *semaphore.Weighted
	flights singleflight.Group
	held    heldAudio
}

// NewFetcher returns a fetcher that holds nothing yet.
func NewFetcher(d Deps) *Fetcher {
	return &Fetcher{Deps: d, slots: semaphore.NewWeighted(fetchesAtOnce)}
}

// Audio returns a call's message. Requests that come together or soon after one another share one fetch.
func (f *Fetcher) Audio(ctx context.Context, c call.Call) (Audio, error) {
	if err := check(c); err != nil {
		return Audio{}, err
	}
	shared, err, _ := f.flights.Do(c.ID.String(), func() (any, error) {
		if audio, ok := f.held.get(c.ID, f.Now()); ok {
			return audio, nil
		}
		var audio Audio
		// A browser drops a request whenever someone seeks, which must not end it for the others.
		err := f.ask(context.WithoutCancel(ctx), c, func(ctx context.Context, box provider.Mailbox, about provider.VoicemailCall) error {
			body, err := box.VoicemailAudio(ctx, about)
			if err == nil {
				audio, err = readAudio(body)
			}
			return err
		})
		if err == nil {
			f.held.put(c.ID, audio, f.Now())
		}
		return audio, err
	})
	return shared.(Audio), err
}

// Transcript returns the provider's transcript of a call's message.
func (f *Fetcher) Transcript(ctx context.Context, c call.Call) (text string, err error) {
	if err := check(c); err != nil {
		return "", err
	}
	err = f.ask(ctx, c, func(ctx context.Context, box provider.Mailbox, about provider.VoicemailCall) (err error) {
		text, err = box.VoicemailTranscript(ctx, about)
		if text = readTranscript(text); err == nil && text == "" {
			return provider.ErrNoTranscript
		}
		return err
	})
	return text, err
}

func readTranscript(text string) string {
	if len(text) > maxTranscript {
		text = text[:maxTranscript] + "…"
	}
	return strings.TrimSpace(strings.NewReplacer("\x00", "", "\ufeff", "").Replace(strings.ToValidUTF8(text, "")))
}

// Offered reports whether a page should offer a call's message. It does without credentials too, to say what is missing.
func (f *Fetcher) Offered(c report.Record) bool {
	return check(c.Call) == nil && c.Source != imported.Name && !f.Sources.LacksMailbox(c.SourceID)
}

func check(c call.Call) error {
	switch {
	case c.Outcome != call.Voicemail || c.Direction == call.Outbound:
		return ErrNotVoicemail
	case phone.IsAlias(c.From):
		return errErased
	}
	return nil
}

func (f *Fetcher) ask(ctx context.Context, c call.Call, request func(context.Context, provider.Mailbox, provider.VoicemailCall) error) error {
	if !f.slots.TryAcquire(1) {
		return errBusy
	}
	defer f.slots.Release(1)
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()

	evidence, err := f.Reports.MessageEvidence(ctx, c, f.Practice.Current())
	if err != nil {
		return err
	}
	s, err := f.sourceOf(ctx, evidence.SourceID)
	if err != nil {
		return err
	}
	box, err := f.mailboxOf(s)
	if err != nil {
		return err
	}
	about := provider.VoicemailCall{ID: evidence.ProviderCallID, Call: c, Facts: evidence.Facts}
	for _, id := range evidence.Events[max(len(evidence.Events)-maxEvents, 0):] {
		switch event, err := vault.Get(ctx, f.DB, id); {
		case err == nil:
			about.Events = append(about.Events, event)
		case !errors.Is(err, vault.ErrPruned) && !errors.Is(err, vault.ErrNoEvent):
			return err
		}
	}
	if err = request(ctx, box, about); err == nil {
		return nil
	}
	why := explain(err, s, f.Now().Sub(c.EndedAt))
	if why.Cause == Failed && !errors.Is(err, context.Canceled) {
		f.Log.Warn("cannot fetch a voicemail", "source", s.Name, "call", c.ID, "error", err)
	}
	return why
}

// sourceOf also finds a source that was removed and added again.
func (f *Fetcher) sourceOf(ctx context.Context, id int32) (source.Source, error) {
	names, err := source.Names(ctx, f.DB)
	if err != nil {
		return source.Source{}, err
	}
	for _, s := range f.Sources.Current() {
		if slices.Contains(names, source.Named{ID: id, Name: s.Name, Provider: s.Provider.Info().Name}) {
			return s, nil
		}
	}
	return source.Source{}, errNoSource
}

func (f *Fetcher) mailboxOf(s source.Source) (provider.Mailbox, error) {
	switch {
	case !s.Provider.Info().HasMailbox():
		return nil, errNoMailbox
	case s.Locked != nil, !s.Reconciled():
		return nil, errNoCredentials(s)
	}
	account, err := f.Account(s)
	if err != nil {
		return nil, errNoCredentials(s)
	}
	box, ok := account.(provider.Mailbox)
	if !ok {
		return nil, errNoMailbox
	}
	return box, nil
}
