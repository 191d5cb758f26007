// Package metrics describes Callvault to Prometheus. State is read when it is
// scraped, and what cannot be known then is left out, never given as zero.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"callvault/internal/insight/trust"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

const readTimeout = 2 * time.Second

var described []*prometheus.Desc

func describe(name, help string, labels ...string) *prometheus.Desc {
	d := prometheus.NewDesc("callvault_"+name, help, labels, nil)
	described = append(described, d)
	return d
}

var (
	databaseUp  = describe("database_up", "1 if this instance can read its database.")
	custodyUp   = describe("custody_up", "1 if this instance can keep a webhook, in the database or the spool.")
	selfTestAge = describe("self_test_age_seconds", "Time since this instance's last self-test passed, or else since it started.")
	clockLeap   = describe("clock_leap_seconds", "How far this instance's clock has leapt; 0 when it is believed.")
	depth       = describe("backlog_events", "Events that wait for a worker. Only the live lane holds up a board.", "lane")
	age         = describe("backlog_oldest_age_seconds", "How long the oldest live event has waited for a worker.")
	dead        = describe("dead_events", "Events that are parked after failing five times, or as too large.")
	spoolEvents = describe("spool_events", "Events in this instance's spool.")
	spoolBytes  = describe("spool_bytes", "Size of this instance's spool.")
	spoolLimit  = describe("spool_limit_bytes", "Size at which the spool is full.")
	lastEvent   = describe("site_last_event_age_seconds", "Time since a site's last new webhook.", "site")
	siteOpen    = describe("site_open", "1 during a site's opening hours.", "site")
	siteTrusted = describe("site_trusted", "1 if a site's figures are live, 0 if they are stale.", "site")
	trusted     = describe("trusted", "1 if no site's figures are stale.")
	reason      = describe("reason", "1 for each reason for doubt that holds now.", "code", "site", "source")
)

// Collector reads the metrics from the running parts.
type Collector struct {
	DB        postgres.Querier
	Verdict   func() trust.Verdict
	Custody   func() vault.Custody
	Proof     func() vault.Proof
	Ready     func(context.Context) error // as for /readyz
	Directory func() *practice.Directory
	Now       func() time.Time
	Grace     time.Duration // added to the time that the database gets
}

// Handler serves the collector's metrics, the counts, and the Go runtime's.
func Handler(c Collector, counts *Counts) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(c, counts, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4, ErrorHandling: promhttp.ContinueOnError})
}

// Describe implements prometheus.Collector.
func (Collector) Describe(to chan<- *prometheus.Desc) {
	for _, d := range described {
		to <- d
	}
}

type scrape chan<- prometheus.Metric

func (s scrape) gauge(d *prometheus.Desc, value float64, labels ...string) {
	s <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
}

func (s scrape) flag(d *prometheus.Desc, on bool, labels ...string) {
	if on {
		s.gauge(d, 1, labels...)
	} else {
		s.gauge(d, 0, labels...)
	}
}

// Collect implements prometheus.Collector.
func (c Collector) Collect(to chan<- prometheus.Metric) {
	s, v, custody := scrape(to), c.Verdict(), c.Custody()
	s.flag(databaseUp, !v.CannotRead)
	s.flag(custodyUp, c.Ready(context.Background()) == nil)
	s.gauge(selfTestAge, c.Proof().Age.Seconds())
	s.gauge(clockLeap, v.ClockLeap.Seconds())
	s.gauge(spoolEvents, float64(custody.Spool.Events))
	s.gauge(spoolBytes, float64(custody.Spool.Bytes))
	s.gauge(spoolLimit, float64(custody.Spool.Limit))
	c.collectTrust(s, v)
	if v.CannotRead {
		return
	}
	s.gauge(depth, float64(v.Backlog.LiveDepth), "live")
	s.gauge(depth, float64(v.Backlog.Depth-v.Backlog.LiveDepth), "other")
	s.gauge(age, v.Backlog.OldestAge(v.At).Seconds())
	s.gauge(dead, float64(v.Backlog.Dead))
	c.collectFeeds(s)
}

func (c Collector) collectTrust(s scrape, v trust.Verdict) {
	directory := c.Directory()
	s.flag(trusted, !v.AnyStale())
	for _, site := range directory.Sites() {
		s.flag(siteOpen, site.OpenAt(c.Now()), site.Slug)
		s.flag(siteTrusted, !v.Stale(site.ID), site.Slug)
	}
	// Two reasons may differ only in their words.
	seen := map[[3]string]bool{}
	for _, r := range v.Reasons {
		labels := [3]string{string(r.Code), "", r.Source}
		if r.SiteID != trust.AllSites {
			labels[1] = directory.Site(r.SiteID).Slug
		}
		if !seen[labels] {
			seen[labels] = true
			s.gauge(reason, 1, labels[:]...)
		}
	}
}

func (c Collector) collectFeeds(s scrape) {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout+c.Grace)
	defer cancel()
	feeds, err := practice.ReadFeeds(ctx, c.DB)
	if err != nil {
		return // The next verdict will say why.
	}
	last := map[int32]time.Time{}
	for _, feed := range feeds {
		if at := postgres.OrZero(feed.WebhookAt); at.After(last[feed.SiteID]) {
			last[feed.SiteID] = at
		}
	}
	for _, site := range c.Directory().Sites() {
		if at, heard := last[site.ID]; heard {
			s.gauge(lastEvent, max(c.Now().Sub(at), 0).Seconds(), site.Slug)
		}
	}
}
