package worker

import (
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

// job is a claimed event and what it says. A batch event can have both facts,
// from the parts that were readable, and an error.
type job struct {
	claim   vault.Claim
	facts   map[uuid.UUID][]call.Fact
	notices []provider.Notice
	err     error
}

const maxText = 200

func (w *Workers) parse(claim vault.Claim) (j job) {
	j.claim = claim
	if claim.Attempt > vault.MaxAttempts {
		j.err = errors.New("every worker that took it stopped before finishing")
		return j
	}
	p, ok := w.Providers[claim.Provider]
	if !ok {
		j.err = fmt.Errorf("this release has no provider %s", claim.Provider)
		return j
	}
	defer func() {
		if r := recover(); r != nil {
			j = job{claim: claim, err: fmt.Errorf("the parser panicked: %v", r)}
		}
	}()

	parsed, err := p.Parse(claim.Event)
	j.notices, j.err, j.facts = parsed.Notices, err, map[uuid.UUID][]call.Fact{}
	for _, f := range parsed.Facts {
		if f.Call == "" || len(f.Call) > maxText || !believable(f.At) {
			j.err = errors.New("it has a call id or a time that cannot be real")
			continue
		}
		for _, text := range []*string{&f.Call, &f.Leg, &f.From, &f.To, &f.Agent, &f.QueueID, &f.QueueName} {
			*text = vault.CleanText(*text, maxText)
		}
		f.SourceID, f.Seen = claim.SourceID, claim.ReceivedAt.UTC()
		id := call.ID(claim.Provider, f.Call)
		j.facts[id] = append(j.facts[id], f)
	}
	return j
}

func believable(t time.Time) bool { return t.IsZero() || t.Year() >= 1970 && t.Year() < 3000 }
