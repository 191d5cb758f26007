package auth

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
)

// Term is how long a token works from now: a number of days such as "90d", or Never. Empty is its role's default.
type Term string

// Never is the term of a token that works until it is revoked.
const Never Term = "never"

const (
	day         = 24 * time.Hour
	defaultDays = 365
	termDaysMax = 3650

	// ExpiryNotice is how long before a token expires admins are warned. A short term is warned of half-way through.
	ExpiryNotice = 14 * day
	lastNotice   = 2 * day
	// expiredNotice is how long the warning outlasts the token.
	expiredNotice = 7 * day
)

// ErrTokenExpired is an ErrAnonymous that tells the token's holder why.
var ErrTokenExpired = fmt.Errorf("the token has expired: %w", ErrAnonymous)

// length is zero for a token that never expires. By default that is one for a wallboard or for
// the metrics: neither shows a caller, and both are left to run with nobody watching over them.
func (t Term) length(role Role) (time.Duration, error) {
	switch {
	case t == Never, t == "" && role.TokenOnly():
		return 0, nil
	case t == "":
		return defaultDays * day, nil
	}
	digits, inDays := strings.CutSuffix(string(t), "d")
	days, err := strconv.Atoi(digits)
	if !inDays || err != nil || days < 1 || days > termDaysMax {
		return 0, refusal.Invalid("%.40q is not how long a token can last; give 1d to %dd, or never", t, termDaysMax)
	}
	return time.Duration(days) * day, nil
}

func (a *Accounts) setTokenTerm(ctx context.Context, q postgres.Querier, id int32, length time.Duration) error {
	expiry := accessdb.TokenExpirySetParams{ID: id}
	if length > 0 {
		at := a.now().Add(length)
		expiry.ExpiresAt, expiry.WarnAt = &at, new(at.Add(-min(ExpiryNotice, length/2)))
	}
	return accessdb.New(q).TokenExpirySet(ctx, expiry)
}

// ExpiringToken is one that is about to expire, or just has.
type ExpiringToken struct {
	Name      string
	Role      Role
	ExpiresAt time.Time
	// NewsAt is the latest of its first warning, its last warning and its expiry that has come.
	NewsAt time.Time
}

// ExpiringTokens lists, by name, those that admins are to be warned of.
func ExpiringTokens(ctx context.Context, q postgres.Querier, now time.Time) (tokens []ExpiringToken, err error) {
	rows, err := accessdb.New(q).TokensExpiring(ctx, accessdb.TokensExpiringParams{Now: now, ExpiredAfter: now.Add(-expiredNotice)})
	if err != nil {
		return nil, fmt.Errorf("list the tokens that expire: %w", err)
	}
	for _, row := range rows {
		token := ExpiringToken{Name: row.Name, Role: Role(row.Role), ExpiresAt: row.ExpiresAt, NewsAt: row.WarnAt}
		for _, at := range []time.Time{row.ExpiresAt.Add(-lastNotice), row.ExpiresAt} {
			if at.After(token.NewsAt) && !at.After(now) {
				token.NewsAt = at
			}
		}
		tokens = append(tokens, token)
	}
	return tokens, nil
}
