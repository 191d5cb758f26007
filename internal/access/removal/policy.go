package removal

// This file applies again what an admin has made stricter about signing in, unless that would leave no admin a way in.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/access/audit"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
)

// The database's names for the two settings in its record of changes.
const (
	providerEntry = "provider"
	policyEntry   = "policy"
)

// adminWays says how admins can sign in.
type adminWays struct {
	// password holds while passwords are allowed. It leaves out one who gave theirs up for an identity that the backup lacks.
	password bool
	identity bool // that depends on no rule
	byRule   bool
	rules    int // that make admins
}

func (w adminWays) signOn() bool { return w.identity || w.byRule && w.rules > 0 }

func readAdminWays(ctx context.Context, q postgres.Querier) (w adminWays, err error) {
	passwordsOff, err := accessdb.New(q).ProviderRequired(ctx)
	if err != nil {
		return w, err
	}
	rules, err := accessdb.New(q).RuleList(ctx)
	if err != nil {
		return w, err
	}
	w.rules = len(slices.DeleteFunc(rules, func(r accessdb.SsoRule) bool { return r.Role != "admin" }))
	users, err := accessdb.New(q).UserList(ctx)
	for _, u := range users {
		switch {
		case u.Role != "admin", u.TurnedDown:
		case u.IdentityLabel == nil:
			w.password = w.password || !passwordsOff && !u.Invited && !u.GaveUpPassword
		case *u.ByRule:
			w.byRule = true
		default:
			w.identity = true
		}
	}
	return w, err
}

func applyRules(ctx context.Context, q postgres.Querier, lacking record, done *Summary) error {
	rules, err := accessdb.New(q).RuleAccounts(ctx)
	if err != nil {
		return err
	}
	for _, rule := range rules {
		if change, ok := lacking.Access[rule.Account]; ok {
			if err := applyRule(ctx, q, rule, change, done); err != nil {
				return err
			}
		}
	}
	return nil
}

func applyRule(ctx context.Context, q postgres.Querier, rule accessdb.RuleAccountsRow, change access, done *Summary) error {
	ways, err := readAdminWays(ctx, q)
	if err != nil {
		return err
	}
	var left struct{ Role string }
	_ = json.Unmarshal(change.Left, &left) // A rule that was removed has no role.
	name := fmt.Sprintf("The sign-on rule for %q", cmp.Or(rule.Value, "everyone"))
	switch {
	case rule.Role == "admin" && left.Role != "admin" && ways.rules == 1 && !ways.password && !ways.identity:
		done.Withheld = append(done.Withheld, name+" makes admins again, since no admin could sign in without it. Add another admin, and then change the rule.")
	case change.Left == nil:
		done.Tightened = append(done.Tightened, name+" was removed again.")
		_, err = accessdb.New(q).RuleDelete(ctx, rule.ID)
	default:
		var narrowed int64
		if narrowed, err = accessdb.New(q).RuleNarrow(ctx, accessdb.RuleNarrowParams{ID: rule.ID, Access: change.Left}); narrowed > 0 {
			done.Tightened = append(done.Tightened, name+" was reduced again.")
		}
	}
	return err
}

// providerLeft is the provider that was in use after the latest change.
type providerLeft struct {
	Issuer        string `json:"issuer"`
	Organisation  string `json:"organisation"`
	ClientID      string `json:"client_id"`
	SecretSealed  []byte `json:"secret_sealed"`
	SecretExpires string `json:"secret_expires"`
	Required      bool   `json:"required"`
}

// applyProvider requires single sign-on again, with the newer secret: the backup's may no longer let anyone in.
func (s *Syncer) applyProvider(ctx context.Context, q postgres.Querier, lacking record, done *Summary) error {
	change, ok := lacking.Access[providerEntry]
	if !ok {
		return nil
	}
	var left providerLeft
	_ = json.Unmarshal(change.Left, &left) // It is empty if single sign-on was turned off.
	p, err := accessdb.New(q).ProviderGet(ctx, true)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	same := p.InUse && p.Issuer == left.Issuer && p.Organisation == left.Organisation && p.ClientID == left.ClientID
	if p.InUse && !same {
		done.Withheld = append(done.Withheld, "Single sign-on through "+p.Name+" is back, though it had been turned off or replaced. Look it over under Settings, Single sign-on.")
	}
	usable := same && s.opens(left.SecretSealed, secret.SingleSignOn)
	if usable {
		if err := accessdb.New(q).ProviderSecretRenew(ctx, accessdb.ProviderSecretRenewParams{SecretSealed: left.SecretSealed, SecretExpires: left.SecretExpires}); err != nil {
			return err
		}
	}
	ways, err := readAdminWays(ctx, q)
	if err != nil || !left.Required || p.Required {
		return err
	}
	if !usable || !ways.signOn() {
		done.Withheld = append(done.Withheld, "Passwords work again, since no admin is sure to get in by single sign-on as the backup has it. Require it again under Settings, Single sign-on.")
		return nil
	}
	done.Tightened = append(done.Tightened, "Single sign-on is required again.")
	if _, err := accessdb.New(q).ProviderRequire(ctx, true); err != nil {
		return err
	}
	return accessdb.New(q).UsersWithoutIdentitySignOut(ctx)
}

// applyPolicy shuts nobody out, since whoever lacks a second step is led to set one up.
func applyPolicy(ctx context.Context, q postgres.Querier, lacking record, done *Summary) error {
	left := struct {
		Roles      []string        `json:"two_step_roles"`
		AuditYears audit.Retention `json:"audit_years"`
	}{AuditYears: audit.UsualRetention}
	if json.Unmarshal(lacking.Access[policyEntry].Left, &left) != nil {
		return nil //nolint:nilerr // The database lacks no change to it.
	}
	had, err := accessdb.New(q).TwoStepRolesGet(ctx)
	if err != nil {
		return err
	}
	if roles := slices.Compact(slices.Sorted(slices.Values(slices.Concat(had, left.Roles)))); len(roles) > len(had) {
		done.Tightened = append(done.Tightened, "Two-step sign-in is required again, for: "+strings.Join(roles, ", ")+".")
		if err := accessdb.New(q).TwoStepRolesSet(ctx, roles); err != nil {
			return err
		}
	}
	// The shorter period would delete lines for good.
	kept, err := audit.ReadRetention(ctx, q)
	if err != nil || kept == audit.Forever || left.AuditYears != audit.Forever && left.AuditYears <= kept {
		return err
	}
	done.Tightened = append(done.Tightened, fmt.Sprintf("The audit log is kept for %s again.", left.AuditYears))
	return accessdb.New(q).AuditYearsSet(ctx, int32(left.AuditYears))
}
