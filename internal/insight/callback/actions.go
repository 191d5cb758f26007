package callback

import (
	"context"
	"fmt"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// The kinds of Action that readers tell apart. The others only add their outcome and words.
const (
	KindClaim   = string(kindClaim)
	KindRelease = string(kindRelease)
	KindReopen  = string(kindReopen)
)

// Action is one thing that someone did about a call-back, as it was recorded.
type Action struct {
	Note // with no outcome or text, if it is a claim, a release or a reopening
	ID   int64
	Kind string
}

// actionAt places an action at the site through which the reader may see it.
func actionAt(a insightdb.CallbackAction, siteID int32) Action {
	a.SiteID = siteID
	return Action{Note: noteOf(a, ""), ID: a.ID, Kind: a.Kind}
}

// IsClaim reports whether the action only says who was to ring: a claim, or its release.
func (a Action) IsClaim() bool { return a.Kind == KindClaim || a.Kind == KindRelease }

// Renews reports whether the action only lengthens a claim that still stood.
func (a Action) Renews(before Action) bool {
	return a.Kind == KindClaim && before.Kind == KindClaim && a.By == before.By && a.CallID == before.CallID && a.At.Sub(before.At) < ClaimLife
}

// ActionsOf returns the latest of what staff did about a number, newest first, however long ago.
// It looks at each of some sites, by id, within a period.
func (s *Service) ActionsOf(ctx context.Context, number string, periods map[int32]practice.Period, limit int32) ([]Action, error) {
	params := insightdb.CallerActionsParams{Number: number, MaxRows: limit}
	params.SiteIds, params.Froms, params.Tos = sitePeriods(periods).columns()
	rows, err := insightdb.New(s.pool).CallerActions(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read what was done about a caller: %w", err)
	}
	actions := make([]Action, len(rows))
	for i, row := range rows {
		actions[i] = actionAt(row.CallbackAction, row.ShownAt)
	}
	return actions, nil
}
