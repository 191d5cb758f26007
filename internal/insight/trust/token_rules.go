package trust

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/access/auth"
)

// TokenExpiry is the code for tokens that are about to expire, or just have. It raises no banner.
const TokenExpiry Code = "token_expiry"

const tokensNamed = 3

func (m *Monitor) tokenReasons(ctx context.Context, now time.Time) []Reason {
	tokens, _ := auth.ExpiringTokens(ctx, m.DB, now) // A database that cannot be read is a reason of its own.
	zone := time.UTC
	if sites := m.Practice.Current().Sites(); len(sites) > 0 {
		zone = sites[0].Zone
	}
	return judgeTokens(tokens, now, zone)
}

// judgeTokens gives one reason at most, which names first the tokens of which there is news.
func judgeTokens(tokens []auth.ExpiringToken, now time.Time, zone *time.Location) []Reason {
	if len(tokens) == 0 {
		return nil
	}
	slices.SortStableFunc(tokens, func(a, b auth.ExpiringToken) int { return b.NewsAt.Compare(a.NewsAt) })
	var sentences []string
	for _, token := range tokens[:min(len(tokens), tokensNamed)] {
		kind, verb := "token", "stops"
		if token.Role == auth.Display {
			kind = "display link"
		}
		if !now.Before(token.ExpiresAt) {
			verb = "stopped"
		}
		sentences = append(sentences, fmt.Sprintf("The %s “%s” %s working on %s.", kind, token.Name, verb, token.ExpiresAt.In(zone).Format("2 January 2006 at 15:04")))
	}
	if more := len(tokens) - tokensNamed; more > 0 {
		sentences = append(sentences, fmt.Sprintf("Links and tokens lists %d more.", more))
	}
	return []Reason{{
		Code: TokenExpiry, Since: now, NewsAt: tokens[0].NewsAt, Message: strings.Join(sentences, " "),
		Remedy: "Under Settings, Links and tokens, renew each one that is still needed and revoke the rest. A renewed token stays the same, so nothing that uses it has to change.",
	}}
}
