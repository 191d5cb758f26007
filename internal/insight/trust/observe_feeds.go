package trust

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/provider/rest"
)

// feeding lists the sites whose calls come through a source: those that it was given, and those that it has had calls for.
func feeding(directory *practice.Directory, feeds []practice.Feed, s source.Source) []practice.Site {
	if s.Provider.Info().CustodyOnly {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(directory.Sites()), func(site practice.Site) bool {
		return !slices.Contains(directory.SourceSites(s.ID), site.ID) &&
			!slices.ContainsFunc(feeds, func(f practice.Feed) bool { return f.SiteID == site.ID && f.SourceID == s.ID })
	})
}

// fedSites is the set of sites that any of the sources feeds.
func fedSites(directory *practice.Directory, feeds []practice.Feed, sources []source.Source) map[int32]bool {
	fed := map[int32]bool{}
	for _, s := range sources {
		for _, site := range feeding(directory, feeds, s) {
			fed[site.ID] = true
		}
	}
	return fed
}

func (m *Monitor) addLostFeeds(ctx context.Context, states []SiteState, directory *practice.Directory, feeds []practice.Feed) error {
	var callProviders []string
	for name, p := range m.Sources.Registry.Providers {
		if !p.Info().CustodyOnly {
			callProviders = append(callProviders, name)
		}
	}
	rows, err := insightdb.New(m.DB).SitesOfRemovedSources(ctx, callProviders)
	if err != nil {
		return fmt.Errorf("read the sites of removed sources: %w", err)
	}
	if len(rows) == 0 {
		return nil
	}
	fed := fedSites(directory, feeds, m.Sources.Current())
	for _, row := range rows {
		if at := slices.IndexFunc(states, func(s SiteState) bool { return s.ID == row.SiteID }); at >= 0 && !fed[row.SiteID] {
			states[at].FeedLostAt = row.RemovedAt
		}
	}
	return nil
}

// pollingOf returns nil unless polls are the source's only way to tell of calls.
func (m *Monitor) pollingOf(s source.Source, pollError string, directory *practice.Directory, feeds []practice.Feed, now time.Time) *Polling {
	if s.HasWebhooks() || !s.Reconciled() {
		return nil
	}
	p := &Polling{Error: pollError, Refused: rest.SaysRefused(pollError)}
	// Connecting sends nothing.
	if account, err := s.Connect(rest.Env{Now: m.Now}); err == nil {
		p.Every = account.Pace().Poll
	} else {
		p.Error, p.Refused = err.Error(), true
	}
	served := directory.Served(s.ID, feeds)
	for _, site := range directory.Sites() {
		if !slices.Contains(served, site.ID) {
			continue
		}
		times := []time.Time{past(s.CreatedAt, now), past(site.CreatedAt, now)}
		for _, f := range feeds {
			if f.SiteID == site.ID && f.SourceID == s.ID {
				times = append(times, past(postgres.OrZero(f.PolledAt), now))
			}
		}
		p.Sites = append(p.Sites, PolledSite{site, slices.MaxFunc(times, time.Time.Compare)})
	}
	return p
}

// RemovalNote says which sites a source feeds, for whoever removes it. It is empty if there are none.
func RemovalNote(ctx context.Context, q postgres.Querier, directory *practice.Directory, sources []source.Source, s source.Source) (string, error) {
	feeds, err := practice.ReadFeeds(ctx, q)
	if err != nil {
		return "", err
	}
	others := slices.DeleteFunc(slices.Clone(sources), func(other source.Source) bool { return other.ID == s.ID })
	fedByOthers := fedSites(directory, feeds, others)
	var shared, alone []string
	for _, site := range feeding(directory, feeds, s) {
		if fedByOthers[site.ID] {
			shared = append(shared, site.Name)
		} else {
			alone = append(alone, site.Name)
		}
	}
	var sentences []string
	if len(alone) > 0 {
		sentences = append(sentences, "Without it no calls arrive for "+strings.Join(alone, ", ")+", and staff there see a warning until another source takes over.")
	}
	if len(shared) > 0 {
		sentences = append(sentences, "Only other sources' calls then arrive for "+strings.Join(shared, ", ")+".")
	}
	return strings.Join(sentences, " "), nil
}
