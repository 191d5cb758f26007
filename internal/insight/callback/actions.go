package callback

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// Action is one thing that someone did about a call-back, as it was recorded.
type Action struct {
	ID      int64
	Kind    string
	SiteID  int32
	Number  string
	CallID  uuid.UUID // the row's first attempt
	Outcome Outcome
	Text    string
	By      string
	At      time.Time
}

func actionOf(a insightdb.CallbackAction) Action {
	return Action{
		ID: a.ID, Kind: a.Kind, SiteID: a.SiteID, Number: a.Number, CallID: a.CallID,
		Outcome: Outcome(a.Outcome), Text: a.Note, By: a.DoneBy, At: a.DoneAt,
	}
}

// IsClaim reports whether the action only says who was to ring: a claim, or its release.
func (a Action) IsClaim() bool { return kind(a.Kind) == kindClaim || kind(a.Kind) == kindRelease }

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
		actions[i] = actionOf(row.CallbackAction)
		actions[i].SiteID = row.ShownAt
	}
	return actions, nil
}
