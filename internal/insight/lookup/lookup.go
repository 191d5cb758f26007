// Package lookup finds what an id names, for every search that takes one.
package lookup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"callvault/internal/ingest/callstore"
	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/report"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

const (
	// maxFound bounds a list of ids, and the calls that share a leg's.
	maxFound = 10
	// legStep is how many events' facts one statement reads.
	legStep = 100_000
	// legPatience leaves a page the time to say that the search was given up.
	legPatience = 12 * time.Second
)

// ErrTooSlow means that the search for a leg was given up before the oldest events.
var ErrTooSlow = refusal.Invalid("no recent call has that id, and the older ones would take too long to read; give the id on the call’s page instead")

var (
	callForm = regexp.MustCompile(`(?i)(?:^|^call |/)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:[?#].*)?$`)
	// Ten digits would be a phone number, which must not be taken for an event and written down.
	eventForm = regexp.MustCompile(`(?i)(?:^#?|^event |/vault/)(\d{1,9})(?:[?#].*)?$`)
	legForm   = regexp.MustCompile(`^[\w:.=+/-]{8,200}$`)
)

// Found is what an id names. It is several things where two sources use the same id, and for a leg
// that has an id of its own, which follows the call that it belongs to.
type Found struct {
	Calls  []uuid.UUID
	Events []int64
}

// Empty reports whether the id names nothing.
func (f Found) Empty() bool { return len(f.Calls)+len(f.Events) == 0 }

// String names the same things in a form that Find reads. Unlike what was typed,
// it cannot hold a caller's number, so it may go into an address or a log.
func (f Found) String() string {
	var names []string
	for _, id := range f.Calls {
		names = append(names, id.String())
	}
	for _, id := range f.Events {
		names = append(names, fmt.Sprint("event ", id))
	}
	return strings.Join(names, ", ")
}

// Finder looks ids up.
type Finder struct {
	DB       postgres.Querier
	Reports  *report.Reader
	Practice *practice.Cache
}

// Calls returns the calls that were found, and those that the events speak of.
func (f Finder) Calls(ctx context.Context, found Found) ([]uuid.UUID, error) {
	links, err := callstore.Links(ctx, f.DB, found.Events)
	if err != nil {
		return nil, err
	}
	var ids []uuid.UUID
	for _, link := range links[:min(len(links), maxFound)] {
		ids = append(ids, link.CallID)
	}
	ids, err = f.withJoined(ctx, ids)
	return slices.Concat(found.Calls, ids), err
}

// Events returns the events that were found, and those that speak of the calls. It is never nil.
func (f Finder) Events(ctx context.Context, found Found) ([]int64, error) {
	links, err := insightdb.New(f.DB).FactLinksOfCalls(ctx, found.Calls)
	if err != nil {
		return nil, fmt.Errorf("find a call's events: %w", err)
	}
	ids := append([]int64{}, found.Events...)
	for _, link := range links {
		ids = append(ids, link.EventID)
	}
	for _, id := range found.Calls {
		joined, err := f.Reports.EventsBehind(ctx, id, f.Practice.Current())
		if err != nil {
			return nil, err
		}
		ids = append(ids, joined...)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// withJoined puts first the calls that any of the ids are only legs of.
func (f Finder) withJoined(ctx context.Context, ids []uuid.UUID) ([]uuid.UUID, error) {
	var whole, all []uuid.UUID
	for _, id := range ids {
		calls, err := f.Reports.JoinedInto(ctx, id, f.Practice.Current())
		if err != nil {
			return nil, err
		}
		whole = append(whole, calls...)
	}
	for _, id := range slices.Concat(whole, ids) {
		if !slices.Contains(all, id) {
			all = append(all, id)
		}
	}
	return all, nil
}

// Find takes our id of a call or an event, the address of its page, the provider's
// id of a call or of one of its legs, or an event's own id.
func (f Finder) Find(ctx context.Context, typed string) (Found, error) {
	if typed = strings.TrimSpace(typed); typed == "" || !utf8.ValidString(typed) || strings.ContainsRune(typed, 0) {
		return Found{}, nil
	}
	found, err := findIndexed(ctx, f.DB, typed)
	if err == nil && found.Empty() && couldBeLeg(typed) {
		found.Calls, err = findLeg(ctx, f.DB, typed)
	}
	if err == nil {
		found.Calls, err = f.withJoined(ctx, found.Calls)
	}
	if err != nil && !errors.Is(err, ErrTooSlow) {
		return Found{}, fmt.Errorf("look up an id: %w", err)
	}
	return found, err
}

func findIndexed(ctx context.Context, q postgres.Querier, typed string) (found Found, err error) {
	calls, err := callstore.IDsOf(ctx, q, typed)
	if err != nil {
		return found, err
	}
	var events insightdb.LookupEventsParams
	for _, name := range strings.SplitN(typed, ", ", maxFound) {
		if m := callForm.FindStringSubmatch(name); m != nil {
			calls = append(calls, uuid.MustParse(m[1]))
		} else if m := eventForm.FindStringSubmatch(name); m != nil {
			id, _ := strconv.ParseInt(m[1], 10, 64) // Nine digits always fit.
			events.Ids = append(events.Ids, id)
		}
	}
	if found.Calls, err = insightdb.New(q).LookupCalls(ctx, calls); err != nil {
		return found, err
	}
	// An imported row is kept under its call's id, and is among that call's events anyway.
	if len(found.Calls) == 0 {
		events.Keys = []string{typed}
	}
	found.Events, err = insightdb.New(q).LookupEvents(ctx, events)
	return found, err
}

// couldBeLeg spares words and phone numbers the slow search.
func couldBeLeg(typed string) bool {
	return legForm.MatchString(typed) && strings.ContainsFunc(typed, unicode.IsDigit) && strings.ContainsFunc(typed, unicode.IsLetter)
}

// findLeg reads the facts, newest first. An index of legs would slow the workers for a search that is rare.
func findLeg(ctx context.Context, q postgres.Querier, id string) ([]uuid.UUID, error) {
	quoted, err := json.Marshal(id)
	if err != nil {
		return nil, err
	}
	upTo, err := vault.NewestID(ctx, q)
	if err != nil {
		return nil, err
	}
	for began := time.Now(); upTo > 0; upTo -= legStep {
		if time.Since(began) > legPatience {
			return nil, ErrTooSlow
		}
		calls, err := insightdb.New(q).LookupCallsByFact(ctx, insightdb.LookupCallsByFactParams{
			AfterID: upTo - legStep, UpToID: upTo, MaxRows: maxFound,
			AsLeg: append([]byte(`"leg":`), quoted...), AsCall: append([]byte(`"call":`), quoted...),
		})
		if err != nil || len(calls) > 0 {
			return calls, err
		}
	}
	return nil, nil
}
