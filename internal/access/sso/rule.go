package sso

// This file holds the admin's rules, which give a role to people who were not invited.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/access/auth"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Rule gives a role to everyone whose role claim holds a value.
type Rule struct {
	ID int32
	// Value is empty for everyone in a Google domain, since Google tells of no roles.
	Value string
	Role  auth.Role
	Scope practice.Scope
}

// Rules lists the rules by value, each with the sites that it gives now.
func (s *Service) Rules(ctx context.Context, d *practice.Directory) ([]Rule, error) {
	return readRules(ctx, s.Pool, d)
}

func readRules(ctx context.Context, q postgres.Querier, d *practice.Directory) (rules []Rule, err error) {
	rows, err := accessdb.New(q).RuleList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the rules of single sign-on: %w", err)
	}
	for _, row := range rows {
		scope := practice.Scope{All: row.AllSites}
		for _, region := range d.Regions() {
			if slices.Contains(row.Regions, region.ID) {
				scope.Regions, scope.Sites = append(scope.Regions, region.ID), append(scope.Sites, practice.IDs(region.Among(d.AllSites()))...)
			}
		}
		for _, site := range d.AllSites() {
			if slices.ContainsFunc(row.Sites, func(id int32) bool { return id == site.ID || d.Successor(id) == site.ID }) {
				scope.Sites = append(scope.Sites, site.ID)
			}
		}
		rules = append(rules, Rule{ID: row.ID, Value: row.Value, Role: auth.Role(row.Role), Scope: scope})
	}
	return rules, nil
}

// SaveRule adds a rule, or replaces the one with its value.
func (s *Service) SaveRule(ctx context.Context, rule Rule) error {
	p, err := s.InUse(ctx)
	if err != nil {
		return err
	}
	if err := p.checkRule(rule); err != nil {
		return err
	}
	if len(rule.Scope.Regions) > 0 {
		rule.Scope.Sites = nil
	}
	return s.changeRules(ctx, func(tx pgx.Tx) error {
		if err := holdProvider(ctx, tx, p); err != nil {
			return err
		}
		return accessdb.New(tx).RulePut(ctx, accessdb.RulePutParams{
			Value: rule.Value, Role: string(rule.Role), AllSites: rule.Scope.All, Sites: rule.Scope.Sites, Regions: rule.Scope.Regions,
		})
	})
}

func (p Provider) checkRule(rule Rule) error {
	switch {
	case !rule.Role.AtLeast(auth.Staff) || rule.Role == auth.Admin && !rule.Scope.All:
		return refusal.Invalid("choose staff, manager, or admin at all sites")
	case p.Kind == Google && (rule.Value != "" || rule.Role != auth.Staff):
		return refusal.Invalid("Google tells of no roles or groups, so its one rule is for everyone at %s, as staff", p.Organisation)
	case p.Kind != Google && rule.Value == "":
		return refusal.Invalid("give the role or group as %s sends it", p.Name)
	}
	return checkLine(rule.Value)
}

// RemoveRule returns the value of the rule that it removed.
func (s *Service) RemoveRule(ctx context.Context, id int32) (value string, err error) {
	err = s.changeRules(ctx, func(tx pgx.Tx) error {
		value, err = accessdb.New(tx).RuleDelete(ctx, id)
		return err
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return "", refusal.NotFound("there is no such rule")
	}
	return value, err
}

// changeRules also brings forward the checks of those whom the rules let in.
func (s *Service) changeRules(ctx context.Context, change func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return accessdb.New(tx).IdentitiesByRuleDue(ctx, accessdb.IdentitiesByRuleDueParams{Now: s.Now(), ClaimedUntil: s.Now().Add(checkLease)})
	})
}

// grant is what the rules give one person.
type grant struct {
	role  auth.Role
	scope practice.Scope
	words string // for the audit log
}

// grantByRules gives the highest role that fits, at the sites of the rules with that role. The sites
// of a lesser role are left out, because an account has one role and it would apply there too.
func grantByRules(ctx context.Context, tx pgx.Tx, values []string) (g grant, err error) {
	d, err := practice.Load(ctx, tx)
	if err != nil {
		return g, err
	}
	rules, err := readRules(ctx, tx, d)
	if err != nil {
		return g, err
	}
	rules = slices.DeleteFunc(rules, func(r Rule) bool { return r.Value != "" && !slices.Contains(values, r.Value) })
	if len(rules) == 0 {
		return g, errNotInvited
	}
	g.role = slices.MaxFunc(rules, func(a, b Rule) int { return slices.Index(auth.Roles, a.Role) - slices.Index(auth.Roles, b.Role) }).Role
	rules = slices.DeleteFunc(rules, func(r Rule) bool { return r.Role != g.role })
	var matched []string
	for _, r := range rules {
		g.scope = practice.Scope{All: g.scope.All || r.Scope.All, Sites: append(g.scope.Sites, r.Scope.Sites...), Regions: append(g.scope.Regions, r.Scope.Regions...)}
		matched = append(matched, cmp.Or(r.Value, "everyone"))
	}
	// An account follows regions or has a list of sites, so a mixture becomes a list. Each check renews it.
	if slices.ContainsFunc(rules, func(r Rule) bool { return len(r.Scope.Regions) == 0 }) {
		g.scope.Regions = nil
	}
	slices.Sort(g.scope.Regions)
	g.scope.Regions, g.words = slices.Compact(g.scope.Regions), fmt.Sprintf("%s (%s)", g.role, strings.Join(matched, ", "))
	return g, nil
}

// applyRules brings a user into line with the rules, and words any change.
func (s *Service) applyRules(ctx context.Context, tx pgx.Tx, userID int32, p person) (change string, err error) {
	g, err := grantByRules(ctx, tx, p.roles)
	if err != nil {
		return "", err
	}
	if changed, err := s.Accounts.ChangeByRule(ctx, tx, userID, g.role, g.scope); err != nil || !changed {
		return "", err
	}
	return "changed by rule to " + g.words, nil
}
