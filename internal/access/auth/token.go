package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

const (
	// tokenPrefix lets people and secret scanners recognise a stray token.
	tokenPrefix  = "cv_"
	tokenNameMax = 100
)

// AddToken creates an API token that has no maker, and returns its secret, which cannot be read again.
func (a *Accounts) AddToken(ctx context.Context, name string, role Role, scope practice.Scope) (string, error) {
	return a.AddTokenAs(ctx, Viewer{}, name, role, scope, "")
}

// AddTokenAs is AddToken for a token that ends when its maker is removed or is no longer an
// admin. One made with a token takes that token's maker, or it would be a way to stay on.
// A display link belongs to its screen and shows no caller, so it has no maker. It shows
// the given figures, or all of them if that is nil.
func (a *Accounts) AddTokenAs(ctx context.Context, maker Viewer, name string, role Role, scope practice.Scope, term Term, figures ...Figure) (string, error) {
	name = strings.TrimSpace(name)
	if err := checkTokenName(name); err != nil {
		return "", err
	}
	if err := checkGrant(role, scope); err != nil {
		return "", err
	}
	figures, err := checkFigures(role, figures)
	if err != nil {
		return "", err
	}
	length, err := term.length(role)
	if err != nil {
		return "", err
	}
	secret := tokenPrefix + rand.Text()
	err = pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		token := accessdb.TokenInsertParams{Name: name, SecretHash: hashSecret(secret), Role: string(role), AllSites: scope.All, CreatedAt: a.now()}
		token.Figures = convertAll[string](figures)
		if maker.UserID != 0 && role != Display {
			var err error
			if token.MadeBy, err = accessdb.New(tx).TokenMakerHold(ctx, maker.UserID); err != nil {
				return err
			}
		}
		id, err := accessdb.New(tx).TokenInsert(ctx, token)
		if err == nil {
			err = a.setTokenTerm(ctx, tx, id, length)
		}
		if err != nil {
			return err
		}
		return setTokenSites(ctx, tx, id, scope)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return "", ErrAnonymous
	}
	if postgres.IsUniqueViolation(err) {
		return "", refusal.Invalid("token %q already exists; choose another name, or remove that token first", name)
	}
	if err != nil {
		return "", fmt.Errorf("add token %q: %w", name, err)
	}
	return secret, nil
}

// ChangeToken alters what a token may see, or for how long. Its secret stays the same.
func (a *Accounts) ChangeToken(ctx context.Context, name string, grant Grant) error {
	if err := checkTokenName(name); err != nil {
		return err
	}
	err := pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		token, err := accessdb.New(tx).TokenLock(ctx, name)
		if err != nil {
			return err
		}
		role, scope, err := grant.apply(Role(token.Role), token.AllSites)
		if err != nil {
			return err
		}
		if scope != nil {
			token.AllSites = scope.All
			if err := setTokenSites(ctx, tx, token.ID, *scope); err != nil {
				return err
			}
		}
		// One that never expired because it showed no caller gets the usual term once it does.
		if grant.Term != "" || token.ExpiresAt == nil && Role(token.Role).TokenOnly() && !role.TokenOnly() {
			length, err := grant.Term.length(role)
			if err == nil {
				err = a.setTokenTerm(ctx, tx, token.ID, length)
			}
			if err != nil {
				return err
			}
		}
		if err := endClaims(ctx, tx, name, role, scope); err != nil {
			return err
		}
		return accessdb.New(tx).TokenUpdate(ctx, accessdb.TokenUpdateParams{ID: token.ID, Role: string(role), AllSites: token.AllSites})
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return noSuchToken(name)
	}
	if err != nil {
		return fmt.Errorf("change token %q: %w", name, err)
	}
	return nil
}

// RemoveToken revokes a token.
func (a *Accounts) RemoveToken(ctx context.Context, name string) error {
	if err := checkTokenName(name); err != nil {
		return err
	}
	var n int64
	err := pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) (err error) {
		n, err = deleteToken(ctx, tx, name)
		return err
	})
	if err != nil {
		return fmt.Errorf("remove token %q: %w", name, err)
	}
	if n == 0 {
		return noSuchToken(name)
	}
	return nil
}

// Tokens lists every token by name.
func (a *Accounts) Tokens(ctx context.Context) ([]Account, error) {
	rows, err := accessdb.New(a.pool).TokenList(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tokens: %w", err)
	}
	tokens := make([]Account, len(rows))
	for i, row := range rows {
		tokens[i] = Account{Viewer: newViewer(row.Name, row.Role, row.AllSites, row.Sites, row.Regions), ID: row.ID, CreatedAt: row.CreatedAt, Maker: row.Maker}
		tokens[i].Figures, tokens[i].ExpiresAt, tokens[i].UsedAt = FiguresNamed(row.Figures), row.ExpiresAt, row.UsedAt
	}
	return tokens, nil
}

// TokenViewer returns the holder of a secret, or ErrAnonymous. It does not count as a use.
func (a *Accounts) TokenViewer(ctx context.Context, secret string) (Viewer, error) {
	v, _, err := a.findToken(ctx, secret)
	return v, err
}

func (a *Accounts) findToken(ctx context.Context, secret string) (v Viewer, usedAt *time.Time, err error) {
	row, err := accessdb.New(a.pool).TokenBySecret(ctx, hashSecret(secret))
	if errors.Is(err, pgx.ErrNoRows) {
		return Viewer{}, nil, ErrAnonymous
	}
	if err != nil {
		return Viewer{}, nil, fmt.Errorf("look up a token: %w", err)
	}
	if row.ExpiresAt != nil && !a.now().Before(*row.ExpiresAt) {
		return Viewer{}, nil, ErrTokenExpired
	}
	if err := a.checkConfirmed(ctx, row.MadeBy); err != nil {
		return Viewer{}, nil, err
	}
	v = newViewer(row.Name, row.Role, row.AllSites, row.Sites, row.Regions)
	v.UserID, v.Figures = row.MadeBy, FiguresNamed(row.Figures)
	return v, row.UsedAt, nil
}

// hashSecret needs no salt or stretching: a secret is 130 random bits.
func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func setTokenSites(ctx context.Context, q postgres.Querier, id int32, scope practice.Scope) error {
	if err := accessdb.New(q).TokenSitesClear(ctx, id); err != nil || scope.All {
		return err
	}
	if len(scope.Regions) > 0 {
		return accessdb.New(q).TokenRegionsAdd(ctx, accessdb.TokenRegionsAddParams{TokenID: id, Regions: scope.Regions})
	}
	return accessdb.New(q).TokenSitesAdd(ctx, accessdb.TokenSitesAddParams{TokenID: id, Sites: scope.Sites})
}

func checkTokenName(name string) error {
	if strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > tokenNameMax || !isPlainText(name) {
		return refusal.Invalid("%.80q cannot name a token; use 1 to %d characters of ordinary text", name, tokenNameMax)
	}
	return nil
}

func noSuchToken(name string) error {
	return refusal.NotFound("there is no token %q", name).WithCommand(`"callvault token list" shows them`)
}
